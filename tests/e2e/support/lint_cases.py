"""Rule files for the tests of `regraft lint`. `»` marks where each finding must point."""

SOFTSIGN = """\
format: 1
op: Softsign
doc: Squashes each element into (-1, 1).
tags: [elementwise, unary]
inputs: {x: float}
outputs: {y: {dtype: x.dtype, shape: x.shape}}
compute: y[i...] = x[i...] / (1 + abs(x[i...]))
tests:
  - given: {x: "float32[3] = [-1, 0, 3]"}
    expect: {y: [-0.5, 0, 0.75]}
"""

COMPUTE = "x[i...] / (1 + abs(x[i...]))"

# The rules below match only these operators, so that no built-in rule takes part.
OPERATORS = """\
format: 1
op: Gain
doc: Multiplies each element.
inputs: {x: float}
attrs:
  by: {type: float, default: 1}
  mode: {type: string, default: plain, values: [plain, fast]}
outputs: {y: like x}
compute: y[i...] = x[i...] * by
tests:
  - given: {x: "float32[1] = [3]"}
    attrs: {by: 2}
    expect: {y: [6]}
---
op: Twice
doc: Doubles each element.
inputs: {x: float}
outputs: {y: like x}
compute: y[i...] = 2 * x[i...]
tests:
  - given: {x: "float32[1] = [3]"}
    expect: {y: [6]}
"""

RULE = """\
---
rule: gain-as-twice
doc: A gain of two doubles.
phase: simplify
match: y = Gain(x, by=by)
where:
  - require: by == 2
    because: The gain must be 2, not {by}.
rewrite: Twice(x)
tests:
  - given: {x: "float32[2]"}
    graph: Gain(x, by=2)
    becomes: Twice(x)
  - given: {x: "float32[2]"}
    graph: Gain(x, by=3)
    refused: must be 2
"""

TARGET = """\
---
target: tiny
doc: A processor that only multiplies.
extends: c
accepts: [Gain]
sets:
  modes: [plain]
constraints:
  - require: node.mode in modes
    because: The mode must be one of {modes}.
"""


def edit(text, *pairs):
    """Replaces the first of each `old` by its `new`."""
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in text, old
        text = text.replace(old, new, 1)
    return text


def op(*pairs):
    return edit(SOFTSIGN, *pairs)


def rule(*pairs):
    return OPERATORS + edit(RULE, *pairs)


def target(*pairs):
    return OPERATORS + edit(TARGET, *pairs)


def with_line(line):
    return op("tests:", f"{line}\ntests:")


def untested(name, match, condition="true", extra=""):
    """A rule with no tests, which only reasoning can judge."""
    return f"""\
---
# lint: allow untested-rule
{name}
doc: For a test.
phase: simplify
match: {match}
where:
  - require: {condition}  # lint: allow untested-guard
    because: For a test.
rewrite: x
{extra}"""


def guard(condition, match="y = Gain(x, by=_)", extra=""):
    return OPERATORS + untested("rule: guarded", match, condition, extra)


def rivals(first, second, mark="»"):
    """Each is a pattern, a guard and more keys."""
    return OPERATORS + untested("rule: a", *first) + untested(f"{mark}rule: b", *second)


def named(takes, match):
    return f"{OPERATORS}---\npattern: part\ndoc: For a test.\n{takes}\nmatch: {match}\n"


def extending(parent, a_set):
    return f"format: 1\ntarget: mine\nextends: {parent}\nsets:\n  {a_set}\n"


def second_rule(*pairs):
    return edit(RULE, "gain-as-twice", "rival", *pairs)


TWICE_AS_GAIN = """\
---
rule: twice-as-gain
doc: Doubling is a gain of two.
phase: simplify
match: Twice(x)
rewrite: Gain(x, by=2)
tests:
  - given: {x: "float32[2]"}
    graph: Twice(x)
"""
MARK_RULE = ("rule: gain", "»rule: gain")
LEGALIZE = ("phase: simplify", "phase: legalize\ntargets: [tiny]", "rewrite:", "»rewrite:")
EXPANDS = ("compute: y[i...] = 2 * x[i...]", "expand: Gain(x, by=2)")
FUNCTIONS = "format: 1\nfunctions: |\n  "
KERNEL = rule(
    *("phase: simplify", "phase: specialize\ntargets: [c]", "    becomes: Twice(x)\n", ""),
    *("rewrite: Twice(x)", "kernel:\n  source: twice.c\n  call: twice(x, y)"),
)
ALIAS_BOMB = "let:\n  a0: &a0 [1, 1]\n" + "".join(
    f"  a{k + 1}: &a{k + 1} [{', '.join([f'*a{k}'] * 9)}]\n" for k in range(12)
)
SECOND_OP = "---\n" + op("format: 1\n", "", "op: Softsign", "op: Other")

# The code, a part of the message or the fix, and the file.
MISTAKES = [
    ("argument-count", "takes 1 argument", op("abs(x[i...])", "»abs(x[i...], 1)")),
    ("bad-name", "`in` cannot be a name", with_line("let: {»in: 1}")),
    ("bad-name", "words joined by dots", op("op: Softsign", "op: »Soft sign")),
    ("bad-name", "letters, digits", rule("gain-as-twice", "»gain */ twice")),
    ("bad-regex", "missing )", guard('matches(node.name, »"conv(")')),
    ("bad-regex", "repetition", guard("matches(x.name, »re)", extra="let: {re: \"'*a'\"}\n")),
    ("caret-as-power", "fails on floats", op(COMPUTE, "»x[i...] ^ 2")),
    ("caret-as-power", "pow(a, b)", op(COMPUTE, "»(1 + abs(x[i...])) ^ 2")),
    ("caret-as-power", "fails on floats", rule("by == 2", "»by ^ 2 == 4")),
    ("caret-as-power", "not a power", guard("x.size < »3 * 2 ^ 16")),
    ("cut-by-comment", "rest of the line", rule("by == 2", "by == 2 »# and x.rank == 1")),
    ("cut-by-comment", "in quotes", rule("by == 2", 'by == 2 or x.name == "layer »#1"')),
    ("cut-by-comment", "rest of the line", rule("not {by}.", "not {by} as in input »#1.")),
    ("cut-by-comment", "rest of the line", rule("A gain of two", "The »# two")),
    ("integer-division", "`1.0 / 2`", op(COMPUTE, "»1 / 2 * x[i...]")),
    ("integer-division", "`1.0 / x.size`", op(COMPUTE, "x[i...] * (»1 / x.size)")),
    ("missing-separator", "`---`", edit(OPERATORS, "---\n", "»")),
    ("missing-separator", "`---`", rule("---\n", "\n»")),
    ("missing-separator", "`---`", rule() + edit(TARGET, "---\n", "»")),
    ("missing-separator", "`---`", SOFTSIGN + op("format", "»format", "Softsign", "Other")),
    ("syntax", "write `==`", rule("by == 2", "by »= 2")),
    ("syntax", "write `==`", rule("by == 2", "by == 2 and x.rank »= 1")),
    ("syntax", "Write `==`", rule("by == 2", "all([d »= 2 for d in x.shape])")),
    ("syntax", "pow(a, b)", op(COMPUTE, "x[i...] »** 2")),
    ("unknown-key", "`targets`", rule("phase:", "»target: c\nphase:")),
    ("duplicate-key", "`doc` is given twice", with_line("»doc: Again.")),
    ("duplicate-name", "already defined at", rule() + edit(RULE, "gain-as", "»gain-as")),
    ("duplicate-name", "something named `x`", with_line("let: {»x: 1}")),
    ("duplicate-name", "`by` is given twice", rule("Twice(x)", "Gain(x, by=1, »by=2)")),
    ("duplicate-name", "`by` is given twice", rule("by=by)", "by=by, »by=2)")),
    ("duplicate-name", "a parameter `a`", FUNCTIONS + "fn twice(a: int, »a: int) { a }\n"),
    (
        "duplicate-import",
        "ONNX's `Softsign` is also imported as `Softsign`",
        with_line("onnx: [{until: 13}, »{since: 13}]"),
    ),
    (
        "duplicate-import",
        "TFLite's `ABS`",
        with_line("tflite: {op: ABS}") + edit(SECOND_OP, "tests:", "tflite: »{code: 101}\ntests:"),
    ),
    (
        "duplicate-import",
        "also imported as `Softsign`",
        SOFTSIGN + edit(SECOND_OP, "tests:", "onnx: »{type: Softsign}\ntests:"),
    ),
    ("evaluation", "zero", rule("phase:", "priority: »1 / 0\nphase:")),
    ("faulty-rule", "in place of float32[2]", rule("Twice(x)", "»tensor<x.dtype>([1])")),
    ("faulty-test", "Gain", rule('- given: {x: "float32[2]"}', '- »given: {x: "int32[2]"}')),
    ("format", "format: 1", op("format: 1\n", "»")),
    ("format", "a later release", op("format: 1", "future: [key]\nformat: »2", "abs(", "new(")),
    ("format", "Write `format: 1`", op("format: 1", "format: »1.0")),
    ("impossible-guard", "every node", guard("»x.rank == 2 and x.rank == 3")),
    ("impossible-guard", "every node", guard("»x.rank > 2 and 3 > x.rank")),
    ("impossible-guard", "every node", guard("»x.rank < 0")),
    ("impossible-guard", "every node", guard("»x.dtype in []")),
    ("impossible-guard", "every node", guard("»x.dtype == int8 and x.dtype in [float32, int16]")),
    ("impossible-guard", "every node", guard("»x.shape == y.shape and y.shape != x.shape")),
    ("impossible-guard", "every node", guard("»x.size < y.size and x.size >= y.size")),
    ("impossible-guard", "every node", guard("»x.is_const and not (x.is_const or x.rank == 1)")),
    (
        "impossible-guard",
        "every node",
        guard("»n == 1 and x.rank == 2", extra="let: {n: x.rank}\n"),
    ),
    ("impossible-guard", "every node", guard("»most < 4", extra="let: {most: 2 * 4}\n")),
    ("impossible-guard", "rules it out", guard('»y.op == "Twice"')),
    ("impossible-guard", "rules it out", guard('»m == "fats"', "Gain(x, mode=m)")),
    ("impossible-guard", "rules it out", guard("»not x.is_const", "Gain(const x)")),
    (
        "impossible-guard",
        "guards before it",
        with_line(
            "where:\n- {require: x.rank < 3, because: A.}\n- {require: »x.rank > 4, because: B.}"
        ),
    ),
    ("impossible-guard", "every node", target("[plain]", "[]", "node.mode", "»node.mode")),
    ("misplaced-operator", "makes a node", guard("»Twice(x).rank == 1")),
    (
        "misplaced-operator",
        "makes a node",
        guard("faulty() == 1") + "---\nfunctions: |\n  fn faulty() { »Twice(1) }\n",
    ),
    ("missing-doc", "what the operator does", op("op:", "»op:", "doc:", "#")),
    ("missing-doc", "why the rule is true", rule(*MARK_RULE, "doc: A gain", "#")),
    ("missing-file", "absent.c", edit(KERNEL, "twice.c", "»absent.c")),
    ("missing-key", "Add `rewrite", rule(*MARK_RULE, "rewrite:", "#")),
    (
        "missing-key",
        "how much `scratch`",
        edit(KERNEL, "source", "»source", "x, y)", "x, y, scratch)"),
    ),
    ("no-fixpoint", "gain-as-twice and twice-as-gain undo", rule(*MARK_RULE) + TWICE_AS_GAIN),
    (
        "no-fixpoint",
        "gain-as-twice grows the graph",
        rule(*MARK_RULE, "Twice(x)", "Gain(Twice(x), by=2)"),
    ),
    (
        "no-implementation",
        "accepts `Twice`",
        edit(target("accepts: [Gain", "»accepts: [Twice"), *EXPANDS),
    ),
    ("no-implementation", "no function `thrice`", edit(KERNEL, "twice(x, y)", "»thrice(x, y)")),
    (
        "not-assignable",
        "Assign its elements",
        op("y[i...] = x[i...] / (1 + abs(x[i...]))", "»y = 1"),
    ),
    (
        "overlapping-rules",
        "both match in the test",
        rule(*MARK_RULE) + second_rule("by == 2", "by * by == 4"),
    ),
    (
        "overlapping-rules",
        "can match one node",
        edit(
            rivals(["Gain(x)", "x.rank > 1"], ["Gain(x)", "x.rank < 3"], ""), "rule: a", "»rule: a"
        ),
    ),
    (
        "pattern",
        "no value in the alternative `Twice(x)`",
        rule("y = Gain(x, by=by)", "Gain(x, by=»by) | Twice(x)"),
    ),
    (
        "pattern",
        "shares no value",
        rule("y = Gain(x, by=by)", "a = Gain(x, by=by); b = »Twice(z); [a, b]"),
    ),
    ("pattern", "one result of a node", rule("y = Gain(x, by=by)", "a = Gain(x, by=by); [a, »x]")),
    (
        "pattern",
        "root must be a node",
        rule("y = Gain(x, by=by)", "Gain(x, by=by) | »x with(by=1)"),
    ),
    ("pattern", "does not bind `by`", named("takes: [x, »by]", "Twice(x)")),
    ("pattern", "no value in the alternative `x`", named("takes: [x, »by]", "Gain(x, by=by) | x")),
    ("pattern", "has one root", named("takes: [x]", "a = Twice(x); [»a]")),
    ("recursion", "`part` uses itself", named("takes: [x]", "Twice(»part(x) | x)")),
    (
        "argument-count",
        "`part(x)`",
        named("takes: [x]", "Twice(x)") + edit(RULE, "Gain(x, by=by)", "Gain(»part(x, z), by=by)"),
    ),
    (
        "type-mismatch",
        "in one alternative",
        rule("y = Gain(x, by=by)", "Gain(x, by=»by) | Twice(x) with(by='two')"),
    ),
    ("shadowed-rule", "takes every node", rivals(("Twice(x) | Gain(x)",), ("Gain(x)",))),
    (
        "unserved-member",
        "`3` in `upscale_factors`",
        extending("ethos-u55-128", "upscale_factors: [2, »3, 16]"),
    ),
    (
        "unserved-member",
        "`Sigmoid` in `fused_activations`",
        extending("c", "fused_activations: [Relu, »Sigmoid]"),
    ),
    ("unserved-member", "not an operator", extending("c", "reordered_operators: [»Concatt]")),
    ("unserved-member", "`int8` in", extending("c", "packed_weights: [int4, »int8]")),
    ("wrong-value", "`float_block` cannot be", extending("c", "float_block: »[4, 8]")),
    ("pattern", "No later line", rule("y = Gain(x, by=by)", "|\n  »Twice(z)\n  Gain(x, by=by)")),
    ("recursion", "calls itself", FUNCTIONS + "fn again(n: int) { »again(n) }\n"),
    (
        "shadowed-rule",
        "every node that `b` matches",
        rivals(["Gain(x)"], ["Gain(x)", "x.rank == 2"]),
    ),
    (
        "shadowed-rule",
        "higher `priority`",
        rivals(
            ["(Gain | Twice)(x, **_)", "x.rank >= 2", "priority: 1\n"],
            ["Gain(const x, by=k)", "x.rank == 4 and k > 0"],
        ),
    ),
    (
        "shadowed-rule",
        "is tested on",
        rule(*MARK_RULE) + second_rule("by == 2", "by * by == 4", "phase:", "priority: 1\nphase:"),
    ),
    ("single-name", "Write [unary]", op("[elementwise, unary]", "»unary")),
    ("single-name", "Put commas", op("[elementwise, unary]", "[»elementwise unary]")),
    ("single-name", "Put commas", target("[plain]", "[»plain;fast]")),
    ("single-name", "Put commas", target("[plain]", "[»plain\tfast]")),
    ("single-name", "Write [plain]", target("[plain]", "»plain")),
    ("single-name", "Put commas", target("[plain]", '[»"plain, fast"]')),
    ("single-name", "`in` needs a list", target("in modes", 'in »"plain"')),
    ("single-name", "Use `in`", target("node.mode in", "»node.mode ==")),
    ("syntax", "leading zero", rule("phase:", "priority: »010\nphase:")),
    ("type-mismatch", "an int is needed", rule("phase:", "priority: »1e3\nphase:")),
    ("type-mismatch", "Index it", op("abs(x[i...])", "»x")),
    ("unaccepted-result", "no rule turns that", rule(*LEGALIZE) + TARGET),
    (
        "unaccepted-result",
        "The mode must be one of",
        rule(*LEGALIZE, "Twice(x)", 'Gain(x, by=2, mode="fast")') + TARGET,
    ),
    ("unknown-attribute", "Did you mean `mode`", guard("true", 'Gain(x, »mdoe="fast")')),
    ("unknown-backend", "no back end `cc`", target("extends: c", "extends: c\n»backend: cc")),
    ("unknown-function", "Did you mean `abs`", op("abs(", "»abz(")),
    ("unknown-function", "is private", FUNCTIONS + "fn f() { »soft_plus(1.0) }\n"),
    (
        "unknown-record",
        "Did you mean `Point`",
        FUNCTIONS + "record Point(x: int)\n  fn x_of(point: »Pont) { point.x }\n",
    ),
    (
        "false-claim",
        "falls from",
        op("unary]", "unary, »monotonic]", "(1 + abs(x[i...]))", "(1 + x[i...] * x[i...])"),
    ),
    ("unknown-key", "Did you mean `tags`", op("tags:", "»tgas:")),
    ("unknown-key", "Did you mean `tests`", op("tests:", "»test:")),
    ("unknown-key", "a comma ends", with_line("where: [{require: true, because: One, »two.}]")),
    ("unknown-member", "Did you mean `shape`", op("x.shape", "x.»shpae")),
    ("unknown-operator", "Did you mean `Twice`", rule("Twice(x)", "»Twiec(x)")),
    ("unknown-operator", "`Gain`", target("[plain]", "[gain]", "mode in ", "op in »")),
    ("unknown-operator", "Did you mean `Twice`", guard('x.op in ["Gain", »"Twiec"]')),
    ("unknown-tag", "Did you mean `unary`", op("unary]", "»unray]")),
    ("unknown-tag", "Did you mean `commutative`", op("unary]", "»comutative]")),
    ("unknown-tag", "Did you mean `unary`", guard("true", "y = »@unray(x)")),
    ("unknown-tag", "Did you mean `unary`", guard('not »"unray" in node.tags')),
    ("unknown-target", "Did you mean `cortex-m4`", target("extends: c", "extends: »cortex_m4")),
    ("unknown-tflite-operator", "`HARD_SWISH`", with_line("tflite: {op: »HARDSWISH}")),
    ("unknown-variable", "Did you mean `modes`", target("in modes", "in »mdoes")),
    ("unknown-variable", "Write `false`", with_line("attrs: {fast: {type: bool, default: »no}}")),
    (
        "untested-guard",
        "refused by this guard",
        rule("by == 2", "»by == 2", "by=3", "by=3, mode='fast'"),
    ),
    (
        "untested-operator",
        "`expect`",
        op("op:", "»op:", "expect: {y: [-0.5, 0, 0.75]}", "refused: x"),
    ),
    ("untested-rule", "no test in which", rule(*MARK_RULE, "becomes: Twice(x)", "refused: must")),
    ("untested-rule", "must be 2, not 4", rule(*MARK_RULE, "Gain(x, by=2)", "Gain(x, by=4)")),
    ("unused-variable", "`half`", with_line("let: {»half: 0.5}")),
    ("unused-variable", "`e`", op("compute: ", "compute: let »e = 1; ")),
    ("unused-variable", "`b`", op("compute: ", "compute: let a, »b = [1, 2]; ", "(1 +", "(a +")),
    ("unused-variable", "text in quotes", guard("true", "Gain(x, mode=»fast)")),
    ("unused-variable", "`**attrs`", guard("true", "Gain(x, **»attrs)")),
    ("unused-variable", "write `_`", guard("true", "Add(Gain(x), »z)")),
    ("unused-variable", "`k`", guard("all([k > 0 for k in x.shape])", "Gain(x, by=»k)")),
    ("unused-variable", "`n`", FUNCTIONS + "fn first(a: int, »n: int) { a }\n"),
    ("wrong-form", "Put it in quotes", op("shape: x.shape", "shape: »{x.shape}")),
    ("wrong-value", "true", op("shape: x.shape", "shape: x.shape, optional: »no")),
    ("syntax", "The first `**`", rule("by=by)", "by=by, **_, »**_)")),
    ("type-mismatch", "is a tensor", guard("is_fixed(»x)")),
    ("unknown-key", "is not a key", target("sets:", "settings: {»Alignment: 4}\nsets:")),
    ("unknown-key", "`alignment`", target("sets:", "settings: {»alignmnet: 4}\nsets:")),
    ("unused-variable", "`streamlined`", target("sets:", "sets:\n  »streamlind: []")),
    ("wrong-form", "never gets this", edit(KERNEL, "  call:", "  scratch: »4\n  call:")),
    ("wrong-form", "use `priority`", rule("phase:", "cost: »1\nphase:")),
    ("wrong-form", "more than one TFLite", with_line("tflite: »{op: ABS, custom: Abs}")),
    (
        "wrong-form",
        "not both",
        rule() + "  - »{given: {x: 'float32[2]'}, graph: Gain(x), becomes: x, refused: be 2}\n",
    ),
    ("wrong-value", "finite number", rule("phase:", "tolerance: »nan\nphase:")),
    ("wrong-value", "finite number", op("    expect", "    tolerance: »-1\n    expect")),
    ("wrong-value", "is empty", rule("phase:", "targets: »[]\nphase:")),
    ("wrong-value", "is empty", target("- require", "- for: »[]\n    require")),
    ("wrong-value", "write 1/4.0", with_line("attrs: {a: {type: float, default: »1/4}}")),
    ("wrong-value", "fixed order", target("sets:", "phases: [legalize, »simplify]\nsets:")),
    ("wrong-value", "`string` attribute", with_line("attrs: {n: {type: int, values: »[1, 2]}}")),
    ("wrong-value", "another type", op("{x: float}", "{x: float, b: »optional like x | int}")),
    ("wrong-value", "No opset", with_line("onnx: {since: 13, until: »12}")),
    ("yaml", "in quotes", guard("x.rank > 1 ? true »: false")),
    ("yaml", "a tab", op("  - given", "»\t- given")),
    ("yaml", "a tab", op("    expect", "  »\texpect")),
    (
        "yaml",
        "a tab",
        op("outputs: {y: {dtype: x.dtype, shape: x.shape}}", "outputs:\n»\ty: like x"),
    ),
    ("yaml", "no-break space", op("op: ", "op:»\u00a0")),
    ("yaml", "no-break space", target("[plain]", "[plain»\u00a0]")),
    ("yaml", "no-break space", op("    expect", "    »\u00a0expect")),
    ("yaml", "special space", op("x[i...] /", "x[i...]»\u2009/")),
    ("yaml", "invisible character", target("[plain]", "[plain»\u200b]")),
    ("yaml", "byte-order mark", op("tests:", "»\ufefftests:")),
    ("yaml", "typographic quote", with_line("attrs: {a: {type: string, default: »\u201ca\u201d}}")),
    ("yaml", "typographic dash", target("sets:", "settings: {compiler: [cc, »\u2013O1]}\nsets:")),
    ("yaml", "full-width", op("elementwise, unary", "elementwise»\uff0cunary")),
    ("yaml", "ends a line", with_line("# Not yet:»\u2028in_place: [x]")),
    ("yaml", "code fence", f"»```yaml\n{SOFTSIGN}```\n"),
    ("yaml", "part of the value", with_line("onnx:\n  domain: com.example»,")),
    ("yaml", "part of one number", target("[plain]", "[8, 1»,200]")),
    ("yaml", "part of one number", with_line("attrs: {a: {type: floats, default: [0»,5, 1,5]}}")),
    ("yaml", "Write `not`", guard("»!x.is_const")),
    ("yaml", "swallows", rule("by == 2", ">\n      by == 2  »# exactly\n      and x.rank == 1")),
    (
        "yaml",
        "same document",
        op("{x: float}", "&in {x: float}") + edit(SECOND_OP, "{x: float}", "»*in"),
    ),
]

# Near misses of the mistakes above.
CLEAN = [
    SOFTSIGN,
    rule(),
    target(),
    KERNEL,
    op("unary]", "unary, binary, my_own]"),
    op(COMPUTE, "x[i...] * 1 / 2 + 6 / 3"),
    guard("x.rank ^ 2 == 1"),
    rule("by == 2", "by == 2  # or else the result is not doubled"),
    rule("doubles.", "doubles. # as one would expect", "must be 2\n", "must be 2 # of the gain\n"),
    with_line("onnx: [{until: 12}, {since: 13}]"),
    with_line("onnx: [{domain: one}, {domain: two}]"),
    with_line("onnx: {type: Relu}"),
    with_line("let: {_half: 0.5}"),
    with_line("let: {half: 0.5}  # lint: allow missing-doc, unused-variable"),
    guard("y.rank - x.rank < 0"),
    guard("x.rank == 2 or x.rank == 3"),
    guard("x.rank >= 2 and 2 >= x.rank"),
    guard("k > 2 and k < 3", "Gain(x, by=k)"),
    guard("x.dtype != int8 and x.dtype not in [int16, int32]"),
    guard('m != "plain"', "Gain(x, mode=m)"),
    guard("true", "Add(Gain(x), Add(z, z))"),
    rivals(["Gain(x)", "x.rank == 1"], ["Gain(x)", "x.rank > 1"], ""),
    rivals(["Gain(x, by=2)"], ["Gain(x, by=3)"], ""),
    rivals(["Gain(x)"], ["Gain(x)", "x.rank == 2", "priority: 1\n"], ""),
    rivals(["Gain(x)", "true", "priority: 1\n"], ["Gain(x, by=_)"], ""),
    rivals(["Gain(const x)", "true", "priority: 1\n"], ["Gain(x)"], ""),
    rivals(["Gain(x)", "true", "priority: 1\ntargets: [cortex-m4]\n"], ["Gain(x)"], ""),
    rivals(["Gain(x)"], ["Gain(Twice(x))"], ""),
    target("node.mode in modes", "false"),
    op("Squashes", "\u201cSquashes\u201d\u00a0\u2013", "compute: ", "compute: |\n  # \u2212\n  "),
    target("[plain]", '[plain, "a\u2013b", caf\u00e9]'),
    with_line("attrs: {a: {type: ints, default: [1,200,3]}, b: {type: int, default: 8/4}}"),
    op("[-0.5, 0, 0.75]", "[-0.5, 0,0.75]"),
    target("sets:", "settings: {my_own_option: 4}\nsets:"),
    edit(target(), *EXPANDS),
]
