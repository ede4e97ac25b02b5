format: 1
rule: transpose-as-reshape
doc: Moving only axes of size 1 leaves every element where it is.
phase: legalize
targets: [device]
match: y = Transpose(x, perm=perm)
let:
  long_axes: "[axis for axis in perm if x.shape[axis] != 1]"
where:
  - require: long_axes == sort(long_axes)
    because: The axes that are longer than 1 must keep their order.
  - require: y.quant == x.quant
    because: The quantisation must stay as it is.
rewrite: Reshape(x, shape=y.shape, allowzero=0 in y.shape)
tests:
  - given: {x: "float32[2,1,1,4]"}
    graph: Transpose(x, perm=[0, 3, 1, 2])
    becomes: Reshape(x, shape=[2, 4, 1, 1])
  - given: {x: "float32[2,1,4]"}
    graph: Transpose(x)
    refused: must keep their order
  - given: {x: "int8[1,4] q(0.5, 0)"}
    graph: Transpose(x, quant=q(2, 0))
    refused: must stay as it is
