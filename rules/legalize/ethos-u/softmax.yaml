format: 1
rule: npu-softmax
doc: TFLite's 8-bit softmax is a table of exponentials and three Newton steps, which the NPU can follow bit for bit.
phase: legalize
targets: [ethos-u]
match: y = tfl.Softmax(x, beta=beta, to=_)
let:
  # The bits to drop early, so that the last shift stays below 32.
  early: "x.shape[-1] < 512 ? 0 : 3"
  classes: x.shape[-1]
  pixels: x.size / classes
  # A few classes would leave most lanes idle, so each then becomes a row, whose channels are 16 pixels.
  has_planes: npu_are_long_planes(classes, pixels, multiplier_shape[0]) and classes > 1 and pixels % 16 == 0
where:
  - require: x.dtype.bits == 8
    because: The input must have 8 bits.
  - require: y.zero_point == y.dtype.min and abs(ldexp(y.scale, y.dtype.bits) - 1) < 0.001
    because: The output must span [0, 1).
rewrite: |
  let rows = has_planes
    ? Reshape(npu.Transpose(Reshape(x, shape=[1, pixels, classes, 1])), shape=[1, classes, pixels / 16, 16])
    : Reshape(x, shape=image_shape(x.shape))
  let peaks = has_planes ? npu.Pool(rows, mode="max", kernel=[classes, 1], size=[1, pixels / 16]) : npu.Peaks(rows)
  let exps = npu.Elementwise(rows, peaks, mode="sub", y_zero_point=127, clamp=[-128, 127], dtype=int32,
                             activation="table", table=tensor<int32>(reverse(values(softmax_exps(x, beta)))))
  let terms = npu.Elementwise(exps, npu_word(12), mode="shr", rounding="natural")
  let totals = has_planes ? npu.SumOfRows(terms) : npu.Pool(terms, mode="reduce_sum")
  # The NPU takes many channels at a time, so the columns of totals become channels.
  let total = has_planes ? totals : Reshape(totals, shape=[1, totals.shape[:3]...])
  let room = npu.Elementwise(total, mode="clz")
  let near_one = npu.Elementwise(total, npu.Elementwise(room, npu_word(1), mode="sub"), mode="shl")
  let slope = npu.Elementwise(near_one, npu_word(q31(-8.0 / 17)), mode="mul", shift=31)
  let guess = npu.Elementwise(slope, npu_word(q31(12.0 / 17)), mode="add")
  let half = npu.NewtonStep(npu.NewtonStep(npu.NewtonStep(guess, near_one), near_one), near_one)
  # The reciprocal can be 1, which saturates in Q0.31.
  let rest = "saturation" in abilities ? half
    : npu.Elementwise(half, npu.Elementwise(npu_word(int32.max), half, mode="sub"), mode="min")
  let shares = npu.Elementwise(exps, Reshape(npu.Elementwise(half, rest, mode="add"), shape=totals.shape), mode="mul", shift=31)
  # Taking off half a step first makes this shift round down, so that only the last one rounds.
  let coarse = early == 0 ? shares
    : npu.Elementwise(npu.Elementwise(shares, npu_word(1 << (early - 1)), mode="sub"), npu_word(early),
                      mode="shr", rounding="natural")
  let bits = Reshape(npu.Elementwise(npu_word(43 - y.dtype.bits - early), room, mode="sub"), shape=totals.shape)
  let result = npu.Elementwise(coarse, bits, mode="shr", rounding="natural", dtype=y.dtype, y_zero_point=y.zero_point,
                               quant=y.quant)
  Reshape(has_planes ? npu.Transpose(Reshape(result, shape=[1, classes, pixels, 1])) : result, shape=y.shape)
tests:
  - given: {x: "int8[3,10] q(0.05, 7)"}
    graph: tfl.Softmax(x, beta=0.7, quant=q(1.0 / 256, -128))
    becomes: Reshape(npu.Elementwise(npu.Elementwise(_, _, mode="mul"), _, mode="shr"))
  - given: {x: "int8[1,600] q(0.0001, 0)"}
    graph: tfl.Softmax(x, quant=q(1.0 / 256, -128))
    becomes: Reshape(npu.Elementwise(npu.Elementwise(_, _, mode="shr"), _, mode="shr"))
  - given: {x: "int8[256,3] q(0.05, 7)"}
    graph: tfl.Softmax(x, quant=q(1.0 / 256, -128))
    becomes: Reshape(npu.Transpose(_))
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
rule: npu-softmax-int16
doc: TFLite's int16 softmax interpolates the exponential and the reciprocal in tables, as the NPU does.
phase: legalize
targets: [ethos-u]
priority: -1
match: y = tfl.Softmax(x, beta=beta)
let:
  gain: float64(x.scale) * beta / (10.0 / 65535)
where:
  - require: x.dtype == int16 and gain > 0 and gain < 1 << 15
    because: The input must be int16, and its scale times beta between 0 and 5.
rewrite: |
  require_steps([x, y], [int16])
  require_output_steps(y, 32768, 0)
  let multiplier, shift = npu_gain(gain)
  let rows = Reshape(x, shape=image_shape(x.shape))
  let distances = npu.Elementwise(rows, npu.Peaks(rows), mode="sub", dtype=int32)
  let exps = npu.Elementwise(npu.Elementwise(distances, npu_word(multiplier), mode="mul", shift=shift), npu_word(32767),
                             mode="add", dtype=int16, activation="table", table=npu_lines("exp", -10.0, 10.0))
  let totals = npu.Pool(exps, mode="reduce_sum", dtype=int32)
  let total = Reshape(totals, shape=[1, totals.shape[:3]...])
  let room = npu.Elementwise(total, mode="clz")
  let near_one = npu.Elementwise(total, npu.Elementwise(room, npu_word(1), mode="sub"), mode="shl")
  let reciprocal = npu.Elementwise(npu.Elementwise(near_one, npu_word(14), mode="shr", rounding="natural"),
                                   npu_word(3 << 15), mode="sub", dtype=int16, activation="table",
                                   table=npu_lines("reciprocal", 0.0, 1.0))
  let shares = npu.Elementwise(exps, Reshape(reciprocal, shape=totals.shape), mode="mul", dtype=int32)
  let bits = Reshape(npu.Elementwise(npu_word(31), room, mode="sub"), shape=totals.shape)
  Reshape(npu.Elementwise(shares, bits, mode="shr", rounding="natural", dtype=int16, clamp=[0, 32767], quant=y.quant),
          shape=y.shape)
tests:
  - given: {x: "int16[3,10] q(0.0001, 0)"}
    graph: tfl.Softmax(x, beta=0.7, quant=q(1.0 / 32768, 0))
    becomes: Reshape(npu.Elementwise(npu.Elementwise(_, _, mode="mul"), _, mode="shr"))
  - given: {x: "int8[1,4] q(0.1, 0)"}
    graph: tfl.Softmax(x, quant=q(1.0 / 256, -128))
    refused: must be int16
---
op: npu.Peaks
doc: The largest of each pixel's channels. Pooling runs over pixels, so the channels are seen as a row of them.
inputs: {x: int}
let:
  pixels: product(x.shape[:-1])
outputs:
  y: {dtype: x.dtype, shape: "[x.shape[:-1]..., 1]"}
expand: |
  let peaks = npu.Pool(Reshape(x, shape=[1, pixels, -1, 1]), mode="max", kernel=[1, x.shape[-1]], size=[pixels, 1])
  Reshape(peaks, shape=[x.shape[:-1]..., 1])
onnx: []
tests:
  - given: {x: "int8[1,1,2,3] = [1, 9, 3, -4, -5, -6]"}
    expect: {y: "int8[1,1,2,1] = [9, -4]"}
---
op: npu.SumOfRows
doc: Adds up the rows of an image, one at a time. No pool takes int32.
inputs: {x: int32}
where:
  - require: x.rank == 4 and x.shape[1] > 0 and x.shape[1] <= 64
    because: The input must be an image of 1 to 64 rows.
outputs:
  y: {dtype: int32, shape: "replace(x.shape, 1, 1)"}
expand: |
  let rows = [npu.Slice(x, starts=[row, 0, 0], size=[1, x.shape[2:]...]) for row < x.shape[1]]
  fold(total = rows[0], row in rows[1:]) { npu.Elementwise(total, row, mode="add") }
onnx: []
tests:
  - given: {x: "int32[1,3,1,2] = [1, 2, 10, 20, 100, -200]"}
    expect: {y: "int32[1,1,1,2] = [111, -178]"}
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
  # A number as an operand of npu.Elementwise.
  fn npu_number(value: int, type: dtype) { reshape(tensor<type>([value]), [1, 1, 1, 1]) }

  fn npu_word(value: int) { npu_number(value, int32) }

  # An `interpolation_table` as bases and slopes.
  fn npu_lines(curve: string, start: float, width: float) {
    let samples = interpolation_table(curve, start, width)
    tensor<int16>(k < 512, part < 2) { saturate<int16>(part == 0 ? samples[k] : samples[k + 1] - samples[k]) }
  }
