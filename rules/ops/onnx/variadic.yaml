format: 1
op: Sum
doc: Adds any number of tensors, with broadcasting.
tags: [elementwise]
inputs: {xs: variadic float}
outputs:
  y: {dtype: common_dtype(xs), shape: common_shape(xs)}
compute: y[i...] = sum(each_at(xs, i))
onnx: {since: 6}
tests:
  - given: {xs: ["float32[2] = [1, 8]", "float32[] = 2", "float32[2] = [6, -1]"]}
    expect: {y: [9, 9]}
  - given: {xs: ["float32[2]", "float64[2]"]}
    refused: must have one dtype
---
op: Mean
doc: Averages any number of tensors, with broadcasting.
tags: [elementwise]
inputs: {xs: variadic float}
outputs:
  y: {dtype: common_dtype(xs), shape: common_shape(xs)}
compute: y[i...] = sum(each_at(xs, i)) / len(xs)
onnx: {since: 6}
tests:
  - given: {xs: ["float32[2] = [1, 8]", "float32[] = 2", "float32[2] = [6, -1]"]}
    expect: {y: [3, 3]}
---
op: Max
doc: Takes the largest of any number of tensors, with broadcasting. A NaN wins.
tags: [elementwise]
inputs: {xs: variadic number}
outputs:
  y: {dtype: common_dtype(xs), shape: common_shape(xs)}
compute: |
  y[i...] = has_nan_at(xs, i) ? nan : max(each_at(xs, i))
onnx: {since: 6}
tests:
  - given: {xs: ["float32[2] = [1, 8]", "float32[] = 2", "float32[2] = [6, -1]"]}
    expect: {y: [6, 8]}
  - given: {xs: ["float32[2] = [nan, 1]", "float32[2] = [1, nan]"]}
    expect: {y: [nan, nan]}
---
op: Min
doc: Takes the smallest of any number of tensors, with broadcasting. A NaN wins.
tags: [elementwise]
inputs: {xs: variadic number}
outputs:
  y: {dtype: common_dtype(xs), shape: common_shape(xs)}
compute: |
  y[i...] = has_nan_at(xs, i) ? nan : min(each_at(xs, i))
onnx: {since: 6}
tests:
  - given: {xs: ["float32[2] = [1, 8]", "float32[] = 2", "float32[2] = [6, -1]"]}
    expect: {y: [1, -1]}
  - given: {xs: ["float32[2] = [nan, 1]", "float32[2] = [1, nan]"]}
    expect: {y: [nan, nan]}
---
functions: |
  fn each_at(xs: tensors, i: ints) { [broadcast_at(x, i) for x in xs] }

  # `min` and `max` keep a NaN that comes first, so only the others are looked at.
  fn has_nan_at(xs: tensors, i: ints) { xs[0].dtype.is_float and any(is_nan(each_at(xs[1:], i))) }
