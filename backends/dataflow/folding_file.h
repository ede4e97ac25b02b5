// The file in which a user reads and fixes the choices of a design; see docs/targets/hls.md.

#ifndef REGRAFT_BACKENDS_DATAFLOW_FOLDING_FILE_H_
#define REGRAFT_BACKENDS_DATAFLOW_FOLDING_FILE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "backends/backend.h"
#include "backends/dataflow/design.h"
#include "engine/rules/yaml.h"

namespace regraft::backends::dataflow {

class FoldingFile {
 public:
  // The setting that gives a stage to another target.
  static constexpr const char* kTarget = "target";

  // One that fixes nothing.
  FoldingFile() = default;
  explicit FoldingFile(const std::string& path);
  // The one that --folding names, or else one that fixes nothing.
  static FoldingFile Of(const Settings& settings);

  bool lists_stages() const { return !Section("stages").empty(); }
  // Whether it names only what a design with no converters yet has, or can have once it is folded.
  bool Fits(const Design& network) const;

  // If it names stages that this release has renamed or merged, moves their lines to the stages
  // that do their work now. A line that fits none is taken out.
  void Migrate(const Job& job, const Design& network);
  // What that did to it, or nothing.
  std::optional<std::string> MigrationNote(const Design& design) const;

  // For each stage, the choices that the file leaves open, or nothing if it does not list it.
  std::vector<std::optional<std::vector<size_t>>> Choices(const Design& design) const;
  // Null unless the stage has that setting.
  const rules::Yaml* TargetOf(const std::string& stage) const;
  // Sets the depths that the file gives.
  void SetDepths(Design& design) const;

 private:
  const std::vector<rules::YamlEntry>& Section(const std::string& key) const;

  rules::Yaml document_{.kind = rules::Yaml::Kind::kMap};
  struct Migration {
    // As in "a_dense to b_dense".
    std::vector<std::string> moved;
    std::vector<std::string> removed;
  };
  std::optional<Migration> migration_;
};

std::string FoldingText(const Design& design);

}  // namespace regraft::backends::dataflow

#endif  // REGRAFT_BACKENDS_DATAFLOW_FOLDING_FILE_H_
