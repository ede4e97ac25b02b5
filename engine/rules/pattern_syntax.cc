#include "engine/rules/pattern_syntax.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "engine/base/limits.h"
#include "engine/lang/parser.h"

namespace regraft::rules {
namespace {

class PatternParser {
 public:
  explicit PatternParser(const lang::Span& code) : parser_(code) {}

  PatternSyntax Run() && {
    PatternSyntax syntax;
    parser_.SkipSeparators();
    do {
      syntax.lines.push_back(Line());
    } while (parser_.SkipSeparators() && !parser_.AtEnd() && !parser_.Sees("["));
    if (parser_.Accept("[")) {
      syntax.results = Names();
      parser_.Expect("]");
    }
    parser_.ExpectEnd();
    return syntax;
  }

 private:
  using Term = PatternSyntax::Term;

  lang::Span NameSpan() {
    const size_t begin = parser_.Peek().begin;
    parser_.Name();
    return parser_.From(begin);
  }

  std::vector<lang::Span> Names() {
    std::vector<lang::Span> names;
    do {
      if (parser_.Sees("(", 1)) {
        parser_.Fail("Only a name can stand here.",
                     "Give the node a line of its own, as in `y = Relu(x)`, and write `y` here.");
      }
      names.push_back(NameSpan());
    } while (parser_.Accept(","));
    return names;
  }

  PatternSyntax::Line Line() {
    PatternSyntax::Line line;
    if (parser_.Sees("[")) {
      parser_.Fail("A list of roots comes last.",
                   "Name each root on a line of its own before it, as in `a = Relu(x)`.");
    }
    if (parser_.Sees("=", 1) || parser_.Sees(",", 1) || parser_.Sees("...", 1)) {
      line.names = Names();
      line.is_list = line.names.size() == 1 && parser_.Accept("...");
      parser_.Expect("=");
    }
    line.value = Choice();
    return line;
  }

  PatternSyntax::Choice Choice() {
    PatternSyntax::Choice choice;
    do {
      choice.push_back(Alternative());
    } while (parser_.Accept("|"));
    return choice;
  }

  // A word is a modifier only if an operand follows it.
  bool AcceptModifier(const char* word) {
    const bool ends = parser_.Sees(",", 1) || parser_.Sees(")", 1) || parser_.Sees("...", 1) ||
                      parser_.Sees("|", 1);
    return !ends && parser_.Accept(word);
  }

  Term Alternative() {
    Term term;
    const size_t begin = parser_.Peek().begin;
    term.is_optional = AcceptModifier("optional");
    term.is_const = AcceptModifier("const");
    term.is_shared = AcceptModifier("shared");
    if (parser_.Accept("none")) {
      term.form = Term::Form::kAbsent;
    } else if (parser_.Sees("(") || parser_.Sees("@") || parser_.Sees("(", 1) ||
               parser_.Sees(".", 1)) {
      term.form = Term::Form::kCall;
      Callees(term);
      Arguments(term);
    } else {
      term.head = NameSpan();
      if (parser_.Accept("...")) term.form = Term::Form::kRest;
    }
    term.span = parser_.From(begin);
    if (parser_.Accept("with")) {
      parser_.Expect("(");
      do {
        term.with.push_back(Setting());
      } while (parser_.Accept(","));
      parser_.Expect(")");
    }
    return term;
  }

  void Callees(Term& call) {
    const size_t begin = parser_.Peek().begin;
    const bool is_choice = parser_.Accept("(");
    do {
      const size_t start = parser_.Peek().begin;
      const bool is_tag = parser_.Accept("@");
      std::string name = parser_.Word();
      while (!is_tag && parser_.Accept(".")) name += "." + parser_.Word();
      call.callees.push_back({std::move(name), is_tag, parser_.From(start)});
    } while (is_choice && parser_.Accept("|"));
    if (is_choice && parser_.Sees("(")) {
      parser_.Fail("These parentheses can hold only the names of operators, as in `(A | B)(x)`.",
                   "Write alternatives without them, as in `A(x) | B(x)`.");
    }
    if (is_choice) parser_.Expect(")");
    call.head = parser_.From(begin);
  }

  void Arguments(Term& call) {
    if (++depth_ > limits::kNesting) {
      parser_.Fail(
          absl::StrCat("This pattern has too many nodes: the limit is ", limits::kNesting, "."));
    }
    parser_.Expect("(");
    while (!parser_.Sees(")")) {
      if (call.others && parser_.Sees("**")) {
        parser_.Fail("The first `**` takes all the other attributes.", "Remove this one.");
      } else if (parser_.Accept("**")) {
        call.others = NameSpan();
      } else if (parser_.Sees("=", 1)) {
        call.attributes.push_back(Setting());
      } else {
        call.operands.push_back(Choice());
      }
      if (!parser_.Accept(",")) break;
    }
    parser_.Expect(")");
    --depth_;
  }

  PatternSyntax::Setting Setting() {
    lang::Span name = NameSpan();
    parser_.Expect("=");
    return {std::move(name), parser_.Expression()};
  }

  lang::Parser parser_;
  int depth_ = 0;
};

}  // namespace

PatternSyntax ParsePatternSyntax(const lang::Span& code) { return PatternParser(code).Run(); }

}  // namespace regraft::rules
