# Rewrites that are right as they stand. Each `wrong` comment plants a mistake that only some shapes or attributes show.
format: 1
# wrong: all([s == 1 for s in steps]) => true
rule: drop-whole-slice
doc: A slice that keeps the shape keeps everything.
phase: simplify
priority: 100
match: y = Slice(x, steps=steps, **_)
where:
  - require: "y.shape == x.shape and y.quant == x.quant and all([s == 1 for s in steps])"
    because: It must keep everything.
rewrite: x
tests:
  - given: {x: "float32[3,5]"}
    graph: Slice(x, starts=[0], ends=[5], axes=[1])
---
# wrong: x.size / y.size <= 257 => x.size / y.size <= 258
rule: sum-bytes-in-16-bits
doc: A short sum of unsigned bytes fits 16 bits.
phase: simplify
priority: 100
match: y = ReduceSum(Cast(x, to=uint32), **attrs)
where:
  - require: x.dtype == uint8 and x.size > 0 and x.size / y.size <= 257
    because: The sum must be short.
rewrite: Cast(ReduceSum(Cast(x, to=uint16), **attrs), to=uint32)
tests:
  - given: {x: "uint8[2,3,4]"}
    graph: ReduceSum(Cast(x, to=uint32), axes=[1, 2])
---
# wrong: a.shape[-1] <= 1024 => true
rule: multiply-bytes-as-floats
doc: Floats hold the products of bytes exactly.
phase: simplify
priority: 100
match: MatMul(Cast(a, to=int32), Cast(b, to=int32))
where:
  - require: "a.dtype == int8 and b.dtype == int8 and not a.is_quantized and not b.is_quantized and a.shape[-1] <= 1024"
    because: It must multiply bytes.
rewrite: Cast(MatMul(Cast(a, to=float32), Cast(b, to=float32)), to=int32)
tests:
  - given: {a: "int8[2,8]", b: "int8[8,3]"}
    graph: MatMul(Cast(a, to=int32), Cast(b, to=int32))
---
# wrong: c.size == 1 and c.rank <= x.rank => c.size == 1
rule: scale-after-transpose
doc: One factor does not care about the order of the axes.
phase: simplify
priority: 100
match: y = Mul(Transpose(x, perm=perm), const c)
where:
  - require: x.dtype == float32 and y.dtype == float32 and c.size == 1 and c.rank <= x.rank
    because: There must be one factor.
rewrite: Transpose(Mul(x, values(c)[0]), perm=perm)
tests:
  - given: {x: "float32[2,3]", c: "const float32[1]"}
    graph: Mul(Transpose(x, perm=[1, 0]), c)
---
# wrong: (w.shape[2] - 1) * dilations[0] + 1 => w.shape[2]
rule: conv-of-one-window
doc: A kernel that spans the input has one position, so its stride does not matter.
phase: simplify
priority: 100
match: y = Conv(x, w, strides=strides, dilations=dilations)
where:
  - require: "x.dtype == float32 and x.rank == 3 and strides != [1]"
    because: It must be a strided convolution along one axis.
  - require: "y.shape[2] == 1"
    because: There must be one window.
rewrite: |
  let span = (w.shape[2] - 1) * dilations[0] + 1
  Conv(Slice(x, starts=[0], ends=[span], axes=[2]), w, dilations=span == w.shape[2] ? [1] : dilations)
tests:
  - given: {x: "float32[1,2,4]", w: "const float32[3,2,3]"}
    graph: Conv(x, w, strides=[2])
---
# wrong: i[0] / (w.shape[0] / group) * w.shape[1] + i[1] => (group == x.shape[1] ? i[0] / (w.shape[0] / group) : i[1])
rule: scale-input-channels
doc: A factor for each input channel can go into the weights.
phase: simplify
priority: 100
match: y = Conv(Mul(x, const c), const w, group=group, **attrs)
where:
  - require: "x.dtype == float32 and y.dtype == float32 and x.rank == 4 and c.shape == [x.shape[1], 1, 1]"
    because: There must be a factor for each channel.
rewrite: |
  Conv(x, tensor<float32>(i... < w.shape) { w[i...] * c[i[0] / (w.shape[0] / group) * w.shape[1] + i[1], 0, 0] }, group=group, **attrs)
tolerance: 1e-5
tests:
  - given: {x: "float32[1,4,3,3]", c: "const float32[4,1,1]", w: "const float32[2,4,2,2]"}
    graph: Conv(Mul(x, c), w)
  - given: {x: "float32[1,3,3,3]", c: "const float32[3,1,1]", w: "const float32[3,1,2,2]"}
    graph: Conv(Mul(x, c), w, group=3)
---
# wrong: index < 0 ? index + x.shape[axis] : index => index
rule: gather-one-as-slice
doc: Gathering one position is a slice.
phase: simplify
priority: 100
match: y = Gather(x, const indices, axis=axis)
let:
  index: values(indices)[0]
where:
  - require: "indices.shape == [1] and not x.is_quantized"
    because: There must be one index.
rewrite: |
  let from = index < 0 ? index + x.shape[axis] : index
  Slice(x, starts=[from], ends=[from + 1], axes=[axis])
tests:
  - given: {x: "float32[6,3]", indices: "const int64[1] = [2]"}
    graph: Gather(x, indices)
---
# wrong: select_last_index=last) => select_last_index=false)
rule: argmax-of-negated
doc: The largest negated element is the least.
phase: simplify
priority: 100
match: ArgMax(Neg(x), axis=axis, keepdims=keep, select_last_index=last, **_)
where:
  - require: x.dtype == float32
    because: It must be float32.
rewrite: ArgMin(x, axis=axis, keepdims=keep, select_last_index=last)
tests:
  - given: {x: "float32[2,5]"}
    graph: ArgMax(Neg(x), axis=1)
