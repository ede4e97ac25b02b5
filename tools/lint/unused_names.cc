// Names that are defined and never read.

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "tools/lint/code.h"
#include "tools/lint/review.h"

namespace regraft::lint {
namespace {

using lang::Expr;
using lang::Statement;
using rules::Pattern;

constexpr const char* kUseOrRemove = "Use it, remove it, or start its name with `_`.";

// Follows the scopes of the language, and reports each name that goes out of scope unread.
class Scopes {
 public:
  explicit Scopes(Review& review) : review_(review) {}

  // With no fix, the name may stay unread.
  void Declare(const std::string& name, const Location& where = {}, const std::string& fix = "") {
    names_.push_back({name, where, fix, fix.empty() || name.starts_with('_')});
  }

  void DeclareLets(const rules::Definition& definition, const std::vector<rules::NamedCode>& lets) {
    const std::vector<rules::YamlEntry>& entries = definition.document->EntriesOf("let");
    for (size_t k = 0; k < lets.size(); ++k) {
      Read(lets[k].code.get());
      Declare(lets[k].name, entries[k].key.where, kUseOrRemove);
    }
  }

  void Read(const Expr* expr) {
    if (expr == nullptr) return;
    if (expr->form == Expr::Form::kName) {
      const auto found = std::ranges::find(names_.rbegin(), names_.rend(), expr->name, &Name::name);
      if (found != names_.rend()) found->is_read = true;
    }
    const size_t outer = names_.size();
    Read(expr->dtype.get());
    Bind(expr->binders);
    for (const Statement& statement : expr->statements) Run(statement);
    for (const lang::ExprPtr& operand : expr->operands) Read(operand.get());
    for (const lang::NamedArgument& argument : expr->named) Read(argument.value.get());
    Leave(outer);
  }

  // Reads the rest of a definition's code, and leaves its scope.
  void Finish(const Code& code) {
    for (const Expr* expr : code) Read(expr);
    Leave(0);
  }

 private:
  struct Name {
    std::string name;
    Location where;
    std::string fix;
    bool is_read = false;
  };

  void Bind(const std::vector<lang::Binder>& binders) {
    for (const lang::Binder& binder : binders) {
      Read(binder.from.get());
      Read(binder.limit.get());
      Declare(binder.name);
    }
  }

  void Run(const Statement& statement) {
    const size_t outer = names_.size();
    Bind(statement.binders);
    Read(statement.value.get());
    Read(statement.target.get());
    for (const auto* body : {&statement.body, &statement.otherwise}) {
      const size_t before = names_.size();
      for (const Statement& inner : *body) Run(inner);
      Leave(before);
    }
    Leave(outer);
    // The names follow the `let` or `var`.
    size_t offset = statement.span.begin + 3;
    for (const std::string& name : statement.names) {
      offset = statement.span.snippet->text.find(name, offset);
      Declare(name, statement.span.snippet->At(offset), kUseOrRemove);
      offset += name.size();
    }
  }

  void Leave(size_t outer) {
    for (; names_.size() > outer; names_.pop_back()) {
      const Name& last = names_.back();
      if (last.is_read) continue;
      review_.Report(last.where, "unused-variable",
                     absl::StrCat("`", last.name, "` is never used."), last.fix);
    }
  }

  Review& review_;
  std::vector<Name> names_;
};

// What to do if nothing reads the variable. Empty if that is no mistake: it names a result, or
// says by coming twice that two operands are the same.
std::string FixForUnread(const Pattern& pattern, size_t variable) {
  const std::string& name = pattern.variables[variable].name;
  int64_t as_operand = 0;
  bool is_given = false;
  for (const Pattern::Way& way : pattern.ways) {
    int64_t count = 0;
    for (const Pattern::Node& node : pattern.NodesOf(way)) {
      count += std::ranges::count_if(node.operands, [&](const Pattern::Operand& operand) {
        return operand.variable == variable && !operand.producer;
      });
    }
    as_operand = std::max(as_operand, count);
    is_given = is_given || std::ranges::any_of(way.bindings, [&](const Pattern::Binding& binding) {
                 return binding.variable == variable && binding.code->form != Expr::Form::kName;
               });
  }
  for (const Pattern::Node& node : pattern.nodes) {
    if (node.other_attributes == variable) {
      return absl::StrCat("Pass the attributes on with `**", name, "`, or ignore them with `**_`.");
    }
    for (const Pattern::Attribute& attribute : node.attributes) {
      if (attribute.variable != variable) continue;
      return absl::StrCat("A bare name matches any `", attribute.name,
                          "`. Use it, write a value to test for (`true`, or text in quotes), or "
                          "ignore the attribute with `",
                          attribute.name, "=_`.");
    }
  }
  if (is_given && as_operand == 0) return kUseOrRemove;
  return as_operand == 1 ? "Use it, or write `_` in its place." : "";
}

void CheckRule(Review& review, const rules::Rule& rule) {
  Scopes scopes(review);
  for (size_t k = 0; k < rule.pattern.variables.size(); ++k) {
    const Pattern::Variable& variable = rule.pattern.variables[k];
    scopes.Declare(variable.name, variable.span.Where(), FixForUnread(rule.pattern, k));
  }
  // A back end reads a kernel's parameters.
  for (const rules::YamlEntry& entry : rule.document->EntriesOf("params")) {
    scopes.Declare(entry.key.text, entry.key.where, rule.kernel ? "" : kUseOrRemove);
  }
  scopes.DeclareLets(rule, rule.lets);
  scopes.Finish(CodeOf(rule));
}

void CheckLemma(Review& review, const rules::Lemma& lemma) {
  Scopes scopes(review);
  for (const char* key : {"cases", "takes"}) {
    for (const rules::YamlEntry& entry : lemma.document->EntriesOf(key))
      scopes.Declare(entry.key.text, entry.key.where, kUseOrRemove);
  }
  scopes.DeclareLets(lemma, lemma.lets);
  scopes.Finish(CodeOf(lemma));
}

void CheckFunction(Review& review, const lang::Function& function) {
  Scopes scopes(review);
  const lang::Snippet& snippet = *function.span.snippet;
  size_t offset = function.span.end;
  for (const lang::Function::Parameter& parameter : function.parameters) {
    offset = snippet.text.find(parameter.name, snippet.text.find_first_of("(,", offset));
    scopes.Declare(parameter.name, snippet.At(offset), kUseOrRemove);
  }
  scopes.Finish({function.body.get()});
}

}  // namespace

void CheckUnusedNames(Review& review) {
  for (const rules::Operator* op : review.operators()) {
    if (!review.IsSound(*op)) continue;
    Scopes scopes(review);
    scopes.DeclareLets(*op, op->lets);
    scopes.Finish(CodeOf(*op));
  }
  for (const rules::Rule* rule : review.rules()) {
    if (review.IsSound(*rule)) CheckRule(review, *rule);
  }
  for (const rules::Lemma* lemma : review.lemmas()) {
    if (review.IsSound(*lemma)) CheckLemma(review, *lemma);
  }
  for (const lang::Function* function : review.functions()) CheckFunction(review, *function);
}

}  // namespace regraft::lint
