# Float layers take the form that TFLite gives them, with channels last, so that one set of kernels
# serves both formats. A convolution gets a Transpose on both sides; simplify/layout moves those
# towards the outputs, where they meet and cancel.
format: 1
rule: float-conv
doc: Once its neighbours are folded into it, a float convolution goes the way of a quantised one.
phase: legalize
targets: [c]
match: Conv(x, const w, optional b, **attrs)
where:
  - require: x.dtype == float32 and x.rank in [3, 4]
    because: The input must be float32, with one or two spatial axes.
  - require: w.size > 0 and x.size > 0
    because: The tensors must not be empty.
rewrite: ConvLayer(x, w, b, **attrs)
tests:
  - given: {x: "float32[2,4,5,6]", w: "const float32[2,2,3,2]", b: "const float32[2]"}
    graph: Conv(x, w, b, group=2, strides=[2, 1], pads=[1, 0, 2, 1], clamp=[0, inf])
    becomes: ConvLayer(x, w, b, clamp=[0, inf])
  - given: {x: "float32[1,1,2,2,2]", w: "const float32[1,1,1,1,1]"}
    graph: Conv(x, w)
    refused: one or two spatial axes
  - given: {x: "float32[1,0,2,2]", w: "const float32[2,0,1,1]"}
    graph: Conv(x, w)
    refused: must not be empty
---
rule: transposed-conv-as-channels-last
doc: The order of the axes does not change a transposed convolution's sums.
phase: legalize
targets: [c]
match: y = ConvTranspose(x, const w, optional b, strides=strides, pads=pads, output_padding=_)
where:
  - require: x.dtype == float32 and x.rank == 4 and x.size > 0 and y.size > 0
    because: The tensors must be float32 images that are not empty.
  - require: all(pads >= 0)
    because: The pads must not be negative.
rewrite: |
  let image = tfl.TransposeConv(Transpose(x, perm=channels_last(4)), Transpose(w, perm=[1, 2, 3, 0]), b,
                                size=y.shape[2:], strides=strides, crops=pads[:2])
  Transpose(image, perm=channels_first(4))
tolerance: 1e-6
tests:
  - given: {x: "float32[2,3,3,4]", w: "const float32[3,2,3,2]", b: "const float32[2]"}
    graph: ConvTranspose(x, w, b, strides=[2, 3], pads=[1, 0, 1, 0], output_padding=[1, 0])
    becomes: Transpose(tfl.TransposeConv(Transpose(x), const _, b, size=[6, 11]))
  - given: {x: "float32[1,1,3]", w: "const float32[1,1,2]"}
    graph: ConvTranspose(x, w)
    refused: float32 images
  - given: {x: "float32[1,1,2,2]", w: "const float32[1,1,2,2]"}
    graph: ConvTranspose(x, w, pads=[-1, 0, 0, 0])
    refused: must not be negative
---
rule: product-as-fully-connected
doc: The columns of a constant matrix are the weights of units.
phase: legalize
targets: [c]
match: y = (MatMul | Gemm)(x, const w, optional const b, transB=transposed, clamp=clamp)
let:
  units: y.shape[-1]
where:
  - require: x.dtype == float32 and w.rank == 2 and w.size > 0
    because: The weights must be a float32 matrix that is not empty.
  - require: b == none or b.shape in [[units], [1, units]]
    because: An addend must have one value for each unit.
rewrite: |
  tfl.FullyConnected(x, (transposed else false) ? w : Transpose(w), b == none ? none : reshape(b, [units]),
                     keep_dims=true, clamp=clamp else [-inf, inf])
tests:
  - given: {x: "float32[2,3,8]", w: "const float32[8,2]"}
    graph: MatMul(x, w)
    becomes: tfl.FullyConnected(x, const _)
  - given: {x: "float32[3,8]", w: "const float32[4,8]", b: "const float32[1,4]"}
    graph: Gemm(x, w, b, transB=true, clamp=[0, 1])
    becomes: tfl.FullyConnected(x, w, const _, clamp=[0, 1])
  - given: {x: "float32[2,3]", w: "const float32[2,3,4]"}
    graph: MatMul(x, w)
    refused: must be a float32 matrix
  - given: {x: "float32[2,2]", w: "const float32[2,2]", b: "const float32[2,1]"}
    graph: Gemm(x, w, b)
    refused: one value for each unit
---
rule: pool-as-channels-last
doc: Pooling treats each channel on its own, and the cells that `ceil_mode` adds are padding.
phase: legalize
targets: [c]
match: |
  first = Transpose(x, perm=[0, 3, 1, 2])
  y = (MaxPool | AveragePool)(shared first, kernel_shape=kernel, strides=strides, pads=pads,
                              ceil_mode=_, count_include_pad=counts_pads)
let:
  # Padding that counts towards an average becomes part of the input.
  zeros: "(counts_pads else false) ? pads : [0, 0, 0, 0]"
  covered: spread_size(y.shape[2:], kernel, strides, [1, 1])
  border: "[(pads - zeros)[:2]..., max(covered - pads[:2] - x.shape[1:3] - zeros[2:], 0)...]"
where:
  - require: x.dtype == float32 and x.size > 0 and y.size > 0
    because: The tensors must be float32, and not empty.
  - require: all(border < [kernel..., kernel...]) and min(zeros) >= 0 and (not y.node.ceil_mode or all(zeros[2:] < kernel))
    because: Each window must reach the input.
rewrite: |
  let image = max(zeros) == 0 ? x : Pad(x, pads=[0, zeros[:2]..., 0, 0, zeros[2:]..., 0])
  let pooled = y.op == "MaxPool"
    ? tfl.MaxPool2D(x, kernel=kernel, strides=strides, pads=border)
    : tfl.AveragePool2D(image, kernel=kernel, strides=strides, pads=border)
  Transpose(pooled, perm=[0, 3, 1, 2])
tests:
  - given: {x: "float32[2,6,5,3]"}
    graph: |
      MaxPool(Transpose(x, perm=[0, 3, 1, 2]), kernel_shape=[3, 2], strides=[2, 2], pads=[1, 0, 1, 0], ceil_mode=true)
    becomes: Transpose(tfl.MaxPool2D(x, pads=[1, 0, 2, 1]))
  - given: {x: "float32[1,1,2,2] = [-inf, 1, -inf, 2]"}
    graph: MaxPool(Transpose(x, perm=[0, 3, 1, 2]), kernel_shape=[1, 2], pads=[0, 1, 0, 0])
    becomes: Transpose(tfl.MaxPool2D(x))
  - given: {x: "float32[1,5,4,3]"}
    graph: AveragePool(Transpose(x, perm=[0, 3, 1, 2]), kernel_shape=[3, 2], pads=[1, 0, 1, 1])
    becomes: Transpose(tfl.AveragePool2D(x))
  - given: {x: "int32[1,2,2,3]"}
    graph: MaxPool(Transpose(x, perm=[0, 3, 1, 2]), kernel_shape=[2, 2])
    refused: must be float32
  - given: {x: "float32[1,2,2,3]"}
    graph: |
      AveragePool(Transpose(x, perm=[0, 3, 1, 2]), kernel_shape=[2, 3], strides=[2, 2], pads=[1, 1, 0, 1],
                  ceil_mode=true, count_include_pad=true)
    becomes: Transpose(tfl.AveragePool2D(Pad(x), pads=[0, 0, 1, 1]))
  - given: {x: "float32[1,2,2,3]"}
    graph: MaxPool(Transpose(x, perm=[0, 3, 1, 2]), kernel_shape=[1, 1], pads=[1, 0, 0, 0])
    refused: must reach the input
  - given: {x: "float32[1,1,1,1]"}
    graph: AveragePool(Transpose(x, perm=[0, 3, 1, 2]), kernel_shape=[1, 2], pads=[0, 0, 0, 3], ceil_mode=true, count_include_pad=true)
    refused: must reach the input
---
rule: global-pool-as-channels-last
doc: Reducing the rows and columns of an image is pooling with one window.
phase: legalize
targets: [c]
match: |
  first = Transpose(x, perm=[0, 3, 1, 2])
  y = (GlobalAveragePool | GlobalMaxPool | ReduceMean | ReduceMax)(shared first, axes=axes, keepdims=_)
where:
  - require: x.dtype == float32 and x.size > 0
    because: The input must be float32, and not empty.
  - require: sort(axes else [2, 3]) == [2, 3]
    because: It must reduce the rows and the columns, and nothing else.
rewrite: |
  # A pool passes over a NaN, which ReduceMax keeps.
  let pooled = y.op == "ReduceMax" ? ReduceMax(x, axes=[1, 2])
    : y.op == "GlobalMaxPool" ? tfl.MaxPool2D(x, kernel=x.shape[1:3])
    : tfl.AveragePool2D(x, kernel=x.shape[1:3])
  Reshape(pooled, shape=y.shape)
tolerance: 1e-6
tests:
  - given: {x: "float32[2,5,4,3]"}
    graph: GlobalAveragePool(Transpose(x, perm=[0, 3, 1, 2]))
    becomes: Reshape(tfl.AveragePool2D(x, kernel=[5, 4]))
  - given: {x: "float32[2,5,4,3]"}
    graph: ReduceMax(Transpose(x, perm=[0, 3, 1, 2]), axes=[-1, -2], keepdims=false)
    becomes: Reshape(ReduceMax(x, axes=[1, 2]))
  - given: {x: "float32[2,5,4,3]"}
    graph: GlobalMaxPool(Transpose(x, perm=[0, 3, 1, 2]))
    becomes: Reshape(tfl.MaxPool2D(x, kernel=[5, 4]))
  - given: {x: "int32[1,2,2,3]"}
    graph: ReduceMean(Transpose(x, perm=[0, 3, 1, 2]), axes=[2, 3])
    refused: must be float32
  - given: {x: "float32[1,3,3,3]"}
    graph: ReduceMean(Transpose(x, perm=[0, 3, 1, 2]), axes=[1, 2])
    refused: and nothing else
