#include "engine/rules/library_loader.h"

#include <algorithm>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "engine/base/files.h"
#include "engine/base/text.h"
#include "engine/lang/parser.h"
#include "engine/rules/yaml_text.h"
#include "engine/rules/yaml_traps.h"
#include "re2/re2.h"

namespace regraft::rules {
namespace {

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

}  // namespace

void LibraryLoader::Load(const std::vector<SourceFile>& user_files) {
  for (const SourceFile& file : user_files) AddFile(YamlSource(file), false);
  const RuleIndex index(ReadFile(ResourcePath(RuleIndex::kResource)));
  const std::string root = ResourcePath("rules");
  public_folder_ = root + "/functions/";
  const std::vector<std::string> paths = FindRuleFiles(root);
  are_built_ins_checked_ = paths.size() == index.file_count();
  for (const std::string& path : paths) {
    const std::shared_ptr<const SourceFile> file = YamlSource({path, ReadFile(path)});
    library_.built_in_files_.insert(file.get());
    if (auto documents = index.Find(file)) {
      for (RuleIndex::Document& document : *documents) AddIndexed(std::move(document));
    } else {
      are_built_ins_checked_ = false;
      AddFile(file, true);
    }
  }
  while (!are_built_ins_checked_ && !unread_functions_.empty()) {
    FinishFunction(std::string(unread_functions_.begin()->first));
  }

  // NOLINTNEXTLINE(modernize-loop-convert): reading one function may add others.
  for (size_t k = 0, count = library_.functions_.size(); k < count; ++k) {
    lang::Function& function = library_.functions_[k];
    Try(function.span.Where(), [&] { lang::Checker(library_).CheckFunction(function); });
  }
  const auto is_due = [&](const Definition& definition) {
    return !definition.is_built_in || !are_built_ins_checked_;
  };
  // Taken out first, so that a mistake in one is not put down to another that calls it.
  std::vector<Operator*> due;
  for (Operator& op : library_.operators_) {
    if (is_due(op) && unread_operators_.erase(&op) > 0) due.push_back(&op);
  }
  for (Operator* op : due) Try(op->where(), [&] { ReadOperatorCode(reader_, *op); });
  for (Target& target : library_.targets_) Try(target.where(), [&] { Resolve(target); });
  for (Target& target : library_.targets_) reader_.Try([&] { CheckFallbacks(target); });
  for (const Target& target : library_.targets_) {
    if (is_due(target)) FinishTarget(target);
  }
  for (const NamedPattern& pattern : library_.patterns_) {
    if (!is_due(pattern)) continue;
    Try(pattern.where(), [&] {
      if (claims_.contains({"operator", pattern.name, pattern.is_built_in}))
        Claim("operator", pattern.name, pattern.where(), pattern.is_built_in);
      CheckNamedPattern(pattern, library_);
    });
  }
  for (Rule& rule : library_.rules_) {
    unread_rules_[&rule] = &rule;
    is_due(rule) ? FinishRule(rule) : ReadRulePlace(reader_, rule);
  }
  for (Lemma& lemma : library_.lemmas_) {
    if (is_due(lemma)) {
      Try(lemma.where(), [&] { ReadLemma(reader_, lemma); });
    } else {
      unread_lemmas_.push_back(&lemma);
    }
  }
  TidyMistakes();
  has_loaded_ = true;
}

void LibraryLoader::FinishOperator(const Operator& op) {
  const auto unread = unread_operators_.extract(&op);
  if (unread) ReadLate(op.where(), [&] { ReadOperatorCode(reader_, *unread.mapped()); });
}

void LibraryLoader::FinishTarget(const Target& target) {
  const auto unread = unread_targets_.extract(&target);
  if (!unread) return;
  if (target.parent != nullptr) FinishTarget(*target.parent);
  ReadLate(target.where(), [&] { ReadConstraints(reader_, *unread.mapped()); });
}

void LibraryLoader::FinishPattern(const Rule& rule) {
  if (!rule.pattern.ways.empty() || !unread_rules_.contains(&rule)) return;
  ReadLate(rule.where(), [&] { ReadRulePattern(reader_, *unread_rules_.at(&rule)); });
}

void LibraryLoader::FinishRule(const Rule& rule) {
  const auto unread = unread_rules_.extract(&rule);
  if (unread) ReadLate(rule.where(), [&] { ReadRule(reader_, *unread.mapped()); });
}

void LibraryLoader::FinishFunction(const std::string& name) {
  const auto found = unread_functions_.find(name);
  if (found == unread_functions_.end()) return;
  const Yaml& code = *found->second;
  std::erase_if(unread_functions_, [&](const auto& entry) { return entry.second == &code; });
  DeclareFunctions(code, true);
}

void LibraryLoader::FinishAll() {
  while (!unread_lemmas_.empty()) {
    Lemma& lemma = *unread_lemmas_.back();
    unread_lemmas_.pop_back();
    ReadLate(lemma.where(), [&] { ReadLemma(reader_, lemma); });
  }
  if (unread_operators_.empty() && unread_targets_.empty() && unread_rules_.empty()) return;
  for (const Target& target : library_.targets_) FinishTarget(target);
  for (const Operator& op : library_.operators_) FinishOperator(op);
  for (const Rule& rule : library_.rules_) FinishRule(rule);
}

std::vector<const Operator*> LibraryLoader::OperatorsSpelt(const std::string& name) const {
  std::vector<const Operator*> found;
  for (const auto& [spelling, op] : spellings_) {
    const bool is_new = found.empty() || found.back() != op;
    if (is_new && (spelling == name || spelling.empty())) found.push_back(op);
  }
  return found;
}

std::vector<std::string> LibraryLoader::FunctionNames() const {
  std::vector<std::string> names = NamesOf(library_.functions_);
  for (const auto& [name, code] : unread_functions_) names.push_back(name);
  return names;
}

// A mistake that does not know its place gets that of its document.
bool LibraryLoader::Try(const Location& document, const std::function<void()>& step) {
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

// Even checked code can have a mistake by now: a kernel's file may have gone.
void LibraryLoader::ReadLate(const Location& document, const std::function<void()>& step) {
  const size_t known = library_.mistakes_.size();
  Try(document, step);
  if (has_loaded_ && library_.mistakes_.size() > known) library_.RequireNoMistakes();
}

// Leaves out those that may only follow from another one.
void LibraryLoader::TidyMistakes() {
  std::vector<Diagnostic>& mistakes = library_.mistakes_;
  for (const Diagnostic& mistake : mistakes) library_.gaps_.push_back(mistake.where);
  std::erase_if(mistakes,
                [&](const Diagnostic& mistake) { return doubtful_codes_.contains(mistake.code); });
  const auto place = [](const Diagnostic& mistake) {
    return std::tie(mistake.where.file->path, mistake.where.offset);
  };
  std::ranges::stable_sort(mistakes, {}, place);
  mistakes.erase(std::ranges::unique(mistakes, {}, place).begin(), mistakes.end());
}

void LibraryLoader::AddFile(const std::shared_ptr<const SourceFile>& file, bool is_built_in) {
  std::vector<Yaml> documents;
  // Nothing else is read from a file of another format, since its keys may mean other things.
  if (!reader_.Try([&] { RefuseOtherFormats(documents = ParseYaml(file)); })) {
    doubtful_codes_.insert({"unknown-function", "unknown-member", "unknown-operator",
                            "unknown-record", "unknown-tag", "unknown-target"});
    return;
  }
  reader_.Try([&] { RequireStatedFormat(documents, {file, 0}); });
  for (Yaml& parsed : Separated(std::move(documents), library_.mistakes_)) {
    const Yaml& document = library_.documents_.emplace_back(std::move(parsed));
    FindTraps(document, library_.mistakes_);
    Try(document.where, [&] { Declare(document, is_built_in); });
  }
}

void LibraryLoader::AddIndexed(RuleIndex::Document indexed) {
  const Yaml& document = library_.documents_.emplace_back(std::move(indexed.tree));
  if (indexed.functions.empty()) Try(document.where, [&] { Declare(document, true); });
  for (std::string& name : indexed.functions) {
    unread_functions_.emplace(std::move(name), &document.Get("functions"));
  }
}

// Returns false if a user's definition has taken the place of this one.
bool LibraryLoader::Claim(const std::string& kind, const std::string& name, const Location& where,
                          bool is_built_in) {
  const auto [claim, is_new] = claims_.try_emplace({kind, name, is_built_in}, where);
  if (!is_new) {
    throw Error(where, "duplicate-name",
                absl::StrCat("The ", kind, " `", name, "` is already defined at ",
                             claim->second.ToString(), "."));
  }
  const auto users = is_built_in ? claims_.find({kind, name, false}) : claims_.end();
  if (users == claims_.end()) return true;
  if (kind != "function" && kind != "pattern")
    library_.replacing_files_.insert(users->second.file.get());
  return false;
}

template <typename T>
T& LibraryLoader::Add(std::deque<T>& definitions, const Yaml& document, const Yaml& name,
                      bool is_built_in) {
  T& definition = definitions.emplace_back();
  definition.name = name.text;
  reader_.Try([&] {
    CheckDefinitionName(name, std::is_same_v<T, Operator> || std::is_same_v<T, NamedPattern>);
  });
  definition.document = &document;
  definition.is_built_in = is_built_in;
  if (const Yaml* doc = document.Find("doc")) reader_.Try([&] { definition.doc = doc->Text(); });
  return definition;
}

void LibraryLoader::Declare(const Yaml& document, bool is_built_in) {
  const size_t layer = is_built_in ? 1 : 0;
  if (const Yaml* name = document.Find("op")) {
    Claim("operator", name->Text(), name->where, is_built_in);
    Operator& op = Add(library_.operators_, document, *name, is_built_in);
    library_.operator_names_[layer][op.name] = &op;
    if (Try(document.where, [&] { ReadSignature(reader_, op); })) {
      unread_operators_[&op] = &op;
      NoteSpellings(op);
    } else {
      doubtful_codes_.insert({"argument-count", "type-mismatch", "unknown-attribute"});
    }
  } else if (const Yaml* rule = document.Find("rule")) {
    if (!Claim("rule", rule->Text(), rule->where, is_built_in)) return;
    Add(library_.rules_, document, *rule, is_built_in);
  } else if (const Yaml* target = document.Find("target")) {
    if (Claim("target", target->Text(), target->where, is_built_in)) {
      Add(library_.targets_, document, *target, is_built_in);
    } else {
      // Built-in rules now read the sets of the user's target.
      are_built_ins_checked_ = false;
    }
  } else if (const Yaml* lemma = document.Find("lemma")) {
    if (!Claim("lemma", lemma->Text(), lemma->where, is_built_in)) return;
    Add(library_.lemmas_, document, *lemma, is_built_in);
  } else if (const Yaml* pattern = document.Find("pattern")) {
    DeclarePattern(document, *pattern, is_built_in);
  } else if (const Yaml* code = document.Find("functions")) {
    reader_.CheckKeys(document, {"format", "functions"});
    DeclareFunctions(*code, is_built_in);
  } else if (const Yaml* domain = document.Find("domain")) {
    reader_.CheckKeys(document, {"format", "domain", "doc", "aliases", "latest"});
    Claim("domain", domain->Text(), domain->where, is_built_in);
    library_.domains_.push_back({domain->text, WordsOf(document.ItemsOf("aliases")),
                                 reader_.Constant(document.Get("latest"), lang::kIntType).AsInt()});
  } else if (document.entries.size() != 1 || document.Find("format") == nullptr) {
    throw Error(
        document.where, "missing-key", "This document does not say what it defines.",
        "Start it with `op`, `rule`, `pattern`, `target`, `functions`, `lemma` or `domain`.");
  }
}

void LibraryLoader::DeclareFunctions(const Yaml& code, bool is_built_in) {
  std::vector<lang::Function> functions;
  if (!reader_.Try([&] { functions = lang::ParseFunctions(SpanOf(code)); })) {
    doubtful_codes_.insert({"unknown-function", "unknown-operator", "unknown-record"});
  }
  for (lang::Function& function : functions) {
    reader_.Try([&] {
      // Finding the place takes time, and files that were checked have no duplicates.
      const bool is_checked = is_built_in && are_built_ins_checked_;
      Claim("function", function.name, is_checked ? code.where : function.span.Where(),
            is_built_in);
      function.is_public = !is_built_in || code.where.file->path.starts_with(public_folder_);
      lang::Function& added = library_.functions_.emplace_back(std::move(function));
      library_.function_names_[is_built_in ? 1 : 0][added.name] = &added;
    });
  }
}

void LibraryLoader::DeclarePattern(const Yaml& document, const Yaml& name, bool is_built_in) {
  reader_.CheckKeys(document, {"format", "pattern", "doc", "takes", "match"});
  Claim("pattern", name.Text(), name.where, is_built_in);
  NamedPattern& pattern = Add(library_.patterns_, document, name, is_built_in);
  pattern.is_public = !is_built_in || name.where.file->path.starts_with(public_folder_);
  library_.pattern_names_[is_built_in ? 1 : 0][pattern.name] = &pattern;
  if (!reader_.Try([&] { ReadParameters(pattern); }))
    doubtful_codes_.insert({"argument-count", "unknown-attribute"});
}

// A mapping that has only a number is noted with an empty name, which stands for any.
void LibraryLoader::NoteSpellings(const Operator& op) {
  spellings_.emplace_back(op.name, &op);
  const auto note = [&](const Yaml& mapping) {
    for (const auto& [key, value] : mapping.entries) {
      if (key.text == "code") spellings_.emplace_back("", &op);
      if (key.text == "type" || key.text == "op" || key.text == "custom") {
        spellings_.emplace_back(value.text, &op);
      }
    }
  };
  for (const char* format : {"onnx", "tflite"}) {
    const Yaml* section = op.document->Find(format);
    if (section == nullptr) continue;
    note(*section);
    std::ranges::for_each(section->items, note);
  }
}

void LibraryLoader::Resolve(Target& target) {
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
  unread_targets_[&target] = &target;
}

void LibraryLoader::CheckFallbacks(const Target& target) const {
  const Target* next = &target;
  for (size_t k = 0; k < library_.targets_.size() && next != nullptr; ++k) next = next->fallback;
  if (next != nullptr) {
    throw Error(target.where(), "recursion", "This target's fallbacks go round in a circle.");
  }
}

}  // namespace regraft::rules
