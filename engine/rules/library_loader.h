// Fills a Library. It first declares what every document defines, and then reads their code, so
// that the order of files and documents never matters. Code that the build has checked is left
// until it is asked for.

#ifndef REGRAFT_ENGINE_RULES_LIBRARY_LOADER_H_
#define REGRAFT_ENGINE_RULES_LIBRARY_LOADER_H_

#include <map>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "engine/rules/reader.h"
#include "engine/rules/rule_index.h"

namespace regraft::rules {

class LibraryLoader {
 public:
  explicit LibraryLoader(Library& library)
      : library_(library), reader_(library, library.mistakes_) {}

  void Load(const std::vector<SourceFile>& user_files);

  // Each does nothing for what has been read.
  void FinishOperator(const Operator& op);
  void FinishTarget(const Target& target);
  void FinishPattern(const Rule& rule);
  void FinishRule(const Rule& rule);
  void FinishFunction(const std::string& name);
  void FinishAll();

  // The operators whose documents give this as the name of a file's operator.
  std::vector<const Operator*> OperatorsSpelt(const std::string& name) const;
  // Of those that are not read yet too.
  std::vector<std::string> FunctionNames() const;

 private:
  bool Try(const Location& document, const std::function<void()>& step);
  void ReadLate(const Location& document, const std::function<void()>& step);
  void TidyMistakes();

  void AddFile(const std::shared_ptr<const SourceFile>& file, bool is_built_in);
  void AddIndexed(RuleIndex::Document indexed);
  bool Claim(const std::string& kind, const std::string& name, const Location& where,
             bool is_built_in);
  template <typename T>
  T& Add(std::deque<T>& definitions, const Yaml& document, const Yaml& name, bool is_built_in);
  void Declare(const Yaml& document, bool is_built_in);
  void DeclareFunctions(const Yaml& code, bool is_built_in);
  void DeclarePattern(const Yaml& document, const Yaml& name, bool is_built_in);
  void NoteSpellings(const Operator& op);
  void Resolve(Target& target);
  void CheckFallbacks(const Target& target) const;

  Library& library_;
  Reader reader_;
  std::map<std::tuple<std::string, std::string, bool>, Location> claims_;
  std::set<const Target*> started_targets_;
  // The kinds of mistake that a definition which could not be read causes in those that use it.
  std::set<std::string> doubtful_codes_;
  // All built-in functions in it are public.
  std::string public_folder_;
  bool has_loaded_ = false;
  // Whether the built-in files mean what they meant when the build checked them.
  bool are_built_ins_checked_ = true;

  std::unordered_map<const Operator*, Operator*> unread_operators_;
  std::unordered_map<const Target*, Target*> unread_targets_;
  std::unordered_map<const Rule*, Rule*> unread_rules_;
  std::vector<Lemma*> unread_lemmas_;
  // The code that defines each.
  std::map<std::string, const Yaml*> unread_functions_;
  std::vector<std::pair<std::string, const Operator*>> spellings_;
};

}  // namespace regraft::rules

#endif  // REGRAFT_ENGINE_RULES_LIBRARY_LOADER_H_
