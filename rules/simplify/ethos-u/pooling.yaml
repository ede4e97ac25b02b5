format: 1
rule: npu-average-with-zeros
doc: After a Pad, an average counts the zeros. So does a depthwise convolution with weights of 1, which needs no Pad.
phase: simplify
targets: [ethos-u]
match: |
  padded = constant_pad(x, value, border)
  y = tfl.AveragePool2D(shared padded, kernel=kernel, strides=strides, clamp=clamp)
let:
  taps: product(kernel)
  bits: bit_length(taps - 1)
where:
  - require: are_quantized_maps([x, y]) and pad_filler(x, value, padded) == x.zero_point
    because: The Pad must add zeros to a quantised tensor.
  - require: pads_within_window(border, border[[1, 2, 5, 6]], kernel)
    because: The Pad must only add rows and columns, and fewer than the kernel spans.
  - require: x.shape[0] == 1 and max(kernel) <= 64 and all([stride in window_strides for stride in strides])
    because: The batch must be 1, the kernel at most 64x64, and each stride one of {window_strides}.
rewrite: |
  # The bias restores the stored values. The multiplier is just over 1 / taps, so that ties go away from zero.
  let _, multipliers, shifts = npu_uniform_records(x.shape[3], ((1 << (31 + bits)) + (1 << bits)) / taps, 31 + bits)
  npu.Depthwise(x, ones([1, kernel..., x.shape[3]]), tensor<int64>(repeat(taps * x.zero_point, x.shape[3])), multipliers,
                shifts, size=y.shape[1:3], strides=strides, pads=border[1:3], x_zero_point=x.zero_point,
                rounding="natural", clamp=stored_clamp(clamp, y))
tests:
  - given: &image {x: "int8[1,5,6,4] q(0.1, -7)"}
    graph: tfl.AveragePool2D(Pad(x, pads=[0, 1, 1, 0, 0, 2, 0, 0]), kernel=[3, 2], strides=[2, 1], clamp=[-1, 6])
    becomes: npu.Depthwise(x, _, _, _, _, pads=[1, 1])
  - given: {x: "float32[1,2,2,1]"}
    graph: tfl.AveragePool2D(Pad(x, pads=[0, 1, 1, 0, 0, 0, 0, 0]), kernel=[2, 2])
    refused: to a quantised tensor
  - given: *image
    graph: tfl.AveragePool2D(Pad(x, pads=[0, 2, 0, 0, 0, 0, 0, 0]), kernel=[2, 2])
    refused: fewer than the kernel spans
  - given: *image
    graph: tfl.AveragePool2D(Pad(x, pads=[0, 1, 1, 0, 0, 0, 0, 0]), kernel=[2, 2], strides=[4, 1])
    refused: each stride one of
