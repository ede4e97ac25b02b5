# Quantised ONNX sends ties to even, and the NPU has no such rounding. It gets the same result by
# adding two that it does have: see `biases_of_halves` in functions/ties.yaml.
format: 1
op: npu.EvenSum
doc: |
  Adds up each window of an image, less `zero` for each tap, and scales the total by a fraction with ties going to
  even.
inputs: {x: int}
attrs:
  kernel: {type: ints, default: [1, 1]}
  strides: {type: ints, default: [1, 1]}
  zero: {type: int, default: 0}
  fraction: ints
  y_zero_point: {type: int, default: 0}
  dtype: {type: dtype, default: int8}
  clamp: {type: ints, default: npu_range(dtype)}
let:
  size: window_counts(x.shape[1:3], kernel, strides, [1, 1], [0, 0, 0, 0])
where:
  - require: x.rank == 4 and len(fraction) == 2 and fraction[0] in range(1, 64) and fraction[1] > 0
    because: The input must have 4 dimensions, and the fraction a numerator of 1 to 63 and a positive denominator.
outputs:
  y: {dtype: dtype, shape: "[x.shape[0], size..., x.shape[3]]"}
expand: |
  # The totals are doubled, so that the biases can lie between two of them.
  let weight, denominator = fraction * [2, 1]
  let depth = x.shape[3]
  let _, multipliers, shifts = npu_uniform_records(depth, npu_gain(0.25 / denominator)...)
  let halves = [
    npu.Depthwise(x, tensor<int8>(_... < [1, kernel..., depth]) { weight },
                  tensor<int64>(repeat((2 * k - 1) * ((denominator - 1) | 1) - weight * product(kernel) * zero, depth)), multipliers,
                  shifts, size=size, strides=strides, dtype=dtype, y_zero_point=zero_points_of_halves(y_zero_point)[k],
                  rounding="natural", quant=x.is_quantized ? q(1, 0) : none)
    for k < 2]
  let shape = [x.shape[0], size..., depth]
  Reshape(npu.Elementwise([Reshape(half, shape=image_shape(shape)) for half in halves]..., mode="add", clamp=clamp,
                          quant=x.is_quantized ? q(1, 0) : none), shape=shape)
onnx: []
tests:
  - given: {x: "int8[1,1,8,1] = [-1, -2, 0, -1, 0, 1, 2, 3]"}
    attrs: {kernel: [1, 2], strides: [1, 2], fraction: [1, 2], y_zero_point: 1}
    expect: {y: [-1, 1, 1, 3]}
---
rule: npu-even-layer
doc: With gains that are powers of two, a layer that rounds to even is the sum of two that round once.
phase: legalize
targets: [ethos-u]
priority: 3
match: |
  y = (tfl.Conv2D | tfl.DepthwiseConv2D | tfl.FullyConnected | tfl.TransposeConv)(
    x, const w, optional const b, clamp=clamp, rounding="even", **attrs)
where:
  - require: npu_rounds_to_even(node)
    because: It must be int8, and every channel's gain must be a power of two.
rewrite: |  # lint: allow unaccepted-result
  let gains = npu_layer_gains(node)
  let zeros = zero_points_of_halves(y.zero_point)
  let biases = biases_of_halves(float64(b == none ? repeat(0, len(gains)) : values(b)), gains)
  let halves = [apply(y.node, x, w, tensor<int32>(int(clamp(biases[k], int32.min, int32.max))), rounding="once",
                      quant=q(2 * y.scale, zeros[k]), **attrs) for k < 2]
  let image = any_image(y)
  Reshape(npu.Elementwise([Reshape(half, shape=image) for half in halves]..., mode="add", clamp=stored_clamp(clamp, y),
                          quant=y.quant), shape=y.shape)
tests:
  - given: {x: "int8[1,9,9,2] q(1, 1)", w: "const int8[2,1,1,2] q([0.5, 0.125], 0, 0) in [-3, 3]", b: "const int32[2] = [3, -8]"}
    graph: tfl.Conv2D(x, w, b, clamp=[-90, 100], rounding="even", quant=q(1, -5))
    becomes: npu.Elementwise(npu.Conv(x, _, _, _, _), npu.Conv(x, _, _, _, _), mode="add")
  - given: {x: "int8[9,2] q(1, 1)", w: "const int8[2,2] q([0.5, 0.013], 0, 0)"}
    graph: tfl.FullyConnected(x, w, rounding="even", quant=q(1, -5))
    refused: must be a power of two
---
rule: npu-even-arithmetic
doc: A sum, a difference or a product that fits in 16 bits can be stored whole, and rounded from there.
phase: legalize
targets: [ethos-u]
priority: 1
match: y = (tfl.Add | tfl.Sub | tfl.Mul)(a, b, clamp=clamp, rounding="even")
let:
  images: broadcast_images(a, b)
  terms: npu_even_terms(node)
where:
  - require: npu_rounds_to_even(node)
    because: It must be int8, the gains must be simple fractions, and the result fit in 16 bits before it is scaled.
rewrite: |
  let total = npu.Elementwise(
    Reshape(a, shape=images[0]), Reshape(b, shape=images[1]), x_zero_point=a.zero_point, x2_zero_point=b.zero_point,
    mode=npu_mode_of(node), operand_scales=[terms.first, 0, terms.second],
    dtype=int16, quant=q(1, 0))
  Reshape(npu.EvenSum(total, fraction=terms.fraction, y_zero_point=y.zero_point, clamp=stored_clamp(clamp, y),
                      quant=y.quant), shape=y.shape)
tests:
  - given: &pair {a: "int8[8,32] q(0.25, 1)", b: "int8[32] q(0.5, -2)"}
    graph: tfl.Add(a, b, clamp=[-30, 40], rounding="even", quant=q(1, 7))
  - given: *pair
    graph: tfl.Sub(a, b, rounding="even", quant=q(1.5, -4))
  - given: *pair
    graph: tfl.Mul(a, b, rounding="even", quant=q(4, 3))
  - given: {a: "int8[8] q(0.5, 1)", b: "int8[8] q(0.0123, -2)"}
    graph: tfl.Add(a, b, rounding="even", quant=q(1, 7))
    refused: must be simple fractions
---
rule: npu-even-average
doc: An average is a sum of a window. With padding the count varies, so the NPU first averages with seven more bits.
phase: legalize
targets: [ethos-u]
priority: 3
match: y = tfl.AveragePool2D(x, kernel=kernel, strides=strides, pads=pads, clamp=clamp, rounding="even")
where:
  - require: npu_rounds_to_even(node)
    because: It must be int8, or int16 with no padding, and the kernel at most 64x64.
rewrite: |  # lint: allow unaccepted-result
  require_same_steps(x, y)
  let taps = product(kernel)
  let count = max(pads) > 0 ? 128 : taps
  # A large window whose total fits in 16 bits is read once, and not for each half.
  let is_summed_first = max(pads) > 0 or (x.dtype == int8 and taps in range(16, 257))
  let totals = not is_summed_first ? x
    : max(pads) == 0 ? npu.Pool(x, kernel=kernel, strides=strides, size=y.shape[1:3], dtype=int16, quant=q(1, 0))
    : tfl.AveragePool2D(npu.Pool(x, multiplier=128, dtype=int16, quant=q(1, 0)), kernel=kernel, strides=strides, pads=pads)
  npu.EvenSum(totals, kernel=is_summed_first ? [1, 1] : kernel, strides=is_summed_first ? [1, 1] : strides,
              zero=(is_summed_first ? count : 1) * x.zero_point, fraction=[1, count], y_zero_point=y.zero_point,
              dtype=y.dtype, clamp=stored_clamp(clamp, y), quant=y.quant)
tests:
  - given: {x: "int16[1,6,6,9] q(0.1, -32768)"}
    graph: tfl.AveragePool2D(x, kernel=[2, 2], strides=[2, 1], rounding="even")
  - given: &image {x: "int8[1,6,6,9] q(0.1, -7)"}
    graph: tfl.AveragePool2D(x, kernel=[2, 3], strides=[2, 1], rounding="even")
  - given: *image
    graph: tfl.AveragePool2D(x, kernel=[3, 3], pads=[1, 1, 1, 1], clamp=[0, 6], rounding="even")
  - given: {x: "int8[2,6,6,9] q(0.1, -7)"}
    graph: tfl.AveragePool2D(x, kernel=[4, 5], rounding="even")
  - given: {x: "int8[1,66,1,1] q(0.1, -7)"}
    graph: tfl.AveragePool2D(x, kernel=[66, 1], rounding="even")
    refused: at most 64x64
---
rule: npu-even-mean
doc: A mean over neighbouring axes is a sum of one window.
phase: legalize
targets: [ethos-u]
priority: 3
match: y = tfl.Mean(x, axes=axes, keepdims=_, rounding="even")
let:
  parts: reduction_parts(x, axes)
  kernel: reduction_kernel(x, axes, 64)
where:
  - require: npu_rounds_to_even(node)
    because: It must be int8, the gain must be a simple fraction, and the axes have at most 4096 elements.
rewrite: |
  let image = Reshape(x, shape=[1, parts[0] * kernel[0], kernel[1], parts[2]])
  Reshape(npu.EvenSum(image, kernel=kernel, zero=x.zero_point, fraction=npu_mean_fraction(node),
                      y_zero_point=y.zero_point, quant=y.quant), shape=y.shape)
tests:
  - given: &image {x: "int8[1,2,3,64] q(0.5, 9)"}
    graph: tfl.Mean(x, axes=[1, 2], rounding="even", quant=q(0.5, -3))
  - given: *image
    graph: tfl.Mean(x, axes=[1, 2], rounding="even", quant=q(0.3123, -3))
    refused: must be a simple fraction
---
rule: npu-ties-as-they-fall
doc: The NPU's own rounding sends half of the ties the other way, and needs one operation in place of three or four.
phase: legalize
targets: [ethos-u]
priority: 4
match: |
  y = (tfl.Conv2D | tfl.DepthwiseConv2D | tfl.FullyConnected | tfl.TransposeConv | tfl.Add | tfl.Sub | tfl.Mul
       | tfl.AveragePool2D | tfl.Mean | tfl.BatchMatMul)(operands..., rounding="even", **attrs)
rewrite: apply(y.node, operands..., rounding=npu_own_rounding(node), **attrs)
tolerance: 1
tests:
  - given: {a: "int8[8,32] q(0.25, 1)", b: "int8[32] q(0.5, -2)"}
    graph: tfl.Add(a, b, rounding="even", quant=q(1, 7))
    becomes: Reshape(npu.Elementwise(_, _, mode="add"))
---
functions: |
  fn npu_own_rounding(node: node) {
    node.op == "tfl.AveragePool2D" ? "away" : node.op in ["tfl.Add", "tfl.Sub"] ? "twice" : "once"
  }

  fn npu_layer_gains(node: node) {
    channel_scales(node.inputs[0], node.inputs[1], node.outputs[0], node.op == "tfl.DepthwiseConv2D" ? 3 : 0)
  }

  # Whole factors for the two operands, and the [numerator, denominator] that then scales their sum or product.
  record NpuEvenTerms(first: int, second: int, fraction: ints)

  # Or none, if there are no such integers.
  fn npu_even_terms(node: node) {
    let a, b = node.inputs
    node.op == "tfl.Mul" ? npu_product_terms(a, b, node.outputs[0]) : npu_sum_terms(a, b, node.outputs[0])
  }

  fn npu_product_terms(a: tensor, b: tensor, y: tensor) {
    let gain = float64(a.scale) * b.scale / y.scale
    has_ties(gain, scale_slack()) and farthest_steps(a) * farthest_steps(b) <= int16.max
      ? NpuEvenTerms(first=1, second=1, fraction=tie_fraction(gain))
      : none
  }

  fn npu_sum_terms(a: tensor, b: tensor, y: tensor) {
    let first, second, divisor = int(even_sum_factors(a, b, y))
    let bits = first | second | divisor
    # The largest power of two that divides all three.
    let twos = bits & -bits
    let terms = NpuEvenTerms(first / twos, second / twos, fraction=[1, divisor / twos])
    divisor > 0 and terms.first * farthest_steps(a) + terms.second * farthest_steps(b) <= int16.max ? terms : none
  }

  # Or none, if the mean has no ties.
  fn npu_mean_fraction(node: node) {
    let count = product(node.inputs[0].shape[node.axes])
    let twos = count & -count
    let gain = float64(node.inputs[0].scale) / node.outputs[0].scale / twos
    has_ties(gain, scale_slack()) ? tie_fraction(gain) * [1, count / twos] : none
  }

  # For a rule that only prepares a node for the others.
  fn require_known_rounding(node: node) {
    require node.rounding != "even" or npu_rounds_to_even(node), "The NPU cannot round its ties to even."
  }

  # Whether the rules above have a way.
  fn npu_rounds_to_even(node: node) {
    let type = node.outputs[0].dtype
    node.op == "tfl.AveragePool2D" ? max(node.kernel) <= 64 and (type == int8 or (type == int16 and max(node.pads) == 0))
      : type != int8 or node.op == "tfl.BatchMatMul" ? false
      : node.op == "tfl.Mean" ? product(node.inputs[0].shape[node.axes]) <= 4096 and npu_mean_fraction(node) != none
      : "elementwise" in node.tags ? npu_even_terms(node) != none
      : all([is_power_of_two(gain) and gain < 1 and gain >= ldexp(1.0, -30) for gain in npu_layer_gains(node)])
  }
