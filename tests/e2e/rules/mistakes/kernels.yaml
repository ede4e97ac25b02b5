# Kernels that are right as they stand. Each `wrong` comment plants a mistake in the rule or in kernels.c.
format: 1
# wrong: size & 15 => size & 7
rule: tail-of-sixteen
doc: Takes sixteen at a time.
phase: specialize
targets: [c]
priority: 20
match: y = Abs(x)
where:
  - require: "x.dtype == float32"
    because: It must have these types.
kernel: {source: kernels.c, call: "abs_by_sixteen(x, y, x.size)"}
tests:
  - given: {x: "float32[2,3]"}
    graph: Abs(x)
---
# wrong: if (i + 1 < size) y[i + 1] => y[i + 1]
rule: write-past-the-end
doc: Takes two at a time.
phase: specialize
targets: [c]
priority: 20
match: y = BitwiseNot(x)
where:
  - require: "x.dtype == uint8"
    because: It must have these types.
kernel: {source: kernels.c, call: "not_by_two(x, y, x.size)"}
tests:
  - given: {x: "uint8[4,8]"}
    graph: BitwiseNot(x)
---
# wrong: i + 1 < size ? x[i + 1] : 0 => x[i + 1]
rule: read-past-the-end
doc: Loads the next element early.
phase: specialize
targets: [c]
priority: 20
match: y = Neg(x)
where:
  - require: "x.dtype == float32"
    because: It must have these types.
kernel: {source: kernels.c, call: "neg_ahead(x, y, x.size)"}
tests:
  - given: {x: "float32[4,8]"}
    graph: Neg(x)
---
# wrong: int32_t total => int16_t total
rule: narrow-sum
doc: Multiplies bytes.
phase: specialize
targets: [c]
priority: 20
match: y = MatMulInteger(a, b)
where:
  - require: "a.dtype == int8 and b.dtype == int8 and a.rank == 2 and b.rank == 2"
    because: It must have these types.
kernel: {source: kernels.c, call: "multiply_bytes(a, b, y, a.shape[0], a.shape[1], b.shape[1])"}
tests:
  - given: {a: "int8[2,2] in [-50, 50]", b: "int8[2,3]"}
    graph: MatMulInteger(a, b)
---
# wrong: const uint32_t at => const uint16_t at
rule: narrow-index
doc: Transposes a matrix.
phase: specialize
targets: [c]
priority: 20
match: y = Transpose(x, perm=[1, 0])
where:
  - require: "x.dtype == int8 and x.quant == y.quant"
    because: It must have these types.
kernel: {source: kernels.c, call: "transpose_bytes(x, y, x.shape[0], x.shape[1])"}
tests:
  - given: {x: "int8[3,5]"}
    graph: Transpose(x, perm=[1, 0])
---
# wrong: in_place: [] => in_place: [a, b]
rule: false-in-place
doc: Subtracts in two passes.
phase: specialize
targets: [c]
priority: 20
match: y = Sub(a, b)
where:
  - require: "a.dtype == float32 and a.shape == b.shape"
    because: It must have these types.
kernel: {source: kernels.c, in_place: [], call: "subtract_in_passes(a, b, y, y.size)"}
tests:
  - given: {a: "float32[8]", b: "float32[8]"}
    graph: Sub(a, b)
---
# wrong: x[i] < 0 ? 0 : x[i] => x[i] > 0 ? x[i] : 0
rule: lost-nan
doc: A loop of our own.
phase: specialize
targets: [c]
priority: 20
match: y = Relu(x)
where:
  - require: "x.dtype == float32"
    because: It must have these types.
kernel: {source: kernels.c, call: "relu_floats(x, y, x.size)"}
tests:
  - given: {x: "float32[8]"}
    graph: Relu(x)
---
# wrong: 4 * x.shape[1] => 64
rule: small-scratch
doc: Keeps the largest of each column in scratch.
phase: specialize
targets: [c]
priority: 20
match: y = ReduceMax(x, axes=[0], **_)
where:
  - require: "x.dtype == int32 and x.rank == 2 and x.size > 0"
    because: It must have these types.
kernel: {source: kernels.c, scratch: "4 * x.shape[1]", call: "column_peaks(x, y, scratch, x.shape[0], x.shape[1])"}
tests:
  - given: {x: "int32[3,4]"}
    graph: ReduceMax(x, axes=[0])
---
# wrong:  and x.shape[1] % 4 == 0 => 
rule: misaligned-rows
doc: Copies the rows a word at a time.
phase: specialize
targets: [c]
priority: 20
match: y = Tile(x, repeats=[2, 1])
where:
  - require: "x.dtype == uint8 and not x.is_const and x.quant == y.quant and x.shape[1] % 4 == 0"
    because: It must have these types.
kernel: {source: kernels.c, call: "repeat_rows(x, y, x.shape[0], x.shape[1])"}
tests:
  - given: {x: "uint8[3,8]"}
    graph: Tile(x, repeats=[2, 1])
---
# wrong: const int32_t pair => const int16_t pair
rule: narrow-pairs
doc: Adds the products two at a time.
phase: specialize
targets: [c]
priority: 20
match: y = micro.Product(x, w, optional b, rows=rows, columns=columns, depth=depth, x_steps=x_steps, w_steps=w_steps, **_)
where:
  - require: "[x.dtype, w.dtype, y.dtype] == [int8, int8, int32] and x_steps[1] == 1 and w_steps[1] == 1"
    because: The lines must be runs of bytes.
kernel: {source: kernels.c, call: "dots(x, w, b, y, first_row, end_row, columns, depth, x_steps[0], w_steps[0])"}
tests:
  - given: {x: "int8[15]", w: "const int8[10]", b: "const int32[2]"}
    graph: micro.Product(x, w, b, rows=3, columns=2, depth=5)
---
# wrong: i < strip; => i < (strip + 3) / 4 * 4 && i < all;
rule: lost-strips
doc: Works on a strip at a time.
phase: specialize
targets: [c]
priority: 20
match: y = Floor(x)
where:
  - require: x.dtype == float32 and y.dtype == float32
    because: It must have these types.
kernel: {source: kernels.c, call: "floor_floats(x, y, strip_size, x.size)"}
tests:
  - given: {x: "float32[4,3]"}
    graph: Floor(x)
