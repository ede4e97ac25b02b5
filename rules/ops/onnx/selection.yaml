# The sizes of these results depend on the data, so each has a bound and a run-time count.
format: 1
op: NonZero
doc: Lists where the elements that are not zero are, with one row for each axis.
inputs: {x: any}
outputs:
  y: {dtype: int64, shape: "[x.rank, at_most(x.size)]"}
compute: |
  y.shape[1] = sum<int32>(i... < x.shape) { int(x[i...] != 0) }
  var count: int32 = 0
  for i... < x.shape {
    if x[i...] != 0 {
      for d in range(x.rank) { y[d, count] = i[d] }
      count += 1
    }
  }
onnx: {since: 9}
tests:
  - given: {x: "float32[2,2] = [0.5, 0, -1, nan]"}
    expect: {y: "int64[2,3] = [0, 1, 1, 0, 0, 1]"}
  - given: {x: "bool[2] = [false, false]"}
    expect: {y: "int64[1,0] = []"}
---
op: Compress
doc: Keeps the slices along an axis whose condition holds. With no axis, the input is flattened.
tags: [movement]
inputs: {x: any, condition: bool}
attrs:
  axis: {type: int, default: none, normalize: "axis_of(axis, x.rank)"}
let:
  shape: "axis == none ? [x.size] : x.shape"
  along: axis else 0
  candidates: min(shape[along], condition.size)
where:
  - require: condition.rank == 1
    because: The condition must have one dimension.
outputs:
  y: {dtype: x.dtype, shape: "replace(shape, along, at_most(candidates))", quant: single_quant(x)}
compute: |
  let input = reshape(x, shape)
  y.shape[along] = sum<int32>(k < candidates) { int(condition[k]) }
  var count: int32 = 0
  for k < candidates {
    if condition[k] {
      for i... < replace(shape, along, 1) {
        y[replace(i, along, count)...] = input[replace(i, along, k)...]
      }
      count += 1
    }
  }
onnx: {since: 9}
tests:
  - given: {x: "float32[2,3] = range(6)", condition: "bool[3] = [true, false, true]"}
    attrs: {axis: -1}
    expect: {y: "float32[2,2] = [0, 2, 3, 5]"}
  - given: {x: "float32[2,3] = range(6)", condition: "bool[2] = [false, true]"}
    expect: {y: "float32[1] = [1]"}
---
op: Unique
doc: Keeps one of each different slice along an axis. With no axis, the input is flattened.
inputs: {x: any}
attrs:
  axis: {type: int, default: none, normalize: "axis_of(axis, x.rank)"}
  # Otherwise they come in the order in which they first appear.
  sorted: {type: bool, default: true}
let:
  shape: "axis == none ? [x.size] : x.shape"
  along: axis else 0
  size: shape[along]
outputs:
  y: {dtype: x.dtype, shape: "replace(shape, along, at_most(size))", quant: single_quant(x)}
  # Where in `x` each slice of `y` first appears, where in `y` each slice of `x` is, and how often.
  indices: {dtype: int64, shape: "[at_most(size)]", optional: true}
  inverse_indices: {dtype: int64, shape: "[size]", optional: true}
  counts: {dtype: int64, shape: "[at_most(size)]", optional: true}
compute: |
  let input = reshape(x, shape)
  let first = tensor<int32>(k < size) {
    min<int32>(j < k + 1) { slice_order(input, along, j, k) == 0 ? j : k }
  }
  let place = tensor<int32>(k < size) {
    sum<int32>(j < size) {
      int(first[j] == j and (sorted ? slice_order(input, along, j, k) < 0 : j < first[k]))
    }
  }
  let count = sum<int32>(k < size) { int(first[k] == k) }
  y.shape[along] = count
  if indices != none { indices.shape[0] = count }
  if counts != none { counts.shape[0] = count }
  inverse_indices[k] = place[k]
  for k < size {
    if first[k] == k {
      for i... < replace(shape, along, 1) {
        y[replace(i, along, place[k])...] = input[replace(i, along, k)...]
      }
      indices[place[k]] = k
      counts[place[k]] = sum<int32>(j < size) { int(first[j] == k) }
    }
  }
onnx: {since: 11}
tests:
  - given: {x: "float32[6] = [2, 1, 1, 3, 4, 3]"}
    attrs: {sorted: false}
    expect:
      y: [2, 1, 3, 4]
      indices: [0, 1, 3, 4]
      inverse_indices: [0, 1, 1, 2, 3, 2]
      counts: [1, 2, 2, 1]
  - given: {x: "int32[2,3] = [1, 1, 1, 5, 0, 5]"}
    attrs: {axis: 1}
    expect: {y: "int32[2,2] = [1, 1, 0, 5]", indices: [1, 0], inverse_indices: [1, 0, 1], counts: [1, 2]}
---
functions: |
  # -1, 0 or 1, as slice `j` along an axis sorts before slice `k`, equals it or sorts after it.
  fn slice_order(x: tensor, axis: int, j: int, k: int) {
    var order: int8 = 0
    for i... < replace(x.shape, axis, 1) {
      let left = x[replace(i, axis, j)...]
      let right = x[replace(i, axis, k)...]
      if order == 0 {
        order = int(sorts_before(right, left, x.dtype)) - int(sorts_before(left, right, x.dtype))
      }
    }
    order
  }
