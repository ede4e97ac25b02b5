# Changes of shape and layout happen on the integers, where they meet and cancel.
format: 1
rule: move-before-dequantize
doc: With one scale, moving the integers moves their values.
phase: simplify
targets: [device]
match: y = (Transpose | Reshape | Flatten)(shared Dequantize(x), **attrs)
where:
  - require: len(x.scales) == 1 or y.op == "Transpose"
    because: The input must have one scale, unless its axes are only reordered.
rewrite: Dequantize(apply(y.node, x, **attrs))
tests:
  - given: {x: "int8[2,3,4] q(0.1, 3)"}
    graph: Reshape(Dequantize(x), shape=[4, 6])
    becomes: Dequantize(Reshape(x, shape=[4, 6]))
  - given: {x: "int8[2,2] q([1, 10], 0, 0)"}
    graph: Transpose(Dequantize(x))
    becomes: Dequantize(Transpose(x))
  - given: {x: "int8[2,2] q([1, 10], 0, 0)"}
    graph: Reshape(Dequantize(x), shape=[1, 4])
    refused: unless its axes are only reordered
---
rule: sink-transpose-past-labels
doc: One scale applies to the elements in any order.
phase: simplify
targets: [device]
match: |
  moved = Transpose(x, perm=perm)
  y = (Quantize | Relabel | Lookup)(shared moved, optional table, **attrs)
where:
  - require: moved.quant == x.quant and (y.quant == none or len(y.scales) == 1)
    because: The Transpose must not change the quantisation, and the result must have one scale.
rewrite: Transpose(apply(y.node, x, table, quant=y.quant, **attrs), perm=perm)
tests:
  - given: {x: "float32[2,3,4]"}
    graph: Quantize(Transpose(x, perm=[2, 0, 1]), clamp=[0, 1], quant=q(0.01, 3))
    becomes: Transpose(Quantize(x, clamp=[0, 1]), perm=[2, 0, 1])
  - given: {x: "int8[2,2]"}
    graph: Dequantize(Relabel(Transpose(x), quant=q([1, 10], 0, 0)))
    refused: must have one scale
---
rule: sink-transposes-past-integer-add
doc: Two tensors that are reordered alike can be added first.
phase: simplify
targets: [device]
match: |
  left = Transpose(a, perm=perm)
  right = Transpose(b, perm=perm)
  y = tfl.Add(shared left, shared right, **attrs)
where:
  - require: left.quant == a.quant and right.quant == b.quant
    because: The Transposes must not change the quantisation.
rewrite: Transpose(tfl.Add(a, b, quant=y.quant, **attrs), perm=perm)
tests:
  - given: {a: "int8[2,3,4] q(0.1, 3)", b: "int8[2,1,4] q(0.2, 0)"}
    graph: tfl.Add(Transpose(a, perm=[2, 0, 1]), Transpose(b, perm=[2, 0, 1]), quant=q(0.3, 1))
    becomes: Transpose(tfl.Add(a, b), perm=[2, 0, 1])
  - given: {a: "int8[4,4] q(0.1, 3)", b: "int8[4,4] q(0.1, 0)"}
    graph: tfl.Add(Transpose(a, quant=q(4, 0)), Transpose(b), quant=q(0.3, 1))
    refused: must not change the quantisation
