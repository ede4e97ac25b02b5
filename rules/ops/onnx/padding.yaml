format: 1
op: Pad
doc: Adds cells around a tensor. `pads` has every axis's start and then every end; a negative one crops.
tags: [movement]
inputs: {x: any, value: optional like x}
attrs:
  pads: ints
  mode: {type: string, default: constant, values: [constant, edge, reflect, wrap]}
let:
  before: pads[:x.rank]
  after: pads[x.rank:]
  # Cropping comes first, so a border repeats only what is kept.
  cropped: max(-before, 0)
  kept: x.shape - cropped - max(-after, 0)
where:
  - require: len(pads) == 2 * x.rank
    because: The pads {pads} must have a start and an end for each of the {x.rank} axes.
  - require: value == none or value.size == 1
    because: The value must be one number.
  - require: all([x.shape[d] + before[d] + after[d] >= 0 for d < x.rank if min(before[d], after[d]) < 0])
    because: The pads {pads} crop more than the shape {x.shape} has.
  - require: mode == "constant" or all([kept[d] > 0 for d < x.rank if max(before[d], after[d]) > 0])
    because: An empty axis can be padded only with a constant.
outputs:
  y: {dtype: x.dtype, shape: x.shape + (before + after), quant: single_quant(x)}
permute:
  inputs: [x]
  attrs: {pads: "[before[inverse_permutation(perm)]..., after[inverse_permutation(perm)]...]"}
compute: |
  if mode == "constant" {
    let filler = value == none ? zero_of(x) : only_element(value)
    y[i...] = x[(i - before)...] else filler
  } else {
    y[i...] = {
      let at = i - before - cropped
      x[(cropped + [max(before[d], after[d]) > 0 ? border_source(at[d], kept[d], mode) : at[d]
                    for d < x.rank])...]
    }
  }
onnx:
  - {since: 2, until: 10, inputs: [x]}
  - {since: 11, until: 17, inputs: [x, pads, value]}
  - since: 18
    inputs: [x, pads, value, axes]
    options: {axes: ints}
    attrs: {pads: "axes == none ? pads : pads_of_all_axes(pads, axes_of(axes, x.rank), x.rank)"}
tflite:
  - op: PAD
    inputs: [x, pads, value]
    where: &same_quantization
      - require: y.quant == x.quant and (value == none or value.quant == x.quant)
        because: The quantisation must stay as it is.
    attrs: {pads: "starts_then_ends(pads, x.rank)"}
  - op: PADV2
    inputs: [x, pads, value]
    where: *same_quantization
    attrs: {pads: "starts_then_ends(pads, x.rank)"}
tests:
  - given: {x: "float32[2,2] = [1, 2, 3, 4]", value: "float32[] = 9"}
    attrs: {pads: [-1, 1, 0, 0]}
    expect: {y: "float32[1,3] = [9, 3, 4]"}
  - given: {x: "int8[2] q(0.5, 10) = [1, 2]"}
    attrs: {pads: [1, 0]}
    expect: {y: [10, 1, 2]}
  - given: {x: "float32[3] = [1, 2, 3]"}
    attrs: {pads: [4, 1], mode: reflect}
    expect: {y: [1, 2, 3, 2, 1, 2, 3, 2]}
  - given: {x: "float32[3] = [1, 2, 3]"}
    attrs: {pads: [-1, 3], mode: wrap}
    expect: {y: [2, 3, 2, 3, 2]}
---
op: CenterCropPad
doc: Crops some axes, or pads them with zeros, around their centres. An odd cell goes at the end.
tags: [movement]
inputs: {x: any}
attrs:
  shape: ints
  axes: {type: ints, default: range(x.rank), normalize: "axes_of(axes, x.rank)"}
let:
  sizes: "[d in axes ? shape[index_of(axes, d)] : x.shape[d] for d < x.rank]"
where:
  - require: len(shape) == len(axes) and all(shape >= 0)
    because: The shape {shape} must have a size for each of the axes {axes}.
outputs:
  y: {dtype: x.dtype, shape: sizes, quant: single_quant(x)}
compute: y[i...] = x[(i + (x.shape - sizes) / 2)...] else zero_of(x)
onnx: {since: 18, inputs: [x, shape]}
tests:
  - given: {x: "float32[1,5] = [1, 2, 3, 4, 5]"}
    attrs: {shape: [4, 2]}
    expect: {y: "float32[4,2] = [0, 0, 2, 3, 0, 0, 0, 0]"}
---
functions: |
  fn pads_of_all_axes(pads: ints, axes: ints, rank: int) {
    require len(pads) == 2 * len(axes),
      "The pads {pads} must have a start and an end for each of the axes {axes}."
    let places = [axes..., (axes + rank)...]
    [place in places ? pads[index_of(places, place)] : 0 for place < 2 * rank]
  }

  # The cell that a position outside an axis repeats.
  shared fn border_source(position: int, size: int, mode: string) {
    let last = size - 1
    mode == "edge" ? clamp(position, 0, last)
      : mode == "wrap" ? wrapped_position(position, size)
      : last - abs(abs(position) % max(2 * last, 1) - last)
  }
