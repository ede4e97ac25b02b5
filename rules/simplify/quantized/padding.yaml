format: 1
rule: fold-pad-into-window
doc: A convolution reads zeros outside its input, and what is no larger than a pool's least result never wins there.
phase: simplify
targets: [device]
match: |
  padded = constant_pad(x, value, border)
  y = (tfl.Conv2D | tfl.DepthwiseConv2D)(shared padded, w, optional b, pads=pads, **attrs)
    | tfl.MaxPool2D(shared padded, pads=pads, **attrs) with(w=none, b=none)
let:
  filler: pad_filler(x, value, padded)
  joined: pads + border[[1, 2, 5, 6]]
where:
  - require: "w != none ? filler == zero_of(x) : x.is_quantized and filler <= stored_clamp(node.clamp, y)[0]"
    because: The Pad must add zeros, or for a pool the least quantised value that it can give.
  - require: |
      pads_within_window(border, joined, w == none ? node.kernel : window_span(w.shape[1:3], node.dilations))
    because: The Pad must only add rows and columns, and fewer than the kernel spans.
rewrite: "apply(y.node, x, (w == none ? [] : [w, b])..., pads=joined, **attrs)"
tests:
  - given: &image {x: "int8[1,4,4,2] q(0.1, 9)", w: "const int8[3,3,3,2] q(0.01, 0)"}
    graph: tfl.Conv2D(Pad(x, pads=[0, 1, 0, 0, 0, 2, 1, 0]), w, pads=[0, 1, 0, 1], strides=[2, 1], quant=q(0.3, 0))
    becomes: tfl.Conv2D(x, w, pads=[1, 1, 2, 2])
  - given: {x: "float32[1,3,3,2]", w: "const float32[1,2,2,2]"}
    graph: tfl.DepthwiseConv2D(Pad(x, 0, pads=[0, 1, 1, 0, 0, 0, 0, 0]), w)
    becomes: tfl.DepthwiseConv2D(x, w, pads=[1, 1, 0, 0])
  - given: {x: "float32[1,3,3,2]", w: "const float32[1,2,2,2]"}
    graph: tfl.DepthwiseConv2D(Pad(x, 5, pads=[0, 1, 1, 0, 0, 0, 0, 0]), w)
    refused: must add zeros
  - given: *image
    graph: tfl.Conv2D(Pad(x, pads=[0, 3, 0, 0, 0, 0, 0, 0]), w, quant=q(0.3, 0))
    refused: fewer than the kernel spans
  - given: {x: "int8[1,4,4,2] q(0.1, -128)"}
    graph: tfl.MaxPool2D(Pad(x, pads=[0, 1, 1, 0, 0, 1, 1, 0]), kernel=[3, 3], strides=[2, 2])
    becomes: tfl.MaxPool2D(x, pads=[1, 1, 1, 1])
  - given: *image
    graph: tfl.MaxPool2D(Pad(x, pads=[0, 1, 1, 0, 0, 1, 1, 0]), kernel=[2, 2])
    refused: the least quantised value
---
rule: pad-sequence-as-image
doc: Converters pad a sequence, and then make it an image of one row. Padding the image lets a convolution do it.
phase: simplify
targets: [c, ethos-u]
match: |
  padded = constant_pad(x, value, border)
  image = Reshape(padded, shape=_)
  y = (tfl.Conv2D | tfl.DepthwiseConv2D)(image, w, optional b, **attrs)
where:
  - require: x.rank == 3 and is_fixed(x.shape) and image.shape == [padded.shape[0], 1, padded.shape[1:]...]
    because: The Reshape must make one row of a sequence whose size is fixed.
  - require: padded.quant == x.quant and image.quant == x.quant
    because: The quantisation must stay as it is.
rewrite: |
  let row = Reshape(x, shape=[x.shape[0], 1, x.shape[1:]...])
  apply(y.node, Pad(row, value, pads=[border[0], 0, border[1:4]..., 0, border[4:]...]), w, b, **attrs)
tests:
  - given: &sequence {x: "int8[1,6,2] q(0.1, 9)", w: "const int8[3,1,3,2] q(0.01, 0)"}
    graph: tfl.Conv2D(Reshape(Pad(x, pads=[0, 4, 0, 0, 0, 0]), shape=[1, 1, 10, 2]), w, dilations=[1, 2], quant=q(0.3, 0))
    becomes: tfl.Conv2D(Pad(Reshape(x), pads=[0, 0, 4, 0, 0, 0, 0, 0]), w)
  - given: *sequence
    graph: tfl.Conv2D(Reshape(Pad(x, pads=[0, 4, 0, 0, 0, 0]), shape=[1, 2, 5, 2]), w, quant=q(0.3, 0))
    refused: one row
  - given: *sequence
    graph: tfl.Conv2D(Reshape(Pad(x, pads=[0, 4, 0, 0, 0, 0], quant=q(1, 0)), shape=[1, 1, 10, 2]), w, quant=q(0.3, 0))
    refused: must stay
---
functions: |
  # The stored value that a Pad adds.
  shared fn pad_filler(x: tensor, value: tensor, padded: tensor) {
    require padded.quant == x.quant and (value == none or value.quant == x.quant), "The quantisation must stay as it is."
    value == none ? zero_of(x) : only_element(value)
  }

  # Whether a Pad's `border` is around an NHWC image, and every window still has a pixel once `joined` pads it.
  shared fn pads_within_window(border: ints, joined: ints, span: ints) {
    all(border >= 0) and max(border[[0, 3, 4, 7]]) == 0 and all(joined < [span..., span...])
  }
