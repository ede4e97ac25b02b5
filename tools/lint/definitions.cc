// What each definition should say of itself: a doc, tests, and tags that are spelt right.

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "engine/base/text.h"
#include "engine/rules/test_case.h"
#include "tools/lint/review.h"
#include "tools/testing/false_claims.h"

namespace regraft::lint {
namespace {

using rules::Yaml;

// A misspelt key has its own finding.
bool HasMisspelt(const rules::Definition& definition, const std::string& key) {
  return std::ranges::any_of(definition.document->entries, [&](const rules::YamlEntry& entry) {
    return entry.key.text != key && !DidYouMean(entry.key.text, {key}).empty();
  });
}

void CheckDoc(Review& review, const rules::Definition& definition, const std::string& kind,
              const std::string& topic) {
  if (!absl::StripAsciiWhitespace(definition.doc).empty() || HasMisspelt(definition, "doc")) return;
  review.Report(KeyOf(definition, kind), "missing-doc",
                absl::StrCat("`", definition.document->Get(kind).text, "` has no `doc`."),
                absl::StrCat("Add a `doc` that says ", topic, "."));
}

bool HasTestThatPasses(const rules::Definition& definition) {
  const Yaml* tests = definition.document->Find("tests");
  if (tests == nullptr) return HasMisspelt(definition, "tests");
  return std::ranges::any_of(tests->items, [](const Yaml& test) {
    return test.kind != Yaml::Kind::kMap || test.Find("refused") == nullptr;
  });
}

// Stricter than a "did you mean", since `binary` is no slip for `unary`.
bool IsOneSlipApart(std::string a, std::string b) {
  absl::AsciiStrToLower(&a);
  absl::AsciiStrToLower(&b);
  while (!a.empty() && !b.empty() && a.back() == b.back()) {
    a.pop_back();
    b.pop_back();
  }
  const auto same = std::ranges::mismatch(a, b).in1 - a.begin();
  a.erase(0, same);
  b.erase(0, same);
  return (a.size() <= 1 && b.size() <= 1) || (a.size() == 2 && b == std::string{a[1], a[0]});
}

// The words by which the engine, a pattern or a target picks operators.
std::set<std::string> WordsThatSelect(const rules::Library& library) {
  std::set<std::string> words = {rules::kCommutativeTag, rules::kMovementTag, rules::kQuantizerTag};
  for (const rules::Rule& rule : library.rules()) {
    for (const rules::Pattern::Node& node : rule.pattern.nodes) {
      if (node.operators.empty()) continue;
      const std::vector<std::string> names =
          absl::StrSplit(node.span.Text(), absl::ByAnyChar("(|) @"), absl::SkipEmpty());
      words.insert(names.begin(), names.end());
    }
  }
  for (const rules::Target& target : library.targets()) {
    words.insert(target.accepts.names.begin(), target.accepts.names.end());
    for (const rules::Constraint& constraint : target.constraints) {
      words.insert(constraint.operators.names.begin(), constraint.operators.names.end());
    }
  }
  return words;
}

// Any word may be a tag, so only one that nothing selects, next to a better known one, is suspect.
void CheckTags(Review& review) {
  const std::set<std::string> selecting = WordsThatSelect(review.library());
  std::map<std::string, int> uses = {
      {rules::kCommutativeTag, 0}, {rules::kMovementTag, 0}, {rules::kQuantizerTag, 0}};
  for (const rules::Operator& op : review.library().operators()) {
    for (const std::string& tag : op.tags) ++uses[tag];
  }
  for (const rules::Operator* op : review.operators()) {
    for (size_t k = 0; k < op->tags.size(); ++k) {
      const std::string& tag = op->tags[k];
      if (selecting.contains(tag) || tag == rules::kPermutableTag) continue;
      for (const auto& [other, count] : uses) {
        if ((count <= uses[tag] && !selecting.contains(other)) || !IsOneSlipApart(tag, other)) {
          continue;
        }
        review.Report(op->document->ItemsOf("tags")[k].where, "unknown-tag",
                      absl::StrCat("No rule or target knows the tag `", tag, "`."),
                      absl::StrCat("Did you mean `", other, "`?"));
      }
    }
  }
}

void CheckClaims(Review& review, const rules::Operator& op,
                 const std::vector<rules::TestCase>& tests) {
  for (const rules::TestCase& test : tests) {
    if (test.refused || !review.can_run()) continue;
    for (const Diagnostic& claim : testing::FalseClaims(op, test))
      review.Report(claim.where, claim.code, claim.message, claim.fix);
  }
}

}  // namespace

void CheckDefinitions(Review& review) {
  rules::Reader reader(review.library(), review.findings());
  for (const rules::Operator* op : review.operators()) {
    CheckDoc(review, *op, "op", "what the operator does");
    if (review.can_evaluate() && review.IsSound(*op))
      CheckClaims(review, *op, rules::ReadTests(reader, *op));
    if (HasTestThatPasses(*op)) continue;
    review.Report(KeyOf(*op, "op"), "untested-operator",
                  absl::StrCat("No test checks a result of `", op->name, "`."),
                  "Under `tests`, add one with `given` and `expect`.");
  }
  for (const rules::Rule* rule : review.rules()) {
    CheckDoc(review, *rule, "rule", "why the rule is true");
    if (HasTestThatPasses(*rule)) continue;
    review.Report(KeyOf(*rule, "rule"), "untested-rule",
                  absl::StrCat("`", rule->name, "` has no test in which it fires."),
                  "Under `tests`, add one with `given`, `graph` and `becomes`.");
  }
  for (const rules::NamedPattern* pattern : review.patterns())
    CheckDoc(review, *pattern, "pattern", "what the pattern matches");
  for (const rules::Target* target : review.targets()) {
    if (target->document->Find("extends") != nullptr) continue;
    CheckDoc(review, *target, "target", "what the target is");
  }
  for (const rules::Lemma* lemma : review.lemmas())
    CheckDoc(review, *lemma, "lemma", "what the lemma claims");
  CheckTags(review);
}

}  // namespace regraft::lint
