# Range analysis: what operators' `bounds` and the rules that read them share. A "pair" is [low, high].
format: 1
functions: |
  # The pair of integers that covers all of a tensor.
  fn overall_bounds(x: tensor) { x.is_const ? span_of([x, x]) : span_of(bounds(x)) }

  # The least integer of a pair's low side, and the greatest of its high side.
  fn span_of(pair: tensors) {
    let low, high = [flattened(side) for side in pair]
    require low.size > 0 and high.size > 0, "An empty tensor has no bounds."
    [min<int64>(k < low.size) { low[k] }, max<int64>(k < high.size) { high[k] }]
  }

  # The stored elements along one axis, without a quantisation.
  fn flattened(t: tensor) { reshape(with_quant(t, none), [t.size]) }

  # A pair with one entry for each position along the last axis.
  fn channel_bounds(x: tensor) {
    require x.rank > 0 and is_fixed(x.shape[-1]) and x.shape[-1] > 0, "The tensor must have channels."
    let low, high = [reshape(side, [product(side.shape[:-1]), side.shape[-1]]) for side in bounds(x)]
    [tensor<int64>(c < x.shape[-1]) { min<int64>(r < low.shape[0]) { broadcast_at(low, [r, c]) } },
     tensor<int64>(c < x.shape[-1]) { max<int64>(r < high.shape[0]) { broadcast_at(high, [r, c]) } }]
  }

  # The `channel_bounds` of what a window sees, whose padding holds `filler`.
  fn window_bounds(x: tensor, pads: ints, filler: int) {
    let low, high = channel_bounds(x)
    max(pads) == 0 ? [low, high]
      : [tensor<int64>(c < low.size) { min(low[c], filler) }, tensor<int64>(c < high.size) { max(high[c], filler) }]
  }

  # The pair of `y`, which has the elements of `x` in another shape.
  fn reshaped_bounds(x: tensor, y: tensor) {
    let keeps_channels = x.rank > 0 and y.rank > 0 and x.shape[-1] > 0 and y.shape[-1] % x.shape[-1] == 0
    keeps_channels
      ? [tensor<int64>(k < y.shape[-1]) { side[k % side.size] } for side in channel_bounds(x)]
      : [tensor<int64>([end]) for end in overall_bounds(x)]
  }

  # The pair of `y`, which joins the parts along an axis.
  fn joined_bounds(parts: tensors, axis: int, y: tensor) {
    require_same_integers(parts, y)
    [tensor<int64>(axis == y.rank - 1
      ? [end for part in parts, end in values(channel_bounds(part)[side])]
      : [side == 0 ? min([overall_bounds(part)[0] for part in parts]) : max([overall_bounds(part)[1] for part in parts])])
     for side < 2]
  }

  # Requires the parts to have the quantisation of `y`, since moving elements into another changes their integers.
  fn require_same_integers(parts: tensors, y: tensor) {
    require all([part.quant == y.quant for part in parts]), "The quantisation must stay as it is."
  }

  # A constant with its axes permuted, after axes of size 1 have made up its rank.
  fn transposed(t: tensor, perm: ints) {
    let whole = reshape(t, with_rank(t.shape, len(perm)))
    tensor<t.dtype>(i... < whole.shape[perm]) { whole[i[inverse_permutation(perm)]...] }
  }

  # How many bits the largest magnitude within a pair has.
  fn magnitude_bits(pair: tensors) {
    let low, high = span_of(pair)
    max(bit_length(max(high, 0)), low < 0 ? bit_length(-(low + 1)) + 1 : 0)
  }

  # Requires an integer of so many bits to fit the 64 in which sums are worked out.
  fn require_room(bits: int) { require bits <= 62, "An integer of {bits} bits would be needed, and 62 is the most." }

  # The pair of the sums of products with each row of weights [rows, ..., channels].
  fn product_bounds(pair: tensors, w: tensor) {
    let low, high = pair
    let rows = reshape(with_quant(w, none), [w.shape[0], product(w.shape[1:-1]), w.shape[-1]])
    require_room(magnitude_bits(pair) + w.dtype.bits + bit_length(product(w.shape[1:])) - 1)
    let sums = {
      var both: int64[2, w.shape[0]] = 0
      for m < w.shape[0] {
        var least: int64 = 0
        var most: int64 = 0
        for k < rows.shape[1], c < rows.shape[2] {
          let weight = rows[m, k, c]
          let ends = [weight * low[c], weight * high[c]]
          least += min(ends)
          most += max(ends)
        }
        both[0, m] = least
        both[1, m] = most
      }
      both
    }
    [tensor<int64>(m < w.shape[0]) { sums[side, m] } for side < 2]
  }

  # As `product_bounds`, for weights [..., out channels], each of which reads one channel.
  fn depthwise_bounds(pair: tensors, w: tensor) {
    let taps = reshape(with_quant(w, none), [product(w.shape[:-1]), w.shape[-1]])
    let copies = w.shape[-1] / pair[0].size
    require_room(magnitude_bits(pair) + w.dtype.bits + bit_length(taps.shape[0]))
    [tensor<int64>(m < w.shape[-1]) {
      sum<int64>(k < taps.shape[0]) { taps[k, m] * (taps[k, m] < 0 ? pair[1 - side][m / copies] : pair[side][m / copies]) }
    } for side < 2]
  }

  # The pair of the sums over a window, for each channel.
  fn pooled_bounds(x: tensor, kernel: ints, pads: ints) {
    require_room(magnitude_bits(bounds(x)) + bit_length(product(kernel)))
    [tensor<int64>(c < side.size) { side[c] * product(kernel) } for side in window_bounds(x, pads, 0)]
  }

  # The pair of x * multiplier + offset.
  fn linear_bounds(x: tensor, multiplier: tensor, offset: tensor) {
    let low, high = bounds(x)
    require_room(1 + max(magnitude_bits([low, high]) + magnitude_bits([multiplier, multiplier]), magnitude_bits([offset, offset])))
    [tensor<int64>(i... < common_shape([low, high, multiplier, offset])) {
      let ends = broadcast_at(multiplier, i) * [broadcast_at(low, i), broadcast_at(high, i)]
      (side == 0 ? min(ends) : max(ends)) + broadcast_at(offset, i)
    } for side < 2]
  }

  # The pair of a + b.
  fn added_bounds(a: tensor, b: tensor) {
    require_room(1 + max(magnitude_bits(bounds(a)), magnitude_bits(bounds(b))))
    [tensor<int64>(i... < common_shape([bounds(a)[side], bounds(b)[side]])) {
      broadcast_at(bounds(a)[side], i) + broadcast_at(bounds(b)[side], i)
    } for side < 2]
  }

  # Whether the dtype holds every integer within a pair.
  fn fits_in(pair: tensors, type: dtype) {
    let low, high = span_of(pair)
    low >= type.min and high <= type.max
  }

  # The pair itself, which must fit the dtype, since a sum that may wrap can be anything.
  fn unwrapped(pair: tensors, type: dtype) {
    require fits_in(pair, type), "The sums must fit {type}."
    pair
  }

  # The narrowest type for the integers from `low` to `high`.
  fn dtype_for(low: int, high: int) {
    let bits = bit_length(max(high, -(low + 1), 1))
    int_type(bits + int(low < 0), low < 0)
  }

  # The narrowest type for the integers within a pair.
  fn dtype_within(pair: tensors) { dtype_for(span_of(pair)...) }

  # A constant of integers in the narrowest type that holds them.
  fn narrowed(t: tensor) {
    let type = dtype_within([t, t])
    type == t.dtype ? t : tensor<type>(i... < t.shape) { wrap<type>(t[i...]) }
  }
