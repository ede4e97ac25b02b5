# Gives all channels of a narrow layer the smallest of their shifts, which saves an instruction for
# each output.
#
# A channel with a larger shift then gets a shorter multiplier, which alone would change some
# results. But an output is a rising staircase of the sum, with at most 255 steps, and two staircases
# are equal if they step at the same sums. Each step bounds the 64-bit number that is added to the
# product. If some number is within all bounds, and can be made of an offset and a nudge to the bias,
# the results are the same for every sum. Otherwise the layer keeps its shifts.
format: 1
functions: |
  # The least sum whose output is at least `level`, under the row `m` of m4_scales with a gain of 8.
  fn m4_step_at(scales: tensor, m: int, level: int) {
    let needed = wrap<int64>(((level << (scales[m, 2] & 31)) - scales[m, 1]) << 24)
    let multiplier = max(scales[m, 0], 1)
    needed / multiplier + int(needed % multiplier > 0)
  }

  # For each channel: [multiplier, offset, shift, nudge], where a nudge of -1 means failure.
  fn m4_with_shift(scales: tensor, shift: int, low: int, high: int) {
    var rows: int32[scales.shape[0], 4] = -1
    for m < scales.shape[0] {
      let longer = clamp(scales[m, 2] - shift, 0, 31)
      let multiplier = (scales[m, 0] + ((1 << longer) >> 1)) >> longer
      var least: int64 = int64.min
      var most: int64 = int64.max
      for low + 1 <= level < high + 1 {
        let room = wrap<int64>((level << (shift + 32)) - m4_step_at(scales, m, level) * 256 * multiplier)
        least = max(least, room)
        most = min(most, wrap<int64>(room + 256 * multiplier - 1))
      }
      rows[m, 0] = wrap<int32>(multiplier)
      rows[m, 2] = shift
      if multiplier == 0 and scales[m, 0] == 0 {
        rows[m, 1] = wrap<int32>((scales[m, 1] >> (scales[m, 2] & 31)) << shift)
        rows[m, 3] = 0
      }
      for nudge < 4096 while rows[m, 3] < 0 and least <= most {
        let offset = wrap<int64>(most - nudge * multiplier) >> 32
        if wrap<int64>((offset << 32) + nudge * multiplier) >= least {
          rows[m, 1] = wrap<int32>(offset)
          rows[m, 3] = nudge
        }
      }
    }
    rows
  }

  # The scales of a narrow layer that mends no ties, with one shift if they can have that.
  fn m4_sharing_shift(scales: tensor, channels: list, y: tensor, clamp: floats) {
    let low, high = stored_clamp(clamp, y)
    let shift = 7 + min([17, [channel[1] for channel in channels if channel[0] != 0]...])
    let has_room = shift <= 20 and low < high and all([channel[3] < (1 << 23) - 16 for channel in channels])
    let shared = has_room ? m4_with_shift(scales, shift, low, high) : none
    has_room and min<int32>(m < len(channels)) { shared[m, 3] } >= 0 ? shared : scales
  }
