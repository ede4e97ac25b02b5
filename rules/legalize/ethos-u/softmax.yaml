format: 1
rule: npu-softmax
doc: TFLite's 8-bit softmax is a table of exponentials and three Newton steps, which the NPU can follow bit for bit.
phase: legalize
targets: [ethos-u]
match: y = tfl.Softmax(x, beta=beta, to=_)
let:
  image: image_shape(x.shape)
  classes: x.shape[-1]
  # The bits to drop early, so that the last shift stays below 32.
  early: "classes < 512 ? 0 : 3"
where:
  - require: x.dtype.bits == 8
    because: The input must have 8 bits.
  - require: y.zero_point == y.dtype.min and abs(ldexp(y.scale, y.dtype.bits) - 1) < 0.001
    because: The output must span [0, 1).
  - require: classes < 4096
    because: A row must have fewer than 4096 elements, or its total could overflow.
rewrite: |
  let peaks = npu.Pool(Reshape(x, shape=[1, x.size / classes, classes, 1]), mode="max", kernel=[1, classes],
                       size=[x.size / classes, 1])
  let exps = npu.Elementwise(Reshape(x, shape=image), Reshape(peaks, shape=[image[:3]..., 1]), mode="sub",
                             y_zero_point=127, clamp=[-128, 127], dtype=int32, activation="table",
                             table=tensor<int32>(reverse(values(softmax_exps(x, beta)))))
  let total = npu.Pool(npu.Elementwise(exps, npu_word(12), mode="shr", rounding="natural"), mode="reduce_sum")
  let room = npu.Elementwise(total, mode="clz")
  let near_one = npu.Elementwise(total, npu.Elementwise(room, npu_word(1), mode="sub"), mode="shl")
  let slope = npu.Elementwise(near_one, npu_word(q31(-8.0 / 17)), mode="mul", shift=31)
  let guess = npu.Elementwise(slope, npu_word(q31(12.0 / 17)), mode="add")
  let half = npu.NewtonStep(npu.NewtonStep(npu.NewtonStep(guess, near_one), near_one), near_one)
  let shares = npu.Elementwise(exps, npu.Elementwise(half, half, mode="add"), mode="mul", shift=31)
  # Taking off half a step first makes this shift round down, so that only the last one rounds.
  let coarse = early == 0 ? shares
    : npu.Elementwise(npu.Elementwise(shares, npu_word(1 << (early - 1)), mode="sub"), npu_word(early),
                      mode="shr", rounding="natural")
  let bits = npu.Elementwise(npu_word(43 - y.dtype.bits - early), room, mode="sub")
  Reshape(npu.Elementwise(coarse, bits, mode="shr", rounding="natural", dtype=y.dtype, y_zero_point=y.zero_point,
                          quant=y.quant), shape=y.shape)
tests:
  - given: {x: "int8[3,10] q(0.05, 7)"}
    graph: tfl.Softmax(x, beta=0.7, quant=q(1.0 / 256, -128))
    becomes: Reshape(npu.Elementwise(npu.Elementwise(_, _, mode="mul"), _, mode="shr"))
  - given: {x: "int8[1,600] q(0.0001, 0)"}
    graph: tfl.Softmax(x, quant=q(1.0 / 256, -128))
    becomes: Reshape(npu.Elementwise(npu.Elementwise(_, _, mode="shr"), _, mode="shr"))
  - given: {x: "int8[2,2,2,3] q(0.05, 0)"}
    graph: tfl.Softmax(x, to=int16, quant=q(1.0 / 65536, -32768))
  - given: {x: "int16[1,4] q(0.001, 0)"}
    graph: tfl.Softmax(x, quant=q(1.0 / 32768, 0))
    refused: must have 8 bits
  - given: {x: "int8[1,4] q(0.1, 0)"}
    graph: tfl.Softmax(x, quant=q(0.1, 0))
    refused: must span
  - given: {x: "int8[1,4096] q(0.1, 0)"}
    graph: tfl.Softmax(x, quant=q(1.0 / 256, -128))
    refused: fewer than 4096
---
op: npu.NewtonStep
doc: Improves a Q2.29 `estimate` of the reciprocal of a Q0.31 number, in five of the NPU's operations.
inputs: {estimate: int32, x: int32}
outputs: {y: like estimate}
expand: |
  let error = npu.Elementwise(npu_word(1 << 29), npu.Elementwise(estimate, x, mode="mul", shift=31), mode="sub")
  let step = npu.Elementwise(npu.Elementwise(estimate, error, mode="mul", shift=31), npu_word(4), mode="mul")
  npu.Elementwise(estimate, step, mode="add")
onnx: []
tests:
  # From 1.5, the reciprocal of 0.5 becomes 1.875.
  - given: {estimate: "int32[1,1,1,1] = [3 << 28]", x: "int32[1,1,1,1] = [1 << 30]"}
    expect: {y: [15 << 26]}
---
functions: |
  fn npu_word(value: int) { npu_scalar(value, int32) }
