# A truth value is a byte that is 0 or 1, and a U85's comparisons give 0 or -1.
format: 1
rule: npu-compare
doc: A U85 compares integers. Quantised ones get TFLite's fraction bits first, unless their own order is the same.
phase: legalize
targets: [ethos-u85]
match: y = (tfl.Compare | Equal | Less | LessOrEqual | Greater | GreaterOrEqual)(a, b, **_)
let:
  relation: |
    node.relation else ["==", "<", "<=", ">", ">="][index_of(["Equal", "Less", "LessOrEqual", "Greater", "GreaterOrEqual"], y.op)]
  images: broadcast_images(a, b)
  keeps_order: not a.is_quantized or (a.quant == b.quant and a.scale >= 1.0 / 128)
where:
  - require: not (a.is_quantized or b.is_quantized) or (y.op == "tfl.Compare" and min(a.scale, b.scale) > 1e-9)
    because: Quantised operands must be TFLite's, with scales above 1e-9.
rewrite: |
  let left, right = [{
    let t = [a, b][k]
    let image = npu.View(t, to=t.dtype == bool ? int8 : t.dtype, shape=images[k])
    keeps_order ? image : {
      let multiplier, shift = npu_gain(t.scale)
      let fine = npu.Elementwise(image, npu_number(0, t.dtype), mode="add", x_zero_point=t.zero_point, operand_scales=[256, 0, 1], dtype=int32)
      npu.Elementwise(fine, npu_word(multiplier), mode="mul", shift=shift)
    }
  } for k < 2]
  let mode = relation == "==" ? "equal" : relation == "!=" ? "not_equal" : relation in ["<", ">"] ? "greater" : "at_least"
  let mask = npu.Logic((relation in ["<", "<="] ? [right, left] : [left, right])..., mode=mode, dtype=int8)
  npu.View(npu.Logic(mask, npu_number(1, int8), mode="and"), to=bool, shape=y.shape)
tests:
  - given: {a: "int8[40,16] q(0.002, 3)", b: "int8[16] q(0.0013, -20)"}
    graph: tfl.Compare(a, b, relation="<=")
  - given: {a: "int8[3,8] q(0.1, 3) in [0, 2]", b: "int8[3,8] q(0.1, 3) in [0, 2]"}
    graph: tfl.Compare(a, b, relation="!=")
    becomes: npu.View(npu.Logic(npu.Logic(npu.View(a), npu.View(b), mode="not_equal"), _))
  - given: &words {a: "int32[3,8] in [0, 2]", b: "int32[8] in [0, 2]"}
    graph: Less(a, b)
  - given: *words
    graph: GreaterOrEqual(a, b)
  - given: {a: "bool[9]", b: "bool[9]"}
    graph: Equal(a, b)
  - given: {a: "int64[2]", b: "int64[2]"}
    graph: Greater(a, b)
    refused: must each be one of
  - given: {a: "int8[2] q(0.1, 3)", b: "int8[2] q(0.2, 3)"}
    graph: LessOrEqual(a, b)
    refused: must be TFLite's
---
rule: npu-bitwise
doc: Logic on truth values is the same as on their bits.
phase: legalize
targets: [ethos-u85]
match: y = (And | Or | Xor | BitwiseAnd | BitwiseOr | BitwiseXor)(a, b)
let:
  images: broadcast_images(a, b)
  bits: "a.dtype == bool ? int8 : a.dtype"
where:
  - require: not any([t.is_quantized for t in [a, b, y]])
    because: The tensors must not be quantised.
rewrite: |
  let mode = y.op in ["And", "BitwiseAnd"] ? "and" : y.op in ["Or", "BitwiseOr"] ? "or" : "xor"
  npu.View(npu.Logic(npu.View(a, to=bits, shape=images[0]), npu.View(b, to=bits, shape=images[1]), mode=mode),
           to=y.dtype, shape=y.shape)
tests:
  - given: &truths {a: "bool[4,9]", b: "bool[9]"}
    graph: And(a, b)
  - given: *truths
    graph: Or(a, b)
  - given: {a: "int32[9]", b: "int32[9]"}
    graph: BitwiseXor(a, b)
  - given: {a: "int8[9] q(0.5, 0)"}
    graph: BitwiseOr(a, a)
    refused: not be quantised
---
rule: npu-not
doc: Of a truth value, only the lowest bit changes.
phase: legalize
targets: [ethos-u85]
match: y = Not(x)
rewrite: npu.View(npu.Logic(npu_number(1, int8), npu.View(x, to=int8, shape=any_image(x)), mode="and_not"), to=bool, shape=y.shape)
tests:
  - given: {x: "bool[2,9]"}
    graph: Not(x)
---
rule: npu-select
doc: The negative of a truth value is a mask, which keeps the bits of one choice and clears those of the other.
phase: legalize
targets: [ethos-u85]
match: y = (Where | tfl.Select)(condition, a, b)
let:
  bits: int_type(8 * y.dtype.bytes, true)
  # Select lines its condition up with the first axes.
  shapes: |
    [y.op == "Where" ? condition.shape : [condition.shape..., repeat(1, y.rank - condition.rank)...], a.shape, b.shape]
  choices: "[cuts for cuts in broadcast_cuts(y, y) if all([keeps_broadcast(with_rank(shape, y.rank), y.shape, cuts) for shape in shapes])]"
  images: "[image_between(with_rank(shape, y.rank), choices[0]) for shape in shapes]"
where:
  - require: len(choices) > 0
    because: The inputs must broadcast as three axes would.
rewrite: |
  let mask = npu.Elementwise(npu_number(0, int8), npu.View(condition, to=int8, shape=images[0]), mode="sub", dtype=bits)
  let rest = npu.Logic(npu.View(b, to=bits, shape=images[2]), mask, mode="and_not")
  let taken = npu.Logic(npu.View(a, to=bits, shape=images[1]), mask, mode="and")
  npu.View(npu.Logic(taken, rest, mode="or"), to=y.dtype, shape=y.shape)
tests:
  - given: {condition: "bool[2,1,5]", a: "uint8[2,3,5] q(0.5, 9)", b: "const uint8[] q(0.5, 9)"}
    graph: Where(condition, a, b, quant=a.quant)
  - given: {condition: "bool[4]", a: "int32[4,4]", b: "int32[4,4]"}
    graph: tfl.Select(condition, a, b)
  - given: {condition: "bool[2]", a: "int8[2] q(0.5, 9)", b: "int8[2] q(0.25, 9)"}
    graph: Where(condition, a, b, quant=a.quant)
    refused: must stay as it is
  - given: {condition: "bool[2,1,2,1]", a: "int8[2,2,2,2]"}
    graph: Where(condition, a, a)
    refused: as three axes
---
rule: npu-cast
doc: The NPU saturates a result, so a cast that may not fit first keeps the low bits, and then extends their sign.
phase: legalize
targets: [ethos-u85]
priority: 1
match: y = Cast(x, to=to)
let:
  source: "x.dtype == bool ? int8 : x.dtype == int64 ? int32 : x.dtype"
  fits: to != bool and (x.dtype == bool or (source.min >= to.min and source.max <= to.max))
where:
  - require: not x.is_quantized and not y.is_quantized and (x.dtype != int64 or to not in [bool, int64])
    because: The tensors must be plain integers, and only the low half of an int64 be needed.
rewrite: |
  let image = x.dtype != int64 ? npu.View(x, to=source, shape=any_image(x))
    : npu.Slice(npu.View(x, to=int32, shape=[1, 1, x.size, 2]), starts=[0, 0, 0], size=[1, x.size, 1])
  let wide = fits and to != int64 ? to : int32
  let copy = source == int32 and wide == int32 and x.dtype != to ? image : npu.Elementwise(image, npu_number(0, source), mode="add", dtype=wide)
  let result = to == bool ? npu.Logic(npu.Logic(image, npu_number(0, source), mode="not_equal", dtype=int8), npu_number(1, int8), mode="and")
    : to == int64 ? Concat([Reshape(half, shape=[1, -1, copy.shape[3], 1]) for half in [copy, npu.Logic(npu_word(0), copy, mode="greater")]]..., axis=3)
    : fits ? copy
    : to == uint8 ? npu.Logic(copy, npu_word(255), mode="and", dtype=to)
    : npu.Elementwise(npu.Logic(npu.Logic(copy, npu_word(2 * to.max + 1), mode="and"), npu_word(-to.min), mode="xor"),
                      npu_word(-to.min), mode="sub", dtype=to)
  npu.View(result, to=to, shape=y.shape)
tests:
  - given: {x: "bool[9]"}
    graph: Cast(x, to=int32)
    becomes: npu.View(npu.Elementwise(npu.View(x), _))
  - given: &wide {x: "int64[3,9] in [-99999, 99999]"}
    graph: Cast(x, to=int16)
  - given: {x: "int8[2,9]"}
    graph: Cast(x, to=int64)
  - given: {x: "int16[40]"}
    graph: Cast(x, to=uint8)
  - given: {x: "int32[9] in [-1, 1]"}
    graph: Cast(x, to=bool)
  - given: *wide
    graph: Cast(x, to=bool)
    refused: only the low half
---
rule: npu-divide
doc: A U85 divides int32 as a processor does, unless the divisor is 0 or the quotient overflows.
phase: legalize
targets: [ethos-u85]
match: y = (Div | tfl.Div)(a, b)
let:
  images: broadcast_images(a, b)
where:
  - require: y.dtype == int32 and not any([t.is_quantized for t in [a, b, y]])
    because: The tensors must be plain int32.
  - require: npu_is_safe_divisor(b)
    because: The divisor must be known not to be 0 or -1.
rewrite: Reshape(npu.Logic(Reshape(a, shape=images[0]), Reshape(b, shape=images[1]), mode="divide"), shape=y.shape)
tests:
  - given: {a: "int32[4,3]", b: "const int32[3] = [7, -2, 1]"}
    graph: tfl.Div(a, b)
    becomes: Reshape(npu.Logic(_, _, mode="divide"))
  - given: {a: "int32[3]", b: "int32[3] in [1, 9]"}
    graph: Div(a, b)
    refused: not to be 0
  - given: {a: "int16[3]", b: "const int16[] = 3"}
    graph: Div(a, b)
    refused: plain int32
---
functions: |
  fn npu_is_safe_divisor(x: tensor) {
    let low, high = bounds(x)
    min<bool>(i... < broadcast_shape(low.shape, high.shape)) { broadcast_at(low, i) > 0 or broadcast_at(high, i) < -1 }
  }
