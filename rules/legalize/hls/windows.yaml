# A layer that looks at neighbouring pixels becomes a sliding window, and a unit that reduces what it sees.
format: 1
rule: hls-split-convolution
doc: A convolution multiplies each window, laid out as a vector, by one matrix. A depthwise one weighs the taps of each channel.
phase: legalize
targets: [dataflow]
match: (integer.Conv | integer.DepthwiseConv)(x, const w, to=to, **geometry)
rewrite: |
  node.op == "integer.Conv"
    ? integer.Dense(hls.Window(x, kernel=w.shape[1:-1], **geometry), hls_rows(w), to=to)
    : hls.Depthwise(hls.Window(x, kernel=w.shape[:-1], **geometry), reshape(w, [product(w.shape[:-1]), w.shape[-1]]), to=to)
tests:
  - given: {x: "uint3[2,6,5,2]", w: "const int3[4,3,2,2]"}
    graph: integer.Conv(x, w, to=int12, strides=[2, 1], dilations=[1, 2], pads=[1, 0, 2, 1])
    becomes: integer.Dense(hls.Window(x), _)
  - given: {x: "int3[1,5,6,3]", w: "const int4[2,3,3]"}
    graph: integer.DepthwiseConv(x, w, to=int10, strides=[1, 2], pads=[0, 1, 1, 1])
    becomes: hls.Depthwise(hls.Window(x), _)
  - given: {x: "bipolar[1,3,3,2]", w: "const bipolar[4,2,2,2]"}
    graph: integer.Conv(x, w, to=int6, pads=[1, 1, 1, 1])
    refused: cannot be 0
---
rule: hls-split-pool
doc: A pool reduces the taps of each window. The lowest value of the dtype never wins a maximum, so it pads one.
phase: legalize
targets: [dataflow]
match: |
  y = integer.MaxPool(x, kernel=kernel, **geometry) with(mode="max", filler=x.dtype.min)
    | integer.SumPool(x, kernel=kernel, to=_, **geometry) with(mode="sum", filler=0)
rewrite: hls.Pool(hls.Window(x, kernel=kernel, value=filler, **geometry), taps=product(kernel), mode=mode, to=y.dtype)
tests:
  - given: {x: "int3[1,5,6,2]"}
    graph: integer.MaxPool(x, kernel=[3, 2], strides=[2, 2], pads=[1, 0, 1, 1])
    becomes: hls.Pool(hls.Window(x))
  - given: {x: "uint3[1,5,6,2]"}
    graph: integer.SumPool(x, kernel=[3, 2], strides=[2, 2], pads=[1, 0, 1, 1], to=uint6)
    becomes: hls.Pool(hls.Window(x))
---
rule: hls-pad-before-window
doc: With the padding as a stage of its own, a window never leaves its image.
phase: legalize
targets: [dataflow]
priority: 1
match: hls.Window(x, pads=pads, value=value, **geometry)
where:
  - require: max(pads) > 0
    because: The window must have padding.
rewrite: hls.Window(hls.Pad(x, pads=pads, value=value), **geometry)
tests:
  - given: {x: "int4[1,3,4,2]"}
    graph: hls.Window(x, kernel=[3, 3], pads=[1, 0, 2, 1], value=-5)
    becomes: hls.Window(hls.Pad(x))
  - given: {x: "int4[1,3,4,2]"}
    graph: hls.Window(x, kernel=[3, 3])
    refused: must have padding
---
rule: hls-drop-idle-window
doc: A window on each single pixel, or on the whole image, sees the elements in the order in which they come.
phase: legalize
targets: [dataflow]
match: y = hls.Window(x, kernel=kernel, strides=_, dilations=_, value=_)
where:
  - require: kernel == x.shape[1:3] or (kernel == [1, 1] and y.shape == x.shape)
    because: The window must cover the image, or visit every pixel alone.
rewrite: "y.shape == x.shape ? x : Reshape(x, shape=y.shape)"
tests:
  - given: {x: "int4[2,3,4,2]"}
    graph: hls.Window(x, kernel=[3, 4])
    becomes: Reshape(x)
  - given: {x: "int4[1,3,4,2]"}
    graph: hls.Window(x, kernel=[1, 1])
    becomes: x
  - given: {x: "int4[1,3,4,2]"}
    graph: hls.Window(x, kernel=[1, 1], strides=[2, 2])
    refused: visit every pixel
---
functions: |
  # The stored values of weights, with one row for each output channel.
  shared fn hls_rows(w: tensor) { reshape(with_quant(w, none), [w.shape[0], product(w.shape[1:])]) }
