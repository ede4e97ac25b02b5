format: 1
rule: npu-matrix-product
doc: A U85 can take a convolution's weights from a feature map, which multiplies one pair of matrices.
phase: legalize
targets: [ethos-u85]
match: y = tfl.BatchMatMul(a, b, transpose_a=transpose_a, transpose_b=transpose_b, clamp=clamp, rounding=rounding)
let:
  batch: "[1, y.shape[:-2]...]"
  columns: y.shape[-1]
  depth: "a.shape[transpose_a ? -2 : -1]"
  # If all of them meet the same matrix, the left ones are the rows of one.
  count: "b.size == columns * depth ? 1 : product(batch)"
  rows: y.size / columns / count
  gain: float64(a.scale) * b.scale / y.scale
  largest: depth * farthest_steps(a) * farthest_steps(b)
where:
  - require: count <= 64
    because: There must be at most 64 pairs of matrices.
  - require: 'a.dtype == int16 ? largest * gain < 1 << 30 and gain < 1 << 13 : scales_without_overflow(largest, gain)'
    because: No sum of products may overflow, before or after it is scaled.
rewrite: |
  let fine, shift = npu_gain(gain)
  let bits = a.dtype == int16 ? wide_multiplier_bits(rounding) : 31
  let left = Reshape(transpose_a ? Transpose(a, perm=last_two_swapped(range(a.rank))) : a, shape=[1, -1, rows, depth])
  let right = Reshape(transpose_b ? b : Transpose(b, perm=last_two_swapped(range(b.rank))), shape=[1, -1, columns, depth])
  let lefts, rights = [matrix_numbers(t, batch) for t in [a, b]]
  let parts = [
    npu.MatMul(left.shape[1] == 1 ? left : npu.Slice(left, starts=[lefts[k], 0, 0], size=[1, rows, depth]),
               count == 1 ? right : npu.Slice(right, starts=[rights[k], 0, 0], size=[1, columns, depth]),
               x_zero_point=a.zero_point, x2_zero_point=b.zero_point, y_zero_point=y.zero_point,
               multiplier=bits == 31 ? fine : short_multiplier(fine, bits), shift=shift + bits - 31,
               rounding=bits == 15 ? "natural" : npu_rounding(node), clamp=stored_clamp(clamp, y), quant=y.quant)
    for k < count]
  Reshape(count == 1 ? parts[0] : Concat(parts..., axis=1), shape=y.shape)
tests:
  - given: {a: "int8[2,3,8] q(0.1, 3)", b: "int8[5,8] q(0.03, -20)"}
    graph: tfl.BatchMatMul(a, b, transpose_b=true, quant=q(0.7, 9))
    becomes: Reshape(npu.MatMul(Reshape(a, shape=[1, -1, 6, 8]), Reshape(b)))
  - given: {a: "int16[2,1,4,3] q(0.001, 0)", b: "int16[3,4,2] q(0.002, 0)"}
    graph: tfl.BatchMatMul(a, b, transpose_a=true, quant=q(0.1, 0))
  - given: {a: "int8[65,1,2] q(0.1, 3)"}
    graph: tfl.BatchMatMul(a, a, transpose_b=true, quant=q(0.7, 9))
    refused: at most 64 pairs
  - given: {a: "int8[2,2] q(1, 3)"}
    graph: tfl.BatchMatMul(a, a, quant=q(1e-5, 9))
    refused: may overflow
---
functions: |
  # For each place in a batch, which of the tensor's matrices is broadcast to it.
  fn matrix_numbers(x: tensor, batch: ints) {
    let own = [1, x.shape[:-2]...]
    let numbers = reshape(tensor<int64>(range(product(own))), own)
    values(tensor<int64>(n... < batch) { broadcast_at(numbers, n) })
  }
