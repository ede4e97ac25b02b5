# The NPU sees every tensor as one image, [1, height, width, channels]. These choose its shape, and
# keep a tensor's last two axes where they can, so that neighbouring operations agree on it.
format: 1
functions: |
  # The axes before `cuts[0]` become the height, and those from `cuts[1]` on the channels.
  fn image_between(shape: ints, cuts: ints) {
    [1, product(shape[:cuts[0]]), product(shape[cuts[0]:cuts[1]]), product(shape[cuts[1]:])]
  }

  shared fn image_shape(shape: ints) { image_between(shape, max([len(shape) - 2, len(shape) - 1], 0)) }

  # For an operation on single elements, to which any shape will do if the usual one is too long.
  fn any_image(x: tensor) {
    max(image_shape(x.shape)) <= 65535 ? image_shape(x.shape) : {
      let depth = max<int32>(1 <= d < 65536) { x.size % d == 0 ? d : 1 }
      [1, 1, x.size / depth, depth]
    }
  }

  # The ways to make images of two operands in which they broadcast as they did, the usual one first.
  fn broadcast_cuts(a: tensor, b: tensor) {
    let whole = broadcast_shape(a.shape, b.shape)
    let places = [max(len(whole) - 1, 0), reverse(range(len(whole) + 1))...]
    [[first, second] for second in places, first in [max(second - 1, 0), range(second + 1)...]
     if all([keeps_broadcast(with_rank(t.shape, len(whole)), whole, [first, second]) for t in [a, b]])]
  }

  fn broadcast_images(a: tensor, b: tensor) {
    let whole = broadcast_shape(a.shape, b.shape)
    let choices = broadcast_cuts(a, b)
    require len(choices) > 0, "The shapes {a.shape} and {b.shape} must broadcast as three axes would."
    all([t.size in [1, product(whole)] for t in [a, b]]) and max([1, whole...]) > 65535
      ? [any_image(a), any_image(b)]
      : [image_between(with_rank(t.shape, len(whole)), choices[0]) for t in [a, b]]
  }

  fn keeps_broadcast(shape: ints, whole: ints, cuts: ints) {
    let image = image_between(shape, cuts)
    all([image[d] in [1, image_between(whole, cuts)[d]] for d < 4])
  }

  # Which of an image's three axes stands for `axis`, with nothing else merged into it.
  fn image_axis(shape: ints, axis: int) {
    axis == len(shape) - 1 ? 2 : axis < len(shape) - 2 and product(shape[:axis]) == 1 ? 0 : 1
  }

  # The image in which `axis` is the axis `place`.
  fn image_around(shape: ints, axis: int, place: int) {
    place == 2 ? image_shape(shape) : image_between(shape, place == 1 ? [axis, axis + 1] : [axis + 1, len(shape) - 1])
  }

  fn plain(w: tensor) { with_quant(w, none) }

  # [bias, multipliers, shifts] for the channels from `first` up to `end` of a quantised layer.
  fn npu_records(node: node, first: int, end: int) {
    let x, w, b = node.inputs
    let scales = channel_scales(x, w, node.outputs[0], node.op == "tfl.DepthwiseConv2D" ? 3 : 0)[first:end]
    let multipliers = multipliers_of(scales)
    let bits = has_wide_totals(node) ? wide_multiplier_bits(node.rounding) : 31
    [tensor<int64>(b == none ? repeat(0, end - first) : values(b)[first:end]),
     tensor<int64>(bits == 31 ? multipliers : [short_multiplier(multiplier, bits) for multiplier in multipliers]),
     tensor<int64>(bits - shifts_of(scales))]
  }

  # The same, with no bias and one scale for all channels.
  shared fn npu_uniform_records(channels: int, multiplier: int, shift: int) {
    [tensor<int64>(repeat(value, channels)) for value in [0, multiplier, shift]]
  }

  # A node's rounding, if the NPU has it.
  fn plain_rounding(node: node) {
    require node.rounding != "even", "The NPU cannot round ties to even."
    node.rounding
  }

  fn npu_rounding(node: node) { plain_rounding(node) == "once" ? "natural" : "double" }

  fn npu_layer_rounding(node: node) { has_wide_totals(node) and node.rounding == "twice" ? "natural" : npu_rounding(node) }
