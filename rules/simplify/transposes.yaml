# Transposes move only towards the outputs, where they meet and cancel.
format: 1
rule: drop-idle-transpose
doc: A permutation that leaves every axis in place does nothing.
phase: simplify
priority: 2
match: Transpose(x, perm=perm)
where:
  - require: perm == range(x.rank)
    because: Every axis must stay in place.
rewrite: x
tests:
  - given: {x: "float32[2,3]"}
    graph: Transpose(x, perm=[0, 1])
    becomes: x
  - given: {x: "float32[3,3]"}
    graph: Transpose(x)
    refused: must stay in place
---
rule: merge-transposes
doc: Two permutations in a row are one permutation.
phase: simplify
priority: 1
match: |
  between = Transpose(x, perm=first)
  Transpose(shared between, perm=second)
where:
  - require: between.quant == x.quant
    because: The first must not change the quantisation.
rewrite: Transpose(x, perm=first[second])
tests:
  - given: {x: "float32[2,3,4]"}
    graph: Transpose(Transpose(x, perm=[1, 2, 0]), perm=[0, 2, 1])
    becomes: Transpose(x, perm=[1, 0, 2])
  - given: {x: "int8[2,3] q(0.5, 0)"}
    graph: Transpose(Transpose(x, quant=q(4, 0)))
    refused: must not change the quantisation
---
rule: sink-transpose-past-unary
doc: An operator on single elements does not care in which order they come.
phase: simplify
match: y = @unary(Transpose(x, perm=perm), **attrs)
where:
  - require: not x.is_quantized and not y.is_quantized
    because: The tensors must not be quantised.
rewrite: Transpose(apply(y.node, x, **attrs), perm=perm)
tests:
  - given: {x: "float32[2,3,4]"}
    graph: Relu(Transpose(x, perm=[2, 0, 1]))
    becomes: Transpose(Relu(x), perm=[2, 0, 1])
  - given: {x: "int8[2,3] q(0.5, 0)"}
    graph: Relu(Transpose(x))
    refused: must not be quantised
