# The geometry of sliding windows. Each list has one entry for each spatial axis; `pads` has all
# the starts and then all the ends.
format: 1
functions: |
  # How many cells a dilated kernel reaches over.
  fn window_span(kernel: ints, dilations: ints) { (kernel - 1) * dilations + 1 }

  # The size with its pads.
  fn padded_size(size: ints, pads: ints) { size + pads[:len(size)] + pads[len(size):] }

  # The kernel itself, if it and the steps are small enough for positions of 32 bits.
  fn within_window_limits(kernel: ints, steps: ints) {
    require all(steps <= 1048576), "A stride, dilation or pad is past the limit of 1048576."
    require all(kernel <= 1073741824) and product(kernel) <= 1073741824,
      "The kernel {kernel} has more than the limit of 1073741824 taps."
    kernel
  }

  # How many whole windows fit along each axis.
  fn window_counts(size: ints, kernel: ints, strides: ints, dilations: ints, pads: ints) {
    let axes = len(size)
    require len(kernel) == axes and len(strides) == axes and len(dilations) == axes
      and len(pads) == 2 * axes,
      "The kernel, strides, dilations and pads must each cover {axes} axes."
    require all(kernel > 0) and all(strides > 0) and all(dilations > 0) and all(pads >= 0),
      "The kernel, strides and dilations must be positive, and the pads must not be negative."
    let taps = within_window_limits(kernel, [strides..., dilations..., pads...])
    let room = padded_size(size, pads) - window_span(taps, dilations)
    require all(room >= 0), "The kernel {kernel} does not fit the padded input."
    room / strides + 1
  }

  # The pads that give ceil(size / stride) windows. An odd cell goes last, or first if `lower`.
  fn same_pads(size: ints, kernel: ints, strides: ints, dilations: ints, lower: bool) {
    require all(strides > 0), "The strides must be positive."
    let windows = (size + strides - 1) / strides
    let total = max((windows - 1) * strides + window_span(kernel, dilations) - size, 0)
    let starts = lower ? total - total / 2 : total / 2
    [starts..., (total - starts)...]
  }

  # Where tap `k` of the window at `p` lies in the unpadded input.
  fn window_tap(p: ints, k: ints, strides: ints, dilations: ints, pads: ints) {
    p * strides - pads[:len(p)] + k * dilations
  }

  # The input rows [from, to) that one output row reads, padding included.
  fn window_rows(row: int, kernel: ints, strides: ints, dilations: ints, pads: ints) {
    let from = row * strides[0] - pads[0]
    [from, from + window_span(kernel, dilations)[0]]
  }

  # The reverse of `window_tap`: the window whose tap `k` lies at `cell`. Negative if there is none.
  fn window_with_tap(cell: ints, k: ints, strides: ints, dilations: ints, pads: ints) {
    let start = cell + pads[:len(cell)] - k * dilations
    [start[d] % strides[d] == 0 ? start[d] / strides[d] : -1 for d < len(cell)]
  }

  # The reverse of `window_counts`: how many cells these windows cover, pads included.
  fn spread_size(counts: ints, kernel: ints, strides: ints, dilations: ints) {
    require all([len(each) == len(counts) and all(each > 0) for each in [kernel, strides, dilations]]),
      "The kernel, strides and dilations must be positive, and each cover {len(counts)} axes."
    (counts - 1) * strides + window_span(kernel, dilations)
  }
