# In floats, EXP, LOG, SQRT, GELU and NEG are ONNX's operators of those names. Here they are quantised, as in LiteRT.
format: 1
op: tfl.Curve
doc: Applies a function to each element. A quantised logarithm is the lowest value where it is not defined.
tags: [elementwise, unary]
inputs: {x: float}
attrs:
  curve: {type: string, values: [exp, log, gelu, gelu_by_tanh]}
outputs: {y: like x}
in_place: [x]
compute: y[i...] = curve_at(curve, x[i...])
quantized_compute: |
  require_steps([x, y], [int8, uint8, int16])
  if x.dtype == int16 {
    let table = curve_samples(curve, x, y)
    y[i...] = interpolate(table, x[i...])
  } else {
    let table = tensor<y.dtype>(k < 256) {
      let real = curve_for(y, curve, x.scale * (k + x.dtype.min - x.zero_point))
      saturate<y.dtype>(round(real * (1 / y.scale)) + y.zero_point)
    }
    y[i...] = table[x[i...] - x.dtype.min]
  }
tflite:
  - {op: EXP, attrs: {curve: '"exp"'}}
  - {op: LOG, attrs: {curve: '"log"'}}
  - op: GELU
    options: {approximate: bool}
    attrs: {curve: 'approximate ? "gelu_by_tanh" : "gelu"'}
tests:
  - given: {x: "int8[6] q(0.25, 3) = [3, 4, 6, 9, 13, 20]"}
    attrs: {curve: exp}
    expect: {y: "int8[6] q(0.1, 5) = [15, 18, 26, 50, 127, 127]"}
  - given: {x: "int8[6] q(0.25, 3) = [3, 4, 6, 9, 13, 20]"}
    attrs: {curve: log}
    expect: {y: "int8[6] q(0.1, 5) = [-128, -9, 2, 9, 14, 19]"}
  - given: {x: "int16[6] q(0.25, 0) = [3, 4, 6, 9, 13, 20]"}
    attrs: {curve: gelu}
    expect: {y: "int16[6] q(0.1, 0) = [7, 9, 14, 22, 32, 49]"}
  - given: {x: "float32[3] = [-1, 0, 2]"}
    attrs: {curve: gelu_by_tanh}
    expect: {y: [-0.15880801, 0, 1.9545977]}
---
op: tfl.Sqrt
doc: Takes the square root of each element. A quantised result is rounded down, and a negative quantised input is an error.
tags: [elementwise, unary]
inputs: {x: float}
outputs: {y: like x}
in_place: [x]
compute: y[i...] = sqrt(x[i...])
quantized_compute: |
  require_steps([x, y], [int8, int16])
  for i... < x.shape { require x[i...] >= x.zero_point, "The input must not be negative." }
  if x.dtype == int8 {
    let table = tensor<int8>(k < 256) { sqrt_stored(k - 128, x, y) }
    y[i...] = table[x[i...] + 128]
  } else {
    y[i...] = sqrt_stored(x[i...], x, y)
  }
tflite: {op: SQRT}
tests:
  - given: {x: "int8[6] q(0.25, 3) = [3, 4, 6, 9, 13, 20]"}
    expect: {y: "int8[6] q(0.1, 5) = [5, 10, 13, 17, 20, 25]"}
  - given: {x: "int16[3] q(0.25, 0) = [3, 4, 6]"}
    expect: {y: "int16[3] q(0.1, 0) = [8, 10, 12]"}
  - given: {x: "int8[1] q(0.25, 0) = [-1]"}
    refused: must not be negative
---
op: tfl.Neg
doc: Changes the sign of each element. A quantised tensor has its stored values negated, and the lowest stays as it is.
tags: [elementwise, unary]
inputs: {x: float}
outputs: {y: like x}
in_place: [x]
compute: y[i...] = -x[i...]
quantized_compute: |
  require_steps([x, y], [int8, int16])
  require abs(x.scale / y.scale - 1) < 0.005 and abs(x.zero_point + y.zero_point) <= 1,
    "The scales must be equal and the zero points opposite, since LiteRT does not rescale. Keep it in float when you convert the model."
  y[i...] = wrap<y.dtype>(-x[i...])
tflite: {op: NEG}
tests:
  - given: {x: "int8[3] q(0.25, 3) = [-128, 3, 20]"}
    expect: {y: "int8[3] q(0.25, -3) = [-128, -3, -20]"}
  - given: {x: "int8[1] q(0.25, 3)"}
    refused: zero points opposite
---
op: tfl.ClippedRelu
doc: Keeps each element within `clamp`.
tags: [elementwise, unary]
inputs: {x: float}
attrs: {clamp: floats}
outputs: {y: like x}
in_place: [x]
compute: y[i...] = activate(x[i...], clamp)
quantized_compute: |
  require_steps([x, y], [int8, uint8, int16])
  y[i...] = activate_stored(scale_by(x[i...] - x.zero_point, float64(x.scale) / y.scale), clamp, y)
tflite:
  - {op: RELU_N1_TO_1, attrs: {clamp: "[-1.0, 1.0]"}}
  - {op: RELU_0_TO_1, attrs: {clamp: "[0.0, 1.0]"}}
tests:
  - given: {x: "float32[3] = [-2, 0.5, 2]"}
    attrs: {clamp: [-1, 1]}
    expect: {y: [-1, 0.5, 1]}
  - given: {x: "int8[5] q(0.25, 3) = [0, 3, 4, 6, 9]"}
    attrs: {clamp: [0, 1]}
    expect: {y: "int8[5] q(0.1, 5) = [5, 5, 7, 12, 15]"}
---
functions: |
  fn curve_at(curve: string, v: float) {
    curve == "exp" ? exp(v)
      : curve == "log" ? log(v)
      : curve == "gelu" ? 0.5 * v * (1 + erf(v * sqrt(0.5)))
      : 0.5 * v * (1 + tanh(sqrt(2 / pi) * (v + 0.044715 * v * v * v)))
  }

  # Twice the share of a float32 that a GELU lets through, with LiteRT's roundings on the way.
  fn gelu_gate(curve: string, v: float) {
    curve == "gelu" ? float32(1 + erf(float64(v * float32(sqrt(0.5)))))
      : 1 + float32(tanh(float64(float32(sqrt(2 / pi)) * (v + 0.044715 * v * v * v))))
  }

  # The real value that a table for `y` aims at. Each function is taken in float64, so every machine builds the same table.
  fn curve_for(y: tensor, curve: string, v: float) {
    curve == "log" and v <= 0 ? (y.dtype.min - y.zero_point) * y.scale
      : curve in ["gelu", "gelu_by_tanh"] ? 0.5 * v * gelu_gate(curve, v)
      : float32(curve_at(curve, float64(v)))
  }

  # The 513 entries that `interpolate` reads for an int16 tensor.
  shared fn curve_samples(curve: string, x: tensor, y: tensor) {
    let start = x.scale * -32768
    let end = x.scale * 32767
    let step = (end - start) / 512
    let gain = 65536 / (y.scale * 32767 - y.scale * -32768)
    tensor<int16>(k < 513) {
      let here = k == 512 ? end : start + k * step
      let at = [gain * curve_for(y, curve, v) for v in [here, here + step / 2, start + (k + 1) * step]]
      straightened_entry(at, k == 512)
    }
  }

  fn sqrt_stored(value: int, x: tensor, y: tensor) {
    from_steps(saturate<int32>(sqrt(x.scale * max(value - x.zero_point, 0)) / y.scale), y)
  }
