# Products of two matrices. u85_products.yaml has the one operation in which a U85 makes them.
format: 1
rule: npu-product-by-columns
doc: |
  A column of the result multiplies each row of one matrix by one line of the other, and adds up the products. Those span
  less than 16 bits, so they are stored whole, and a convolution adds them for two columns at a time.
phase: legalize
targets: [ethos-u]
priority: -1
match: y = tfl.BatchMatMul(a, b, transpose_a=transpose_a, transpose_b=transpose_b, clamp=clamp, rounding=_)
let:
  columns: y.shape[-1]
  depth: "a.shape[transpose_a ? -2 : -1]"
  # If all of them meet the same matrix, the left ones are the rows of one.
  batch: "b.size == columns * depth ? [] : y.shape[:-2]"
  gain: float64(a.scale) * b.scale / y.scale
  # Stores the least product as the least int16.
  offset: |
    int16.min - min([left * right for left in npu_range(a.dtype) - a.zero_point, right in npu_range(b.dtype) - b.zero_point])
where:
  - require: a.dtype.bits == 8
    because: The matrices must have 8 bits, unless one is a constant.
  - require: columns <= 512 and depth < 32768
    because: The result must have at most 512 rows or at most 512 columns, and each sum fewer than 32768 products.
  - require: scales_without_overflow(depth * farthest_steps(a) * farthest_steps(b), gain)
    because: No sum of products may overflow, before or after it is scaled.
rewrite: |
  let left = npu.Matrices(a, transposed=transpose_a, batch=y.shape[:-2], count=product(batch))
  let right = npu.Matrices(b, transposed=not transpose_b, batch=batch, count=product(batch))
  let sums = [{
    let part = [npu.Elementwise(left, npu.Slice(right, starts=[0, n, 0], size=[right.shape[1], 1, depth]), mode="mul",
                                x_zero_point=a.zero_point, x2_zero_point=b.zero_point, y_zero_point=offset, dtype=int16)
                for n in range(2 * k, min(2 * k + 2, columns))]
    let picks = tensor<int8>(m < len(part), _... < [1, 1], c < len(part) * depth) { int(c / depth == m) }
    let _, multipliers, shifts = npu_uniform_records(len(part), npu_gain(gain)...)
    npu.Conv(Concat(part..., axis=3), picks, tensor<int64>(repeat(-offset * depth, len(part))), multipliers, shifts,
             size=left.shape[1:3], dtype=y.dtype, y_zero_point=y.zero_point, rounding=npu_rounding(node),
             clamp=stored_clamp(clamp, y), quant=y.quant)
  } for k < ceil_div(columns, 2)]
  Reshape(Concat(sums..., axis=3), shape=y.shape)
tests:
  - given: {a: "int8[2,3,8] q(0.1, -128)", b: "int8[3,8] q(0.03, 127)"}
    graph: tfl.BatchMatMul(a, b, transpose_b=true, quant=q(2.7, 100))
    becomes: Reshape(npu.Assemble(npu.Conv(npu.Assemble(_, _), _, _, _, _), npu.Conv(npu.Elementwise(_, _), _, _, _, _)))
  - given: {a: "int8[2,1,4,3] q(0.1, 3)", b: "int8[3,4,2] q(0.02, -20)"}
    graph: tfl.BatchMatMul(a, b, transpose_a=true, clamp=[0, inf], quant=q(0.3, 9))
  - given: {a: "int16[2,2] q(0.001, 0)"}
    graph: tfl.BatchMatMul(a, a, quant=q(0.1, 0))
    refused: must have 8 bits
  - given: {a: "int8[1,2] q(0.1, 3)", b: "int8[2,513] q(0.1, 3)"}
    graph: tfl.BatchMatMul(a, b, quant=q(0.7, 9))
    refused: at most 512
  - given: {a: "int8[2,2] q(1, 3)"}
    graph: tfl.BatchMatMul(a, a, quant=q(1e-5, 9))
    refused: may overflow
---
rule: npu-product-with-weights
doc: A product with a constant matrix is a fully connected layer.
phase: legalize
targets: [ethos-u]
priority: 2
match: y = tfl.BatchMatMul(a, const b, transpose_a=transpose_a, transpose_b=transpose_b, clamp=clamp, rounding=_)
let:
  matrix: b.shape[-2:]
  count: b.size / product(matrix)
where:
  - require: b.dtype in weight_dtypes and count <= 64
    because: There must be at most 64 constant matrices, each one of {weight_dtypes}.
rewrite: |
  let pairs = count == 1 ? 1 : product(y.shape[:-2])
  let left = npu.Matrices(a, transposed=transpose_a, batch=y.shape[:-2], count=pairs)
  let matrices = reshape(plain(b), [count, matrix...])
  let weights = [with_quant(tensor<b.dtype>(i... < (transpose_b ? matrix : reverse(matrix))) {
    matrices[n, (transpose_b ? i : reverse(i))...]
  }, b.quant) for n in (count == 1 ? [0] : matrix_numbers(b, y.shape[:-2]))]
  let parts = [tfl.FullyConnected(Slice(left, starts=[k], ends=[k + 1], axes=[1]), weights[k], keep_dims=true, clamp=clamp,
                                  rounding=plain_rounding(node), quant=y.quant) for k < pairs]
  Reshape(Concat(parts..., axis=1), shape=y.shape)
tests:
  - given: {a: "int8[2,3,8] q(0.1, 3)", b: "const int8[8,5] q(0.03, -20)"}
    graph: tfl.BatchMatMul(a, b, quant=q(0.7, 9))
    becomes: Reshape(npu.Conv(Reshape(a), _, _, _, _, w_zero_point=-20))
  - given: {a: "int8[2,1,4,3] q(0.1, 3)", b: "const int8[3,2,4] q(0.02, 0)"}
    graph: tfl.BatchMatMul(a, b, transpose_a=true, transpose_b=true, quant=q(0.3, 9))
  - given: {a: "int16[2,2] q(0.001, 0)", b: "const int16[2,2] q(0.001, 0)"}
    graph: tfl.BatchMatMul(a, b, quant=q(0.1, 0))
    refused: each one of
---
rule: npu-swap-matrices
doc: The transpose of a product is the product of the transposes in the other order, which suits the NPU better here.
phase: legalize
targets: [ethos-u]
priority: 1
match: y = tfl.BatchMatMul(a, b, transpose_a=transpose_a, transpose_b=transpose_b, clamp=clamp, rounding=_)
where:
  - require: |
      not b.is_const and (a.is_const or ("products" not in abilities and y.shape[-1] > 512 and y.shape[-2] <= 512))
    because: Only the left matrix may be a constant, or else the result must have too many columns and few enough rows.
rewrite: |
  Transpose(tfl.BatchMatMul(b, a, transpose_a=not transpose_b, transpose_b=not transpose_a, clamp=clamp,
                            rounding=plain_rounding(node), quant=y.quant),
            perm=last_two_swapped(range(y.rank)))
tests:
  - given: {a: "const int8[3,4] q(0.1, 0)", b: "int8[2,4,5] q(0.03, -20)"}
    graph: tfl.BatchMatMul(a, b, quant=q(0.7, 9))
  - given: {a: "int8[2,2] q(0.1, 3)"}
    graph: tfl.BatchMatMul(a, a, quant=q(0.7, 9))
    refused: Only the left
---
rule: npu-dense-of-two-activations
doc: A fully connected layer whose weights are computed is a product of two matrices.
phase: legalize
targets: [ethos-u]
priority: -1
match: y = tfl.FullyConnected(x, w, optional b, keep_dims=_, clamp=clamp, rounding=_)
where:
  - require: not w.is_const and len(w.scales) == 1 and w.dtype == x.dtype and w.dtype.bits == 8
    because: The weights must be computed, with one scale and the input's 8-bit type.
  - require: b == none or (b.is_const and is_all(b, 0))
    because: A layer whose weights are computed must have no bias.
rewrite: |
  let rows = Reshape(x, shape=[-1, w.shape[1]])
  Reshape(tfl.BatchMatMul(rows, w, transpose_b=true, clamp=clamp, rounding=plain_rounding(node), quant=y.quant), shape=y.shape)
tests:
  - given: &layer {x: "int8[3,2,4] q(0.1, 3)", w: "int8[2,8] q(0.01, -5)"}
    graph: tfl.FullyConnected(x, w, clamp=[0, inf], quant=q(0.3, 9))
  - given: *layer
    graph: tfl.FullyConnected(x, w, tensor<int32>([0, 900]), quant=q(0.3, 9))
    refused: no bias
  - given: {x: "int16[1,4] q(0.1, 0)", w: "int8[2,4] q(0.01, 0)"}
    graph: tfl.FullyConnected(x, w, quant=q(3, 0))
    refused: 8-bit type
---
op: npu.Matrices
doc: The matrices of `x`, transposed or not, and broadcast to a `batch`. Their rows become the pixels of an image with `count` rows.
inputs: {x: int}
attrs:
  # Whether each matrix has its last two axes swapped.
  transposed: bool
  # The axes before a matrix's two.
  batch: ints
  count: int
let:
  matrix: "transposed ? reverse(x.shape[-2:]) : x.shape[-2:]"
  shape: "[1, count, product(batch) * matrix[0] / count, matrix[1]]"
outputs:
  y: {dtype: x.dtype, shape: shape, quant: single_quant(x)}
expand: |
  let turned = transposed ? Transpose(x, perm=last_two_swapped(range(x.rank))) : x
  Reshape(x.size == product(shape) ? turned : Expand(turned, shape=[batch..., matrix...]), shape=shape)
onnx: []
tests:
  - given: {x: "int8[2,2] = [1, 2, 3, 4]"}
    attrs: {transposed: true, batch: [2], count: 1}
    expect: {y: "int8[1,1,4,2] = [1, 3, 2, 4, 1, 3, 2, 4]"}
