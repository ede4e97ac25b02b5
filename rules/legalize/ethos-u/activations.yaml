# Activations that the NPU computes. tables.yaml has all the others.
format: 1
rule: npu-rescale
doc: A copy can change the scale and the zero point, and clamp.
phase: legalize
targets: [ethos-u]
match: y = (tfl.Quantize | tfl.Relu | tfl.Relu6 | tfl.ClippedRelu)(x, to=_, clamp=clamp)
let:
  gain: 'y.op == "tfl.Relu6" and have_same_steps(x, y) ? 1.0 : float64(x.scale) / y.scale'
  limits: |
    stored_clamp(clamp else [y.op == "tfl.Quantize" ? -inf : 0.0, y.op == "tfl.Relu6" ? 6.0 : inf], y)
where:
  - require: are_quantized_maps([x, y])
    because: The tensors must be quantised, with 8 or 16 bits.
  - require: scales_without_overflow(farthest_steps(x), gain)
    because: The output's scale is so small that a scaled value could overflow.
rewrite: |
  let multiplier, shift = gain == 1 ? [1, 0] : npu_gain(gain)
  let zeros = gain == 1 and x.zero_point == y.zero_point ? [0, 0] : [x.zero_point, y.zero_point]
  let result = npu.Pool(Reshape(x, shape=any_image(x)), x_zero_point=zeros[0], y_zero_point=zeros[1],
                        multiplier=multiplier, shift=shift, dtype=y.dtype, clamp=limits, quant=y.quant)
  Reshape(result, shape=y.shape)
tests:
  - given: {x: "int8[4,16] q(0.5, 10)"}
    graph: tfl.Relu(x, quant=q(0.3, -100))
    becomes: Reshape(npu.Pool(_, clamp=[-100, 127]))
  - given: {x: "int16[16] q(0.001, 0)"}
    graph: tfl.Relu6(x)
    becomes: Reshape(npu.Pool(_, multiplier=1, clamp=[0, 6000]))
  - given: {x: "int8[256] q(0.1, 3)"}
    graph: tfl.Relu6(x, quant=q(0.03, -128))
  - given: {x: "int16[64] q(0.001, 0)"}
    graph: tfl.ClippedRelu(x, clamp=[-1, 1], quant=q(0.0004, 0))
    becomes: Reshape(npu.Pool(_, clamp=[-2500, 2500]))
  - given: {x: "int16[64] q(0.001, 0)"}
    graph: tfl.Quantize(x, to=int8, quant=q(0.3, 7))
  - given: {x: "int8[4] q(0.5, 0)"}
    graph: tfl.Quantize(x, to=int32, quant=q(0.3, 7))
    refused: with 8 or 16 bits
  - given: {x: "int16[4] q(1, 0)"}
    graph: tfl.Relu(x, quant=q(1e-6, 0))
    refused: could overflow
---
rule: npu-change-width
doc: A copy can have another type, and multiply by a power of two.
phase: legalize
targets: [ethos-u]
match: y = ChangeWidth(x, to=to)
rewrite: |
  let result = npu.Pool(Reshape(x, shape=any_image(x)), x_zero_point=x.zero_point, y_zero_point=y.zero_point,
                        multiplier=int(x.scale / y.scale), dtype=to, quant=y.quant)
  Reshape(result, shape=y.shape)
tests:
  - given: {x: "int8[4,16] q(0.5, 10)"}
    graph: ChangeWidth(x, to=int16, quant=q(0.5 / 128, 0))
    becomes: Reshape(npu.Pool(_, multiplier=128, dtype=int16))
  - given: {x: "int16[4,16] q(0.5, 0) in [-200, 200]"}
    graph: ChangeWidth(x, to=int8, quant=q(0.5, -9))
---
rule: npu-abs
doc: The NPU scales a magnitude as TFLite does.
phase: legalize
targets: [ethos-u]
match: y = tfl.Abs(x)
let:
  gain: float64(x.scale) / y.scale
where:
  - require: are_quantized_maps([x, y]) and scales_without_overflow(farthest_steps(x), gain)
    because: The tensors must be quantised, with scales at which no value overflows.
rewrite: |
  let multiplier, shift = npu_gain(gain)
  let result = npu.Elementwise(Reshape(x, shape=any_image(x)), mode="abs", x_zero_point=x.zero_point,
                               multiplier=multiplier, shift=shift, y_zero_point=y.zero_point, quant=y.quant)
  Reshape(result, shape=y.shape)
tests:
  - given: {x: "int8[4,16] q(0.5, 10)"}
    graph: tfl.Abs(x, quant=q(0.3, -128))
    becomes: Reshape(npu.Elementwise(_, mode="abs"))
  - given: {x: "int16[4] q(1, 0)"}
    graph: tfl.Abs(x, quant=q(1e-6, 0))
    refused: no value overflows
---
rule: npu-negate
doc: The NPU would saturate the negative of the lowest int16, where LiteRT wraps it. So for that value, 65536 is taken away.
phase: legalize
targets: [ethos-u]
match: y = tfl.Neg(x)
where:
  - require: x.dtype == int16
    because: The input must be int16; an 8-bit one gets a table.
rewrite: |
  let image = Reshape(x, shape=any_image(x))
  let quarter = npu.Elementwise(image, npu_number(int16.max, int16), mode="add", operand_scales=[16384, 0, 16384], clamp=[-16384, 0])
  Reshape(npu.Elementwise(quarter, image, mode="sub", operand_scales=[4, 0, 1], quant=y.quant), shape=y.shape)
tests:
  - given: {x: "int16[64] q(0.001, 0)"}
    graph: tfl.Neg(x)
    becomes: Reshape(npu.Elementwise(_, _, mode="sub"))
  - given: {x: "int8[4] q(0.1, 0)"}
    graph: tfl.Neg(x)
    refused: gets a table
---
rule: npu-widen-integers
doc: Adding zero keeps a value, and can store it in a wider type.
phase: legalize
targets: [ethos-u]
match: y = Cast(x, to=to)
where:
  - require: to.bits > x.dtype.bits and not x.is_quantized and not y.is_quantized
    because: It must turn plain integers into wider ones.
rewrite: Reshape(npu.Elementwise(Reshape(x, shape=any_image(x)), npu_number(0, x.dtype), mode="add", dtype=to), shape=y.shape)
tests:
  - given: {x: "uint8[3,4]"}
    graph: Cast(x, to=int32)
    becomes: Reshape(npu.Elementwise(_, _, dtype=int32))
  - given: {x: "int32[4]"}
    graph: Cast(x, to=int8)
    refused: into wider ones
---
rule: npu-leaky-relu
doc: The NPU can scale only the negative values. With any other gains, a LeakyRelu is a Prelu.
phase: legalize
targets: [ethos-u]
match: y = tfl.LeakyRelu(x, alpha=alpha)
where:
  - require: x.dtype == int16 and x.is_quantized
    because: The input must be quantised int16; an 8-bit one gets a table.
rewrite: |
  let multiplier, shift = npu_gain(float64(x.scale) * abs(alpha) / y.scale)
  let sign = with_quant(tensor<int8>([alpha < 0 ? -1 : int(alpha > 0)]), q(alpha == 0 ? 1.0 : abs(alpha), 0))
  let image = Reshape(x, shape=any_image(x))
  let result = x.quant == y.quant and alpha >= 0 and alpha < 1
    ? npu.Elementwise(image, mode="leaky_relu", multiplier=multiplier, shift=shift, quant=y.quant)
    : tfl.Prelu(image, sign, quant=y.quant)
  Reshape(result, shape=y.shape)
tests:
  - given: {x: "int16[64] q(0.001, 0)"}
    graph: tfl.LeakyRelu(x, alpha=0.1)
    becomes: Reshape(npu.Elementwise(_, mode="leaky_relu"))
  - given: {x: "int16[64] q(0.001, 0)"}
    graph: tfl.LeakyRelu(x, alpha=-0.3, quant=q(0.0007, 0))
    becomes: Reshape(npu.Elementwise(_, _, mode="add"))
  - given: {x: "int8[4] q(0.1, 3)"}
    graph: tfl.LeakyRelu(x, alpha=0.1)
    refused: gets a table
---
rule: npu-prelu
doc: The positive and the negative part are scaled apart. One of them is always zero, so their sum is exact.
phase: legalize
targets: [ethos-u]
match: y = tfl.Prelu(x, slope)
let:
  gain: float64(x.scale) / y.scale
  slope_gain: float64(x.scale) * slope.scale / y.scale
  images: broadcast_images(x, slope)
where:
  - require: slope.is_const or slope.dtype == x.dtype
    because: The slope of an int16 input must be a constant.
  - require: |
      are_quantized_maps([x, slope, y]) and scales_without_overflow(farthest_steps(x), gain)
        and scales_without_overflow(farthest_steps(x) * farthest_steps(slope), slope_gain)
    because: The tensors must be quantised, with scales at which no value overflows.
rewrite: |
  let image = Reshape(x, shape=images[0])
  let slopes = slope.is_const ? reshape(tensor<x.dtype>(values(slope)), images[1]) : Reshape(slope, shape=images[1])
  let zero = y.zero_point
  let above = npu.Pool(image, x_zero_point=x.zero_point, y_zero_point=zero, multiplier=npu_gain(gain)[0],
                       shift=npu_gain(gain)[1], clamp=[zero, y.dtype.max])
  let below = npu.Elementwise(npu.Pool(image, clamp=[x.dtype.min, x.zero_point]), slopes, mode="mul",
                              x_zero_point=x.zero_point, x2_zero_point=slope.zero_point, y_zero_point=zero,
                              multiplier=npu_gain(slope_gain)[0], shift=npu_gain(slope_gain)[1])
  Reshape(npu.Elementwise(above, below, mode="add", x_zero_point=zero, x2_zero_point=zero, y_zero_point=zero,
                          quant=y.quant), shape=y.shape)
tests:
  - given: {x: "int8[1,3,4,4] q(0.1, 9)", slope: "const int8[1,1,4] q(0.01, -3)"}
    graph: tfl.Prelu(x, slope, quant=q(0.08, -20))
    becomes: Reshape(npu.Elementwise(npu.Pool(_), npu.Elementwise(_, _, mode="mul"), mode="add"))
  - given: {x: "int16[4] q(0.1, 0)", slope: "int8[4] q(0.01, 0)"}
    graph: tfl.Prelu(x, slope, quant=x.quant)
    refused: must be a constant
  - given: {x: "int8[4] q(1, 0)", slope: "int8[4] q(1, 0)"}
    graph: tfl.Prelu(x, slope, quant=q(1e-6, 0))
    refused: no value overflows
---
rule: npu-squash
doc: The NPU's own tanh and sigmoid are those of TFLite's int16 kernels.
phase: legalize
targets: [ethos-u]
match: y = (tfl.Tanh | tfl.Logistic)(x)
where:
  - require: x.dtype == int16 and x.is_quantized
    because: The input must be quantised int16; an 8-bit one gets a table.
rewrite: |
  require_steps([x, y], [int16])
  require_output_steps(y, 32768, 0)
  let multiplier, shift = table_gain(x, y.op == "tfl.Tanh" ? [11, 12] : [12])
  let result = npu.Pool(Reshape(x, shape=any_image(x)), multiplier=multiplier, shift=shift,
                        activation=y.op == "tfl.Tanh" ? "tanh" : "sigmoid", quant=y.quant)
  Reshape(result, shape=y.shape)
tests:
  - given: {x: "int16[64] q(0.0003, 0)"}
    graph: tfl.Tanh(x, quant=q(1.0 / 32768, 0))
    becomes: Reshape(npu.Pool(_, activation="tanh"))
  - given: {x: "int16[64] q(1.0 / 4096, 0)"}
    graph: tfl.Logistic(x, quant=q(1.0 / 32768, 0))
    becomes: Reshape(npu.Pool(_, activation="sigmoid", multiplier=3, shift=0))
  - given: {x: "int8[4] q(0.1, 0)"}
    graph: tfl.Tanh(x, quant=q(1.0 / 128, 0))
    refused: gets a table
