#include "tools/match/matches.h"

#include <algorithm>
#include <filesystem>
#include <memory>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/base/text.h"
#include "engine/base/usage_error.h"
#include "engine/lang/parser.h"
#include "engine/loops/budget.h"
#include "engine/rewrite/matcher.h"
#include "engine/rules/reader.h"

namespace regraft::match {
namespace {

// Code from the command line, in a file of its own so that a mistake can be pointed at.
lang::Span TypedCode(const std::string& name, const std::string& text) {
  const Location start{std::make_shared<const SourceFile>(SourceFile{name, " " + text}), 0};
  return rules::SpanOf({rules::Yaml::Kind::kScalar, start, text});
}

const rules::Rule& RuleNamed(const compiler::Compiler& compiler, const std::string& name) {
  const rules::Rule* rule = compiler.library().FindRule(name);
  if (rule == nullptr) {
    const std::string nearest = DidYouMean(name, compiler.library().RuleNames());
    throw Error({}, "", absl::StrCat("There is no rule ", Quoted(name), "."),
                nearest.empty() ? "A pattern has operands, as in 'Relu(x)'." : nearest);
  }
  if (rule->Serves(compiler.target())) return *rule;
  throw UsageError(absl::StrCat(name, " is for ", absl::StrJoin(rule->targets, " and "),
                                ". Give such a target with --target."));
}

rules::Rule RuleFor(const compiler::Compiler& compiler, const Query& query) {
  lang::Checker checker(compiler.library());
  for (const auto& [name, set] : compiler.target().sets) checker.Declare(name, lang::Type::Of(set));
  checker.Declare("node", lang::kNodeType);
  rules::Rule rule;
  if (query.names_rule()) {
    rule = RuleNamed(compiler, query.pattern);
    for (const auto& variable : rule.pattern.variables)
      checker.Declare(variable.name, variable.type);
  }
  try {
    if (!query.names_rule()) {
      rule.pattern =
          rules::ParsePattern(TypedCode("PATTERN", query.pattern), compiler.library(), checker);
    }
    for (const std::string& text : query.guards) {
      const lang::Span code = TypedCode("--where", text);
      rule.guards.push_back(
          {lang::ParseCode(code), lang::MakeLiteral(lang::Value::Of("--where fails."), code)});
      checker.Check(*rule.guards.back().condition, lang::kBoolType);
    }
  } catch (const Error& error) {
    const Location& where = error.diagnostic().where;
    throw UsageError(absl::StrCat(error.what(), where.file ? "\n" + where.Excerpt() : ""));
  }
  return rule;
}

void LowerUntil(compiler::Compiler& compiler, rules::Phase phase) {
  struct Reached : std::exception {};
  try {
    compiler.Lower([&](const rewrite::Event& event) {
      if (event.kind == rewrite::Event::Kind::kPhaseBegan && event.phase >= phase) throw Reached();
    });
  } catch (const Reached&) {  // NOLINT(bugprone-empty-catch): the later phases are not wanted.
  }
}

Found FoundOf(const rules::Rule& rule, const rewrite::Match& match) {
  Found found{match.nodes};
  for (const rules::Pattern::Variable& variable : rule.pattern.variables) {
    // Such a name is a named pattern's own, or may have no value in this alternative.
    if (variable.name.starts_with('_')) continue;
    const lang::Expr name{
        .form = lang::Expr::Form::kName, .span = variable.span, .name = variable.name};
    found.bindings.push_back({variable.name, match.evaluator->Evaluate(name)});
  }
  for (const auto& [name, value] : match.parameters) found.bindings.push_back({name, value});
  return found;
}

}  // namespace

Matches FindMatches(compiler::Compiler& compiler, const Query& query) {
  const rules::Rule rule = RuleFor(compiler, query);
  Matches matches{query.phase.value_or(rule.phase), compiler.target().name};
  if (query.names_rule()) compiler.Disable(rule.name);
  if (matches.phase != rules::Phase::kSimplify) LowerUntil(compiler, matches.phase);
  const loops::Budget budget(
      static_cast<int64_t>(std::filesystem::file_size(compiler.request().model)));
  std::set<std::set<const ir::Node*>> seen;
  matches.graph = compiler.graph().Clone();
  for (ir::Node* node : matches.graph.Nodes()) {
    if (node->op == nullptr) ++matches.opaque_count;
    if (std::ranges::count(rule.pattern.root().operators, node->op) == 0) continue;
    rewrite::Miss miss;
    const auto attempt = [&] { return rewrite::MatchRule(rule, compiler.target(), *node, &miss); };
    if (const auto match = WithContext([&] { return node->Describe(); }, attempt)) {
      // A pattern with several roots matches from each.
      if (seen.emplace(match->nodes.begin(), match->nodes.end()).second)
        matches.found.push_back(FoundOf(rule, *match));
    } else {
      matches.misses.push_back({node, miss.reason, miss.progress});
    }
  }
  std::ranges::stable_sort(matches.misses, std::greater(), &NearMiss::progress);
  return matches;
}

}  // namespace regraft::match
