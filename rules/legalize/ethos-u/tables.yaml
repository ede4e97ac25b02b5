format: 1
rule: npu-unary-as-table
doc: An integer of 8 or 16 bits has few values, so any function of it is a table of its results.
phase: legalize
targets: [ethos-u]
priority: -2
match: y = @unary(x, **attrs)
where:
  - require: x.dtype != int32 and y.dtype.bits == x.dtype.bits
    because: The input and the output must both have 8 bits, or both 16.
  - require: not x.is_const  # lint: allow untested-guard
    because: The operator must be defined for every value of its input.
rewrite: |
  let values = with_quant(tensor<x.dtype>(k < 1 << x.dtype.bits) { k + x.dtype.min }, x.quant)
  let results = apply(y.node, values, quant=y.quant, **attrs)
  x.dtype == int16 ? npu.Tabulated(x, results) : Lookup(x, results)
tests:
  - given: {x: "int8[4,64] q(0.05, 10)"}
    graph: tfl.HardSwish(x, quant=q(0.03, -100))
    becomes: Reshape(npu.Pool(Reshape(x), activation="table"))
  - given: {x: "uint8[1,2,2,8]"}
    graph: FlipSign(x)
    becomes: npu.Pool(x, activation="none", x_zero_point=0, y_zero_point=-128)
  - given: {x: "int8[4] q(0.5, 0)"}
    graph: tfl.Quantize(x, to=int16, quant=q(0.01, 0))
    refused: must both have 8 bits
---
rule: npu-scalar-operands-as-table
doc: With single constants for its other operands, an operator is a function of its first.
phase: legalize
targets: [ethos-u]
priority: 1
match: y = (BitShift | Clip | tfl.Prelu)(x, optional const first, optional const second, **attrs)
where:
  - require: x.dtype.bits == 8 and all([t == none or t.size == 1 for t in [first, second]])
    because: The input must have 8 bits, and each other operand be one number.
rewrite: |
  let others = [t for t in [first, second]][:len(node.inputs) - 1]
  let results = Reshape(apply(y.node, every_value(x), others..., quant=y.quant, **attrs), shape=[256])
  Lookup(Reshape(x, shape=y.shape), results)
tests:
  - given: {x: "uint8[1,2,2,8]"}
    graph: BitShift(x, 3, direction="LEFT")
    becomes: npu.Pool(x, activation="table")
  - given: {x: "int8[1,2,2,8]"}
    graph: Clip(x, none, 5)
    becomes: npu.Pool(x, activation="none", clamp=[-128, 5])
  - given: {x: "int8[256] q(0.1, 0)", slope: "const int8[256] q(0.01, 0)"}
    graph: tfl.Prelu(x, slope, quant=x.quant)
    refused: be one number
---
rule: npu-rsqrt
doc: A table gives the inverse root.
phase: legalize
targets: [ethos-u]
priority: 1
match: y = tfl.Rsqrt(x)
where:
  - require: x.dtype == int8 and zero_of(x) == int8.min
    because: The input must be int8 with no negative values, for which the NPU cannot report an error.
rewrite: Lookup(x, npu_inverse_roots(x, y))
tests:
  - given: {x: "int8[1,2,4,8] q(0.25, -128)"}
    graph: tfl.Rsqrt(x, quant=q(0.01, -128))
    becomes: npu.Pool(x, activation="table")
  - given: {x: "int8[8] q(0.25, 0) in [0, 127]"}
    graph: tfl.Rsqrt(x, quant=q(0.01, -128))
    refused: no negative values
---
rule: npu-unchecked-rsqrt
doc: For a negative input, which is an error in TFLite, the table gives the largest value.
phase: legalize
targets: [ethos-u]
match: y = tfl.Rsqrt(x)
rewrite: "x.dtype == int16 ? npu.Tabulated(x, npu_inverse_roots(x, y)) : Lookup(x, npu_inverse_roots(x, y))"
# Every other input is exact, but any tolerance makes the rule wait for --allow-inexact.
tolerance: 1
tests:
  - given: {x: "int8[1,2,4,8] q(0.25, 0) in [0, 127]"}
    graph: tfl.Rsqrt(x, quant=q(0.01, -128))
    becomes: npu.Pool(x, activation="table")
---
functions: |
  fn npu_inverse_roots(x: tensor, y: tensor) {
    require_steps([x, y], [int8, int16])
    with_quant(tensor<y.dtype>(k < 1 << x.dtype.bits) { rsqrt_stored(k + x.dtype.min, x, y) }, y.quant)
  }
---
rule: npu-lookup
doc: The NPU applies a table as it copies. One that only clamps needs no table.
phase: legalize
targets: [ethos-u]
match: y = Lookup(x, const table)
let:
  limits: "[min(values(table)), max(values(table))]"
  is_clamp: only_clamps(table)
  # The output's dtype decides which entry is the first.
  offsets: "x.dtype == y.dtype ? [0, 0] : [x.dtype.min, y.dtype.min]"
where:
  - require: y.dtype.bits == 8
    because: The table's entries must have 8 bits.
rewrite: |
  let result = npu.Pool(Reshape(x, shape=any_image(x)), x_zero_point=offsets[0], y_zero_point=offsets[1],
                        dtype=y.dtype, clamp=is_clamp ? limits : npu_range(y.dtype),
                        activation=is_clamp ? "none" : "table", table=is_clamp ? none : plain(table), quant=y.quant)
  Reshape(result, shape=y.shape)
tests:
  - given: {x: "int8[64]", table: "const uint8[256]"}
    graph: Lookup(x, table)
    becomes: Reshape(npu.Pool(_, activation="table"))
  - given: {x: "uint8[64]", table: "const uint8[256] = clamp(range(256), 10, 90)"}
    graph: Lookup(x, table)
    becomes: Reshape(npu.Pool(_, activation="none", clamp=[10, 90]))
  - given: {x: "int8[4]", table: "const int16[256]"}
    graph: Lookup(x, table)
    refused: must have 8 bits
---
rule: npu-wide-lookup
doc: Once it is 256 times as large, each int8 is at the start of one of the 512 lines of an int16 table.
phase: legalize
targets: [ethos-u]
priority: 1
match: y = Lookup(x, const table)
where:
  - require: x.dtype == int8 and y.dtype == int16
    because: It must turn int8 into int16.
rewrite: |
  let wide = npu.Pool(Reshape(x, shape=any_image(x)), multiplier=256, dtype=int16, quant=y.quant)
  let lines = tensor<int16>(k < 512, part < 2) { part == 0 ? table[k / 2] : 0 }
  Reshape(npu.Pool(wide, activation="table", table=lines, quant=y.quant), shape=y.shape)
tests:
  - given: {x: "int8[256] q(0.1, 3)", table: "const int16[256] q(0.01, 0)"}
    graph: Lookup(x, table)
    becomes: Reshape(npu.Pool(_, activation="table", dtype=int16))
  - given: {x: "uint8[4]", table: "const int16[256]"}
    graph: Lookup(x, table)
    refused: int8 into int16
---
op: npu.Tabulated
doc: Replaces each int16 by one of 65536 results. The first is for the lowest stored value.
inputs: {x: int16, results: int16}
where:
  - require: results.shape == [65536]
    because: There must be 65536 results.
outputs:
  y: {dtype: int16, shape: x.shape, quant: results.quant}
compute: &compute y[i...] = results[x[i...] + 32768]
quantized_compute: *compute
onnx: []
tests:
  - given: {x: "int16[2] = [-32768, 5]", results: "const int16[65536] = 32767 - range(65536)"}
    expect: {y: [32767, -6]}
---
rule: npu-interpolated-curve
doc: LiteRT computes an int16 curve from 512 straight lines, just as the NPU does.
phase: legalize
targets: [ethos-u]
match: y = tfl.Curve(x, curve=curve)
let:
  samples: curve_samples(curve, x, y)
  rises: values(samples)[1:] - values(samples)[:-1]
where:
  - require: x.dtype == int16
    because: The input must be int16; an 8-bit one gets a table.
  - require: is_within(rises, int16.min, int16.max)
    because: No line of the table may rise or fall by more than 32767 steps.
rewrite: |
  let lines = tensor<int16>(k < 512, part < 2) { saturate<int16>(part == 0 ? samples[k] : rises[k]) }
  Reshape(npu.Pool(Reshape(x, shape=any_image(x)), activation="table", table=lines, quant=y.quant), shape=y.shape)
tests:
  - given: {x: "int16[64] q(0.0001, 0)"}
    graph: tfl.Curve(x, curve="exp", quant=q(0.0008, 0))
    becomes: Reshape(npu.Pool(_, activation="table"))
  - given: {x: "int16[64] q(1, 0)"}
    graph: tfl.Curve(x, curve="log", quant=q(0.0004, 0))
    refused: more than 32767 steps
  - given: {x: "int8[4] q(0.1, 0)"}
    graph: tfl.Curve(x, curve="gelu")
    refused: gets a table
---
rule: npu-interpolate
doc: The NPU's int16 table is 512 straight lines, which stay close to a smooth function.
phase: legalize
targets: [ethos-u]
match: y = npu.Tabulated(x, const results)
let:
  lines: npu_lines_through(results)
where:
  - require: npu_error_of_lines(lines, results) <= 8
    because: An int16 function must be within 8 steps of the 512 straight lines of a table.
rewrite: |
  let result = npu.Pool(Reshape(x, shape=any_image(x)), activation="table", table=lines, quant=y.quant)
  Reshape(result, shape=y.shape)
tolerance: 8
tests:
  - given: {x: "int16[64]"}
    graph: npu.Tabulated(x, tensor<int16>(k < 65536) { saturate<int16>(30000 * sin(k / 5000.0)) })
    becomes: Reshape(npu.Pool(_, activation="table"))
  - given: {x: "int16[64]"}
    graph: npu.Tabulated(x, tensor<int16>(k < 65536) { k % 100 })
    refused: within 8 steps
---
rule: npu-curve-as-table
doc: The same lines can stand in for the parabolas of a curve.
phase: legalize
targets: [ethos-u]
match: y = CurveLayer(x, const _pieces, const _results, clamp=_)
let:
  results: evaluate(y, x, with_quant(tensor<int16>(k < 65536) { k + int16.min }, x.quant))
  lines: npu_lines_through(plain(results))
where:
  - require: y.dtype == int16 and npu_error_of_lines(lines, plain(results)) <= 8
    because: The result must be int16, and within 8 steps of the 512 straight lines of a table.
rewrite: Reshape(npu.Pool(Reshape(x, shape=any_image(x)), activation="table", table=lines, quant=y.quant), shape=y.shape)
tolerance: 8
tests:
  - given: {x: "int16[64] q(0.001, 0)", results: "const int16[0,256]"}
    graph: CurveLayer(x, tensor<int32>(k < 256, part < 4) { [1024 * (k - 128), 512, 0, -1][part] }, results, quant=q(0.1, 3))
    becomes: Reshape(npu.Pool(_, activation="table"))
  - given: {x: "int16[64] q(0.001, 0)", results: "const int16[1,256]"}
    graph: CurveLayer(x, tensor<int32>(_... < [256, 4]) { 0 }, results, quant=q(0.1, 3))
    refused: within 8 steps
---
functions: |
  # The base and the slope of each line of an int16 table, from the results for all 65536 inputs.
  fn npu_lines_through(results: tensor) {
    reshape(sequence<int16> {
      for k < 512 {
        let base = results[128 * k]
        let rise = k < 511 ? results[128 * k + 128] - base : (results[65535] - base) * 128 / 127
        put base, saturate<int16>(rise)
      }
    }, [512, 2])
  }

  fn npu_error_of_lines(lines: tensor, results: tensor) {
    max<int32>(k < 65536) { abs(npu_look_up(lines, k - 32768, int16) - results[k]) }
  }
