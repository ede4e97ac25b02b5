format: 1
rule: npu-batches-as-dilation
doc: Converters write a dilated convolution as a plain one over batches, each of which has every n-th pixel.
phase: simplify
targets: [ethos-u]
match: |
  spread = tfl.SpaceToBatch(x, block=block, pads=border)
  sums = (tfl.Conv2D | tfl.DepthwiseConv2D)(Reshape(spread, shape=_) | spread, w, optional b, strides=[1, 1], dilations=[1, 1],
                                            pads=pads, **attrs)
  y = tfl.BatchToSpace(Reshape(sums, shape=_) | sums, block=last_block, crops=crops)
let:
  dilations: with_rank(block, 2)
  margins: border - crops
  joined: "pads * [dilations..., dilations...] + (len(block) == 1 ? [0, margins[0], 0, margins[1]] : margins)"
  views: "[[spread, sums.node.inputs[0]], [node.inputs[0], sums]]"
where:
  - require: block == last_block and len(block) <= 2 and is_fixed(x.size)
    because: Both blocks must be the same, with one or two axes, and the shape fixed.
  - require: all([pair[1].shape == as_image(pair[0].shape) and pair[0].quant == pair[1].quant for pair in views])
    because: A Reshape may only make a sequence an image of one row, or undo that.
  - require: all(joined >= 0) and spread.quant == x.quant and y.quant == sums.quant
    because: No more may be cropped than was padded, and the quantisation must stay as it is.
rewrite: |
  Reshape(apply(sums.node, Reshape(x, shape=as_image(x.shape)), w, b, dilations=dilations, pads=joined, quant=y.quant, **attrs),
          shape=y.shape)
tests:
  - given: &image {x: "int8[1,5,6,2] q(0.1, 3)", w: "const int8[3,2,2,2] q(0.01, 0)"}
    graph: |
      let sums = tfl.Conv2D(tfl.SpaceToBatch(x, block=[2, 3], pads=[1, 2, 2, 1]), w, quant=q(0.2, -9))
      tfl.BatchToSpace(sums, block=[2, 3], crops=[0, 0, 1, 0])
    becomes: Reshape(tfl.Conv2D(_, w, dilations=[2, 3], pads=[1, 2, 1, 1]))
  - given: &sequence {x: "int8[1,8,2] q(0.1, 3)", w: "const int8[1,1,3,2] q(0.01, 0)"}
    graph: |
      let sums = tfl.DepthwiseConv2D(Reshape(tfl.SpaceToBatch(x, block=[2]), shape=[2, 1, 4, 2]), w, quant=q(0.2, -9))
      tfl.BatchToSpace(Reshape(sums, shape=[2, 2, 2]), block=[2])
  - given: *sequence
    graph: |
      let sums = tfl.DepthwiseConv2D(Reshape(tfl.SpaceToBatch(x, block=[2]), shape=[1, 2, 4, 2]), w, quant=q(0.2, -9))
      tfl.BatchToSpace(Reshape(sums, shape=[2, 2, 2]), block=[2])
    refused: image of one row
  - given: *image
    graph: tfl.BatchToSpace(tfl.Conv2D(tfl.SpaceToBatch(x, block=[1, 2]), w, quant=q(0.2, -9)), block=[2, 1])
    refused: must be the same
  - given: *image
    graph: tfl.BatchToSpace(tfl.Conv2D(tfl.SpaceToBatch(x, block=[1, 2]), w, quant=q(0.2, -9)), block=[1, 2], crops=[1, 0, 0, 0])
    refused: cropped
---
functions: |
  fn as_image(shape: ints) { [shape[0], with_rank(shape[1:], 3)...] }
