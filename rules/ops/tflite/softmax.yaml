format: 1
op: tfl.Softmax
doc: Turns each row along the last axis into probabilities, exp(beta * x) over their sum.
inputs: {x: float}
attrs:
  beta: {type: float, default: 1}
  to: {type: dtype, default: x.dtype}
let:
  classes: x.shape[-1]
where:
  - require: x.rank > 0
    because: The input must have at least one dimension.
outputs:
  y: {dtype: to, shape: x.shape}
compute: |
  for r... < x.shape[:-1] {
    let peak = max<x.dtype>(c < classes) { x[r..., c] }
    y[r..., c] = exp((x[r..., c] - peak) * beta)
    let total = sum<x.dtype>(c < classes) { y[r..., c] }
    y[r..., c] = y[r..., c] / total
  }
quantized_compute: |
  require x.dtype.bits == 8, "The input must have 8 bits."
  require y.zero_point == y.dtype.min and abs(ldexp(y.scale, y.dtype.bits) - 1) < 0.001,
    "The output must span [0, 1): a scale of 1/{1 << y.dtype.bits} and a zero point of {y.dtype.min}."
  let exps = softmax_exps(x, beta)
  for r... < x.shape[:-1] {
    let peak = max<x.dtype>(c < classes) { x[r..., c] }
    let total = sum<int32>(c < classes) { shift_rounding(exps[max(peak - x[r..., c], 0)], 12) }
    # The Q12.19 total is at least 1. Bring it into [1, 2), and take the reciprocal of that.
    let bits = clamp(bit_length(total), 19, 31)
    let reciprocal = fixed_reciprocal(wrap<int32>((total << (32 - bits)) - (1 << 31)))
    y[r..., c] = {
      let share = high_multiply(reciprocal, exps[max(peak - x[r..., c], 0)])
      saturate<y.dtype>(shift_rounding(share, bits + 11 - y.dtype.bits) + y.zero_point)
    }
  }
tflite:
  op: SOFTMAX
  options: {stated_beta: float32}
  attrs: {beta: stated_beta, to: y.dtype}
tests:
  - given: {x: "float32[2,2] = log([1.0, 3.0, 2.0, 2.0])"}
    expect: {y: [0.25, 0.75, 0.5, 0.5]}
  - given: {x: "float32[2] = log([1.0, 3.0])"}
    attrs: {beta: 2}
    expect: {y: [0.1, 0.9]}
  - given: {x: "int8[1,3] q(log(3.0) / 10, 5) = [20, 30, -128]"}
    expect: {y: "int8[1,3] q(1.0 / 256, -128) = [-64, 64, -128]"}
  - given: {x: "int8[1,3] q(0.1, 0)"}
    refused: quantisation
---
functions: |
  # exp(-beta * scale * d) in Q0.31 for each distance d from a row's largest stored value. Those
  # too far for Q5.26 count as zero.
  fn softmax_exps(x: tensor, beta: float) {
    let real = min(float64(beta) * x.scale * (1 << 26), (1 << 30) - 1.0)
    require real > 1, "The input's scale times beta is too small."
    let multiplier, shift = quantize_multiplier(real)
    let reach = (31 << 26) >> shift
    tensor<int32>(d < 256) { d <= reach ? fixed_exp(high_multiply(-d << shift, multiplier)) : 0 }
  }
