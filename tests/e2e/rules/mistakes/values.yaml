# Rewrites that are right as they stand. Each `wrong` comment plants a mistake that only some values show.
format: 1
# wrong: Floor(Round(x)) => Floor(Add(x, 0.5))
rule: round-ties
doc: Rounding a second time changes nothing.
phase: simplify
priority: 100
match: Ceil(Round(x))
where:
  - require: not x.is_quantized and not node.outputs[0].is_quantized
    because: It must not be quantised.
rewrite: |
  Floor(Round(x))
tests:
  - given: {x: "float32[8] in [-9, 9]"}
    graph: Ceil(Round(x))
---
# wrong: not x.dtype.is_signed => true
rule: halve-by-shifting
doc: Halving an integer is a shift.
phase: simplify
priority: 100
match: Div(x, const d)
where:
  - require: x.dtype.is_int and not x.is_quantized and not d.is_quantized and not x.dtype.is_signed
    because: It must divide integers.
  - require: "d.rank == 0 and values(d) == [2]"
    because: It must halve.
rewrite: BitShift(x, 1, direction="RIGHT")
tests:
  - given: {x: "uint32[8]", d: "const uint32[] = [2]"}
    graph: Div(x, d)
---
# wrong: x.dtype.is_float => true
rule: abs-is-not-negative
doc: An absolute value needs no Relu.
phase: simplify
priority: 100
match: y = Relu(Abs(x))
where:
  - require: x.dtype.is_float and not x.is_quantized and not y.is_quantized
    because: It must not be quantised.
rewrite: Abs(x)
tests:
  - given: {x: "float32[8]"}
    graph: Relu(Abs(x))
---
# wrong: x.dtype.is_int => true
rule: subtract-itself
doc: A number less itself is zero.
phase: simplify
priority: 100
match: y = Sub(x, x)
where:
  - require: x.dtype.is_int and not x.is_quantized and not y.is_quantized
    because: It must not be quantised.
rewrite: tensor<x.dtype>(i... < x.shape) { 0 }
tests:
  - given: {x: "int32[8]"}
    graph: Sub(x, x)
---
# wrong: Mul(x, -1) => Sub(0, x)
rule: negate-below-the-line
doc: The negation can be spelt with another operator.
phase: simplify
priority: 100
match: y = Reciprocal(Neg(x))
where:
  - require: x.dtype == float32
    because: It must be float32.
rewrite: Reciprocal(Mul(x, -1))
tests:
  - given: {x: "float32[8]"}
    graph: Reciprocal(Neg(x))
---
# wrong: Where(Less(x, 0), zero, x) => Where(Greater(x, 0), x, zero)
rule: relu-by-selection
doc: A Relu chooses between its input and zero.
phase: simplify
priority: 100
match: y = Relu(x)
where:
  - require: x.dtype == float32 and y.dtype == float32
    because: It must be float32.
rewrite: |
  let zero = tensor<float32>(i... < x.shape) { 0 }
  Where(Less(x, 0), zero, x)
tests:
  - given: {x: "float32[8]"}
    graph: Relu(x)
---
# wrong: 0 < alpha and alpha <= 1 => 0 < alpha and alpha < 2
rule: leaky-as-max
doc: A leaky Relu is the larger of its two lines.
phase: simplify
priority: 100
match: y = LeakyRelu(x, alpha=alpha)
where:
  - require: x.dtype == float32 and y.dtype == float32
    because: It must be float32.
  - require: 0 < alpha and alpha <= 1
    because: The slope must be gentle.
rewrite: Max(x, Mul(x, alpha))
tests:
  - given: {x: "float32[8]"}
    graph: LeakyRelu(x, alpha=0.1)
---
# wrong: x.dtype.bits <= 24 => x.dtype.bits <= 32
rule: drop-trip-through-floats
doc: A float holds an integer exactly.
phase: simplify
priority: 100
match: y = Cast(Cast(x, to=float32), to=to)
where:
  - require: x.dtype.is_int and not x.is_quantized and to == x.dtype and x.dtype.bits <= 24
    because: The integer must fit.
rewrite: x
tests:
  - given: {x: "int16[8]"}
    graph: Cast(Cast(x, to=float32), to=int16)
---
# wrong: values(c)[0] < x.dtype.max => true
rule: greater-as-at-least
doc: An integer above a bound is at least the next one.
phase: simplify
priority: 100
match: Greater(x, const c)
where:
  - require: x.dtype.is_int and not x.is_quantized and not c.is_quantized and c.rank == 0
    because: It must compare integers with one number.
  - require: "values(c)[0] < x.dtype.max"
    because: There must be a next one.
rewrite: GreaterOrEqual(x, wrap<x.dtype>(values(c)[0] + 1))
tests:
  - given: {x: "int32[8] in [0, 20]", c: "const int32[] = [10]"}
    graph: Greater(x, c)
---
# wrong: Mul(p, 257), 257) => Mul(p, 257), 250)
rule: divide-product-by-255
doc: Dividing a product of bytes by 255 takes a multiplication and a shift.
phase: simplify
priority: 100
match: Div(Mul(Cast(a, to=uint32), Cast(b, to=uint32)), const d)
where:
  - require: "a.dtype == uint8 and b.dtype == uint8 and d.rank == 0 and values(d) == [255]"
    because: It must divide a product of bytes by 255.
rewrite: |
  let p = Mul(Cast(a, to=uint32), Cast(b, to=uint32))
  BitShift(Add(Mul(p, 257), 257), 16, direction="RIGHT")
tests:
  - given: {a: "uint8[3] = [7, 100, 201]", b: "uint8[3] = [9, 31, 77]", d: "const uint32[] = [255]"}
    graph: Div(Mul(Cast(a, to=uint32), Cast(b, to=uint32)), d)
---
# wrong: >= 6 => >= 5.9
rule: relu6-as-relu
doc: The upper bound does nothing if no stored value passes it.
phase: simplify
priority: 100
match: y = tfl.Relu6(x)
where:
  - require: x.is_quantized and x.quant == y.quant and x.quant.axis == none
    because: The quantisation must stay.
  - require: 12 - (x.dtype.max - x.zero_point) * x.scale >= 6
    because: No value may pass 6.
rewrite: tfl.Relu(x)
tests:
  - given: {x: "int8[16] q(0.02, -128)"}
    graph: tfl.Relu6(x, quant=q(0.02, -128))
---
# wrong: x.quant.axis == none => true
rule: dequantize-by-hand
doc: The real value is the stored one less the zero point, times the scale.
phase: simplify
priority: 100
match: y = Mul(Dequantize(const x), v)
where:
  - require: x.is_quantized and v.dtype == float32 and x.quant.axis == none
    because: It must have one scale.
rewrite: Mul(tensor<float32>(i... < x.shape) { float32(x[i...] - x.zero_points[0]) * x.scales[0] }, v)
tolerance: 1e-6
tests:
  - given: {x: "const int8[3,4] q(0.5, 0)", v: "float32[3,4]"}
    graph: Mul(Dequantize(x), v)
---
# wrong: abs(values(c)[0]) <= 255 => abs(values(c)[0]) <= 256
rule: narrow-product
doc: A byte times a small constant fits 16 bits.
phase: simplify
priority: 100
match: Mul(Cast(x, to=int32), const c)
where:
  - require: "x.dtype == int8 and c.rank == 0 and abs(values(c)[0]) <= 255"
    because: The product must fit.
rewrite: Cast(Mul(Cast(x, to=int16), wrap<int16>(values(c)[0])), to=int32)
tests:
  - given: {x: "int8[8]", c: "const int32[] = [3]"}
    graph: Mul(Cast(x, to=int32), c)
