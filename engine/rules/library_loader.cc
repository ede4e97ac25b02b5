#include <algorithm>
#include <filesystem>
#include <tuple>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "engine/base/files.h"
#include "engine/base/read_log.h"
#include "engine/base/text.h"
#include "engine/lang/parser.h"
#include "engine/rules/library.h"
#include "engine/rules/reader.h"
#include "engine/rules/yaml_text.h"
#include "engine/rules/yaml_traps.h"
#include "re2/re2.h"

namespace regraft::rules {
namespace {

namespace fs = std::filesystem;

constexpr const char* kFormat = "1";

void RequireStatedFormat(const std::vector<Yaml>& documents, const Location& start) {
  if (documents.empty()) throw Error(start, "format", "This file defines nothing.");
  if (documents[0].Find("format") != nullptr) return;
  throw Error(documents[0].where, "format", "This file does not say which format it has.",
              absl::StrCat("Start it with `format: ", kFormat, "`."));
}

void RefuseOtherFormats(const std::vector<Yaml>& documents) {
  for (const Yaml& document : documents) {
    const Yaml* format = document.kind == Yaml::Kind::kMap ? document.Find("format") : nullptr;
    if (format == nullptr || format->Text() == kFormat) continue;
    const bool is_later = RE2::FullMatch(format->text, R"([1-9]\d*)");
    throw Error(format->where, "format",
                absl::StrCat("This regraft reads format ", kFormat, ", not ", format->text, "."),
                is_later ? "Use a later release of regraft."
                         : absl::StrCat("Write `format: ", kFormat, "`."));
  }
}

// These names go into patterns, command lines and generated code.
void CheckDefinitionName(const Yaml& name, bool is_operator) {
  static const RE2 kOperatorName(R"([A-Za-z_]\w*(\.[A-Za-z_]\w*)*)");
  static const RE2 kOtherName(R"(\w[\w.-]*)");
  if (RE2::FullMatch(name.Text(), is_operator ? kOperatorName : kOtherName)) return;
  throw Error(name.where, "bad-name", absl::StrCat(Quoted(name.text), " cannot be a name."),
              is_operator
                  ? "Use words joined by dots. A model's name for it goes in `onnx` or `tflite`."
                  : "Use letters, digits, `_`, `.` and `-`.");
}

std::vector<SourceFile> ReadUserFiles(const std::vector<std::string>& paths) {
  // A file that is named twice, or is a built-in one, is loaded once.
  std::set<std::string> seen;
  for (const std::string& file : FindRuleFiles(ResourcePath("rules"))) seen.insert(file);
  std::vector<SourceFile> files;
  for (const std::string& path : paths) {
    for (const std::string& file : FindRuleFiles(path)) {
      SourceFile source{file, ReadFile(file)};
      if (seen.insert(fs::canonical(file)).second) files.push_back(std::move(source));
    }
  }
  return files;
}

}  // namespace

std::vector<std::string> FindRuleFiles(const std::string& path) {
  std::error_code ignored;
  if (!fs::is_directory(path, ignored)) return {path};
  NoteRead(path);
  std::vector<std::string> files;
  // Links may lead round in a circle.
  std::set<fs::path> entered = {fs::canonical(path)};
  constexpr auto kFollowLinks = fs::directory_options::follow_directory_symlink;
  for (fs::recursive_directory_iterator entry(path, kFollowLinks), end; entry != end; ++entry) {
    const std::string extension = absl::AsciiStrToLower(entry->path().extension().string());
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->is_directory(ignored)) {
      NoteRead(entry->path());
      if (!entered.insert(fs::canonical(*entry)).second) entry.disable_recursion_pending();
    } else if (extension == ".yaml" || extension == ".yml") {
      files.push_back(entry->path());
    }
  }
  if (files.empty()) throw Error(absl::StrCat(path, ": this folder has no .yaml or .yml file."));
  std::ranges::sort(files);
  return files;
}

// First declares what every document defines, and then reads their code, so that the order of
// files and documents never matters.
class LibraryLoader {
 public:
  explicit LibraryLoader(Library& library)
      : library_(library), reader_(library, library.mistakes_) {}

  void Load(const std::vector<SourceFile>& user_files) {
    for (const SourceFile& file : user_files) AddFile(file, false);
    for (const std::string& path : FindRuleFiles(ResourcePath("rules"))) {
      AddFile({path, ReadFile(path)}, true);
    }
    for (lang::Function& function : library_.functions_) {
      Try(function.span.Where(), [&] { lang::Checker(library_).CheckFunction(function); });
    }
    for (Operator* op : sound_operators_) Try(op->where(), [&] { ReadOperatorCode(reader_, *op); });
    for (Target& target : library_.targets_) Try(target.where(), [&] { Resolve(target); });
    for (Target& target : library_.targets_) reader_.Try([&] { CheckFallbacks(target); });
    for (Rule& rule : library_.rules_) Try(rule.where(), [&] { ReadRule(reader_, rule); });
    TidyMistakes();
  }

 private:
  // A mistake that does not know its place gets that of its document.
  bool Try(const Location& document, const std::function<void()>& step) {
    std::vector<Diagnostic>& mistakes = library_.mistakes_;
    const size_t first = mistakes.size();
    const bool has_finished = reader_.Try(step);
    if (mistakes.size() > first) library_.gaps_.push_back(document);
    for (size_t k = first; k < mistakes.size(); ++k) {
      if (mistakes[k].where.file) continue;
      mistakes[k].where = document;
      mistakes[k].code = "wrong-value";
    }
    return has_finished;
  }

  // Leaves out those that may only follow from another one.
  void TidyMistakes() {
    std::vector<Diagnostic>& mistakes = library_.mistakes_;
    for (const Diagnostic& mistake : mistakes) library_.gaps_.push_back(mistake.where);
    std::erase_if(mistakes, [&](const Diagnostic& mistake) {
      return doubtful_codes_.contains(mistake.code);
    });
    const auto place = [](const Diagnostic& mistake) {
      return std::tie(mistake.where.file->path, mistake.where.offset);
    };
    std::ranges::stable_sort(mistakes, {}, place);
    mistakes.erase(std::ranges::unique(mistakes, {}, place).begin(), mistakes.end());
  }

  void AddFile(const SourceFile& source, bool is_built_in) {
    const std::shared_ptr<const SourceFile> file = YamlSource(source);
    if (is_built_in) library_.built_in_files_.insert(file.get());
    std::vector<Yaml> documents;
    // Nothing else is read from a file of another format, since its keys may mean other things.
    if (!reader_.Try([&] { RefuseOtherFormats(documents = ParseYaml(file)); })) {
      doubtful_codes_.insert({"unknown-function", "unknown-member", "unknown-operator",
                              "unknown-tag", "unknown-target"});
      return;
    }
    reader_.Try([&] { RequireStatedFormat(documents, {file, 0}); });
    for (Yaml& parsed : documents) {
      const Yaml& document = library_.documents_.emplace_back(std::move(parsed));
      FindTraps(document, library_.mistakes_);
      Try(document.where, [&] { Declare(document, is_built_in); });
    }
  }

  // Returns false if a user's definition has taken the place of this one.
  bool Claim(const std::string& kind, const std::string& name, const Location& where,
             bool is_built_in) {
    const auto [claim, is_new] = claims_.try_emplace({kind, name, is_built_in}, where);
    if (!is_new) {
      throw Error(where, "duplicate-name",
                  absl::StrCat("The ", kind, " `", name, "` is already defined at ",
                               claim->second.ToString(), "."));
    }
    return !is_built_in || !claims_.contains({kind, name, false});
  }

  template <typename T>
  T& Add(std::deque<T>& definitions, const Yaml& document, const Yaml& name, bool is_built_in) {
    T& definition = definitions.emplace_back();
    definition.name = name.text;
    reader_.Try([&] { CheckDefinitionName(name, std::is_same_v<T, Operator>); });
    definition.document = &document;
    definition.is_built_in = is_built_in;
    if (const Yaml* doc = document.Find("doc")) reader_.Try([&] { definition.doc = doc->Text(); });
    return definition;
  }

  void Declare(const Yaml& document, bool is_built_in) {
    const size_t layer = is_built_in ? 1 : 0;
    if (const Yaml* name = document.Find("op")) {
      Claim("operator", name->Text(), name->where, is_built_in);
      Operator& op = Add(library_.operators_, document, *name, is_built_in);
      library_.operator_names_[layer][op.name] = &op;
      if (Try(document.where, [&] { ReadSignature(reader_, op); })) {
        sound_operators_.push_back(&op);
      } else {
        doubtful_codes_.insert({"argument-count", "type-mismatch", "unknown-attribute"});
      }
    } else if (const Yaml* rule = document.Find("rule")) {
      if (!Claim("rule", rule->Text(), rule->where, is_built_in)) return;
      Add(library_.rules_, document, *rule, is_built_in);
    } else if (const Yaml* target = document.Find("target")) {
      if (!Claim("target", target->Text(), target->where, is_built_in)) return;
      Add(library_.targets_, document, *target, is_built_in);
    } else if (const Yaml* code = document.Find("functions")) {
      reader_.CheckKeys(document, {"format", "functions"});
      DeclareFunctions(*code, is_built_in);
    } else if (const Yaml* domain = document.Find("domain")) {
      reader_.CheckKeys(document, {"format", "domain", "doc", "aliases", "latest"});
      Claim("domain", domain->Text(), domain->where, is_built_in);
      library_.domains_.push_back(
          {domain->text, WordsOf(document.ItemsOf("aliases")),
           reader_.Constant(document.Get("latest"), lang::kIntType).AsInt()});
    } else if (document.entries.size() != 1 || document.Find("format") == nullptr) {
      throw Error(document.where, "missing-key", "This document does not say what it defines.",
                  "Start it with `op`, `rule`, `target`, `functions` or `domain`.");
    }
  }

  void DeclareFunctions(const Yaml& code, bool is_built_in) {
    std::vector<lang::Function> functions;
    if (!reader_.Try([&] { functions = lang::ParseFunctions(SpanOf(code)); })) {
      doubtful_codes_.insert({"unknown-function", "unknown-operator"});
    }
    for (lang::Function& function : functions) {
      reader_.Try([&] {
        Claim("function", function.name, function.span.Where(), is_built_in);
        lang::Function& added = library_.functions_.emplace_back(std::move(function));
        library_.function_names_[is_built_in ? 1 : 0][added.name] = &added;
      });
    }
  }

  void Resolve(Target& target) {
    if (!started_targets_.insert(&target).second) return;
    if (const Yaml* name = target.document->Find("extends")) {
      auto& targets = library_.targets_;
      Target& parent = targets[ChoiceOf(*name, NamesOf(targets), "unknown-target", "a target")];
      target.parent = &parent;
      for (const Target* above = &parent; above != nullptr; above = above->parent) {
        if (above != &target) continue;
        target.parent = nullptr;
        throw Error(name->where, "recursion", "This target extends itself.");
      }
      if (!Try(parent.where(), [&] { Resolve(parent); })) return;
    }
    ReadTarget(reader_, target);
  }

  void CheckFallbacks(const Target& target) const {
    const Target* next = &target;
    for (size_t k = 0; k < library_.targets_.size() && next != nullptr; ++k) next = next->fallback;
    if (next != nullptr) {
      throw Error(target.where(), "recursion", "This target's fallbacks go round in a circle.");
    }
  }

  Library& library_;
  Reader reader_;
  std::map<std::tuple<std::string, std::string, bool>, Location> claims_;
  std::vector<Operator*> sound_operators_;
  std::set<const Target*> started_targets_;
  // The kinds of mistake that a definition which could not be read causes in those that use it.
  std::set<std::string> doubtful_codes_;
};

Library::Library(const std::vector<std::string>& user_paths) : Library(ReadUserFiles(user_paths)) {}

Library::Library(const std::vector<SourceFile>& user_files) {
  LibraryLoader(*this).Load(user_files);
}

}  // namespace regraft::rules
