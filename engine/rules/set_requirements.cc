#include "engine/rules/set_requirements.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "engine/base/text.h"
#include "engine/lang/evaluator.h"
#include "engine/lang/parts.h"

namespace regraft::rules {
namespace {

bool IsAboutEachMember(const Guard& guard) {
  bool reads = false;
  lang::ForEachPart(*guard.condition, [&](const lang::Expr& part) {
    reads = reads || (part.form == lang::Expr::Form::kName && part.name == SetRequirement::kMember);
  });
  return reads;
}

// The guard's sentence, unless it holds.
std::optional<std::string> Complaint(const Target& target, const Guard& guard,
                                     const lang::Value& member) {
  lang::Evaluator evaluator;
  for (const auto& [name, set] : target.sets) evaluator.Bind(name, set);
  evaluator.Bind(SetRequirement::kMember, member);
  try {
    if (evaluator.Evaluate(*guard.condition).AsBool()) return std::nullopt;
    return evaluator.Evaluate(*guard.because).AsString();
  } catch (const Error&) {
    // It is of another type than the code expects.
    return guard.because->span.Text();
  }
}

void Enforce(const SetRequirement& requirement, bool is_own, Target& target) {
  const std::string& name = requirement.set;
  const auto set = std::ranges::find(target.sets, name, &lang::NamedValues::value_type::first);
  const Yaml* sets = target.document->Find("sets");
  const Yaml* list = sets == nullptr ? nullptr : sets->Find(name);
  // Otherwise the target that it extends has the finding.
  const bool is_to_blame = list != nullptr || is_own;
  const Location where = list != nullptr ? list->where : requirement.guard.condition->span.Where();
  if (!IsAboutEachMember(requirement.guard)) {
    const std::optional<std::string> complaint = Complaint(target, requirement.guard, {});
    if (!complaint || !is_to_blame) return;
    throw Error(where, "wrong-value",
                absl::StrCat("`", name, "` cannot be ", set->second.ToString(), "."), *complaint);
  }
  lang::List kept;
  for (const lang::Value& member : set->second.AsList()) {
    const std::optional<std::string> complaint = Complaint(target, requirement.guard, member);
    if (!complaint) kept.push_back(member);
    if (!complaint || !is_to_blame) continue;
    const std::string text = member.is_string() ? member.AsString() : member.ToString();
    Diagnostic finding{
        where, "unserved-member",
        absl::StrCat("No rule can serve `", text, "` in `", name, "`, so it is left out."),
        *complaint};
    if (list != nullptr) {
      const auto item = std::ranges::find(list->items, text, &Yaml::text);
      if (item != list->items.end()) finding.where = item->where;
    }
    target.unserved_members.push_back(std::move(finding));
  }
  set->second = lang::Value::Of(std::move(kept));
}

}  // namespace

void ReadSetRequirements(Reader& reader, const lang::Checker& checker, Target& target) {
  if (target.parent != nullptr) target.set_requirements = target.parent->set_requirements;
  const size_t inherited = target.set_requirements.size();
  std::vector<std::string> names;
  for (const auto& [name, set] : target.sets) names.push_back(name);
  lang::Checker with_member = checker;
  with_member.Declare(SetRequirement::kMember, lang::kAnyType);
  for (const Yaml& item : target.document->ItemsOf("members")) {
    reader.Try([&] {
      reader.CheckKeys(item, {"of", "require", "because"});
      const Guard guard = reader.OneGuard(item, with_member);
      for (const Yaml& set : item.Get("of").Items()) {
        ChoiceOf(set, names, "unknown-variable", "a set of this target");
        if (guard.condition) target.set_requirements.push_back({set.text, guard});
      }
    });
  }
  for (size_t k = 0; k < target.set_requirements.size(); ++k)
    reader.Try([&] { Enforce(target.set_requirements[k], k >= inherited, target); });
}

}  // namespace regraft::rules
