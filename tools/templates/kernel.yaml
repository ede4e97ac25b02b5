# A kernel to start from. In docs/reference, rule-files.md has every key, and language.md the expressions.
format: 1
rule: NAME
doc: With a constant width, the compiler can unroll the inner loop.
phase: specialize
# This includes the targets that extend c, such as cortex-m4.
targets: [c]
# This puts it before every built-in kernel.
priority: 20
# `regraft show Abs` prints a pattern with all of an operator's attributes, and `--source` adds the arithmetic to reproduce.
# Rules change operators, so check with `regraft match MODEL NAME` that your model still has this one.
match: y = Abs(x)
# A node that a guard refuses gets another kernel, or the loops of its `compute`.
where:
  - require: x.dtype == float32 and y.dtype == float32
    because: The tensors must be float32.
  - require: x.rank > 0
    because: The input must have an axis.
kernel:
  source: NAME.c
  # The source is included once for each different set of these macros.
  defines: {WIDTH: "x.shape[-1]"}
  # Tensors become pointers, and numbers are worked out when the model compiles. `let` can name packed weights to pass here.
  call: run(x, y, x.size)
  # Remove this unless the kernel reads each element of x before it writes that of y.
  in_place: [x]
# One test where it fires, and one for each guard. The kernel must agree with the operator's `compute`.
tests:
  - given: {x: "float32[3,5]"}
    graph: Abs(x)
  - given: {x: "int32[3,5]"}
    graph: Abs(x)
    refused: must be float32
  - given: {x: "float32[]"}
    graph: Abs(x)
    refused: must have an axis
