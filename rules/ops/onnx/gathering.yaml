# Negative indices count from the end. One outside its axis stops the run.
format: 1
op: Gather
doc: Picks slices along an axis. In the result, the axes of `indices` take that axis's place.
tags: [movement]
inputs: {x: any, indices: int}
attrs:
  axis: {type: int, default: 0, normalize: "axis_of(axis, x.rank)"}
outputs:
  y:
    dtype: x.dtype
    shape: "[x.shape[:axis]..., indices.shape..., x.shape[axis + 1:]...]"
    quant: single_quant(x)
compute: |
  for outer... < x.shape[:axis], k... < indices.shape {
    let at = from_front(indices[k...], x.shape[axis])
    y[outer..., k..., inner...] = x[outer..., at, inner...]
  }
onnx: {}
tests:
  - given: {x: "float32[5] = [10, 20, 30, 40, 50]", indices: "int64[3] = [-1, 0, -4]"}
    expect: {y: [50, 10, 20]}
  - given: {x: "float32[2,3] = range(6)", indices: "int32[] = 1"}
    attrs: {axis: 1}
    expect: {y: "float32[2] = [1, 4]"}
  - given: {x: "float32[3]", indices: "int64[1] = [3]"}
    refused: outside `x`
---
op: GatherElements
doc: Picks one element for each index, which says where it is along an axis.
tags: [movement]
inputs: {x: any, indices: int}
attrs:
  axis: {type: int, default: 0, normalize: "axis_of(axis, x.rank)"}
where:
  - require: indices.rank == x.rank
    because: The indices must have {x.rank} dimensions, as the input has.
outputs:
  y: {dtype: x.dtype, shape: indices.shape, quant: single_quant(x)}
compute: y[i...] = x[element_index(x, indices, axis, i)...]
onnx: {since: 11}
tests:
  - given: {x: "float32[2,2] = [1, 2, 3, 4]", indices: "int64[2,2] = [0, 0, -1, 0]"}
    attrs: {axis: 1}
    expect: {y: [1, 1, 4, 3]}
---
op: GatherND
doc: Picks slices by the coordinates in the last axis of `indices`, after `batch_dims` shared axes.
tags: [movement]
inputs: {x: any, indices: int}
attrs:
  batch_dims: {type: int, default: 0}
let:
  depth: batch_dims + indices.shape[-1]
where:
  - require: batch_dims >= 0 and batch_dims < indices.rank and depth <= x.rank
    because: Indices of shape {indices.shape} do not suit the shape {x.shape}.
  - require: indices.shape[:batch_dims] == x.shape[:batch_dims]
    because: The input and the indices must agree in their first {batch_dims} sizes.
outputs:
  y:
    dtype: x.dtype
    shape: "[indices.shape[:-1]..., x.shape[depth:]...]"
    quant: single_quant(x)
compute: |
  for k... < indices.shape[:-1] {
    let at = coordinates_at(indices, k, x.shape[batch_dims:depth])
    y[k..., inner...] = x[k[:batch_dims]..., at..., inner...]
  }
onnx: {since: 11}
tflite:
  op: GATHER_ND
  where:
    - require: y.quant == x.quant
      because: The quantisation must stay as it is.
tests:
  - given: {x: "float32[2,2] = range(4)", indices: "int64[2,2] = [0, 1, -1, 0]"}
    expect: {y: "float32[2] = [1, 2]"}
  - given: {x: "float32[2,2,2] = range(8)", indices: "int64[2,1] = [1, 0]"}
    attrs: {batch_dims: 1}
    expect: {y: "float32[2,2] = [2, 3, 4, 5]"}
---
functions: |
  # The index `i`, with its place along `axis` taken from `indices`.
  fn element_index(x: tensor, indices: tensor, axis: int, i: ints) {
    replace(i, axis, from_front(indices[i...], x.shape[axis]))
  }

  # Row `k` of `indices`, as an index into axes of these sizes.
  fn coordinates_at(indices: tensor, k: ints, sizes: ints) {
    [from_front(indices[k..., d], sizes[d]) for d < len(sizes)]
  }
