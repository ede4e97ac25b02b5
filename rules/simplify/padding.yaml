format: 1
rule: fold-pad-into-conv
doc: A Conv reads zeros outside its input, so it can do the work of a Pad of zeros.
phase: simplify
match: |
  padded = Pad(x, optional const value, pads=border, mode="constant")
  Conv(padded, w, optional b, pads=pads, **attrs)
let:
  before: border[:x.rank]
  after: border[x.rank:]
where:
  - require: value == none or is_filled_with(value, 0)
    because: The Pad must add zeros.
  - require: all(border >= 0)
    because: The Pad must not crop.
  - require: before[:2] == [0, 0] and after[:2] == [0, 0]
    because: The Pad must leave the batch and the channels alone.
  - require: padded.quant == x.quant
    because: The Pad must not change the quantisation.
rewrite: Conv(x, w, b, pads=pads + [before[2:]..., after[2:]...], **attrs)
tests:
  - given: {x: "float32[1,2,4,4]", w: "const float32[3,2,3,3]"}
    graph: Conv(Pad(x, 0, pads=[0, 0, 1, 0, 0, 0, 2, 1]), w, pads=[0, 1, 0, 1], strides=[2, 1])
    becomes: Conv(x, w, pads=[1, 1, 2, 2], strides=[2, 1])
  - given: {x: "float32[1,1,3]", w: "const float32[1,1,2]"}
    graph: Conv(Pad(x, 9, pads=[0, 0, 1, 0, 0, 0]), w)
    refused: must add zeros
  - given: {x: "float32[1,1,3]", w: "const float32[1,1,2]"}
    graph: Conv(Pad(x, pads=[0, 0, -1, 0, 0, 0]), w)
    refused: must not crop
  - given: {x: "float32[1,1,3]", w: "const float32[1,1,2]"}
    graph: Conv(Pad(x, pads=[0, 0, 1, 0, 0, 0], mode="reflect"), w)
    refused: mode
  - given: {x: "float32[1,1,3]", w: "const float32[1,2,2]"}
    graph: Conv(Pad(x, pads=[0, 1, 0, 0, 0, 0]), w)
    refused: the channels alone
  - given: {x: "int8[1,1,3] q(0.5, 0)", w: "const int8[1,1,2] q(0.5, 0)"}
    graph: Conv(Pad(x, pads=[0, 0, 1, 0, 0, 0], quant=q(2, 0)), w, quant=q(1, 0))
    refused: must not change the quantisation
