format: 1
target: numpy
doc: A Python module that needs only NumPy, for small float networks.
backend: numpy
phases: [simplify, legalize, specialize]
accepts: [Add, Conv, Flatten, Gemm, MaxPool, Relu, Reshape, Softmax]
constraints:
  - require: all([t == none or t.dtype == float32 for t in [node.inputs..., node.outputs[0]]])
    because: Every tensor must be float32.
  - for: [Conv, MaxPool]
    require: node.dilations == [1, 1]
    because: The window must have two axes, and no dilation.
  - for: [Conv, Gemm]
    require: node.clamp == [-inf, inf]
    because: There are no fused activations.
  - for: [MaxPool]
    require: max(node.pads) == 0 and not node.ceil_mode and node.outputs[1].uses == 0
    because: Pooling has no padding, no ceil_mode and no indices.
  - for: [Gemm]
    require: node.alpha == 1 and node.beta == 1
    because: Alpha and beta must be 1.
  - for: [Softmax]
    require: not node.spans_rest
    because: A softmax must be over one axis.
settings:
  python: python3
  next_steps: ["Keep {name}.bin beside {name}.py, import that, and call run() with an array for each input."]
---
rule: numpy-conv2d
doc: Multiplies a view of the input's windows by the filters.
phase: specialize
targets: [numpy]
match: y = Conv(x, w, optional b, group=groups, strides=steps, pads=pads)
kernel:
  source: kernels.py
  call: conv2d(x, w, b, y, groups, steps[0], steps[1], pads[0], pads[1], pads[2], pads[3])
tolerance: 1e-5
tests:
  - given: {x: "float32[2,4,7,6]", w: "const float32[6,2,3,2]", b: "const float32[6]"}
    graph: Conv(x, w, b, group=2, strides=[2, 1], pads=[0, 1, 2, 0])
---
rule: numpy-max-pool2d
doc: Takes the largest of each window in a view of the input.
phase: specialize
targets: [numpy]
match: y = MaxPool(x, kernel_shape=size, strides=steps, storage_order=_)
kernel:
  source: kernels.py
  call: max_pool2d(x, y, size[0], size[1], steps[0], steps[1])
tests:
  - given: {x: "float32[1,2,7,6]"}
    graph: MaxPool(x, kernel_shape=[3, 2], strides=[2, 1])
---
rule: numpy-gemm
doc: NumPy has the matrix product, and broadcasts as ONNX does.
phase: specialize
targets: [numpy]
match: y = Gemm(a, b, optional c, transA=flip_a, transB=flip_b)
kernel:
  source: kernels.py
  call: gemm(a, b, c, y, int(flip_a), int(flip_b))
tolerance: 1e-5
tests:
  - given: {a: "float32[2,3]", b: "const float32[4,3]", c: "const float32[4]"}
    graph: Gemm(a, b, c, transB=true)
---
rule: numpy-add
doc: NumPy broadcasts as ONNX does.
phase: specialize
targets: [numpy]
match: y = Add(a, b)
kernel: {source: kernels.py, call: "add(a, b, y)"}
tests:
  - given: {a: "float32[2,1]", b: "float32[3]"}
    graph: Add(a, b)
---
rule: numpy-relu
doc: Takes the larger of each element and zero.
phase: specialize
targets: [numpy]
match: y = Relu(x)
kernel: {source: kernels.py, call: "relu(x, y)"}
tests:
  - given: {x: "float32[2,5]"}
    graph: Relu(x)
---
rule: numpy-softmax
doc: Subtracts the largest element first, so that no power overflows.
phase: specialize
targets: [numpy]
match: y = Softmax(x, axis=axis)
kernel: {source: kernels.py, call: "softmax(x, y, axis)"}
tolerance: 1e-5
tests:
  - given: {x: "float32[2,5,3]"}
    graph: Softmax(x, axis=1)
---
rule: numpy-reshape
doc: The output already has its shape.
phase: specialize
targets: [numpy]
match: y = (Flatten | Reshape)(x, **_)
kernel: {source: kernels.py, call: "reshape(x, y)"}
tests:
  - given: {x: "float32[2,3,4]"}
    graph: Flatten(x)
