format: 1
rule: avx2-pooling
doc: A vector holds eight channels, which are added or compared together.
phase: specialize
targets: [avx2]
match: y = (tfl.AveragePool2D | tfl.MaxPool2D)(x, kernel=kernel, clamp=clamp, **_)
where:
  - require: is_filled_float32(x)
    because: The input must be float32, with fixed sizes.
kernel:
  source: pooling.c
  include: [../c/geometry.h, lanes.h, floats.h]
  defines:
    IMAGES: x.shape[0]
    ROWS: layer_axis(node, 0, kernel)
    COLUMNS: layer_axis(node, 1, kernel)
    CHANNELS: x.shape[3]
    AVERAGE: int(node.op == "tfl.AveragePool2D")
    LOW: clamp[0]
    HIGH: clamp[1]
  call: pool(x, y, first_row, end_row)
tests:
  - given: {x: "float32[2,7,6,75]"}
    graph: tfl.AveragePool2D(x, kernel=[3, 4], strides=[2, 1], pads=[1, 2, 1, 3], clamp=[-0.1, 6])
  - given: {x: "float32[1,7,6,3] in [-9, -1]"}
    graph: tfl.MaxPool2D(x, kernel=[3, 2], strides=[1, 2], pads=[2, 1, 1, 1])
  - given: {x: "int8[1,2,2,4] q(0.5, 0)"}
    graph: tfl.MaxPool2D(x, kernel=[2, 2])
    refused: must be float32
