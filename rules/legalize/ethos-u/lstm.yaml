# The NPU has no loops, so an LSTM is written out step by step. A gate goes into its activation in Q3.12, and comes
# out in Q0.15.
format: 1
rule: npu-lstm
doc: Each step takes two convolutions for the gates, and elementwise operations that round as TFLite's kernel does.
phase: legalize
targets: [ethos-u]
match: |
  y, _next_hidden, _next_cell = tfl.LSTM(x, _, _, _, _, _, _, _, _, _, _, _, _, hidden, cell, time_major=time_major,
                                         cell_clip=cell_clip)
let:
  batch: hidden.shape[0]
  units: hidden.shape[1]
  steps: x.shape[int(not time_major)]
  # Which axis of the images is time. Steps that are rows can be freed one by one.
  axis: "time_major or batch == 1 ? 0 : 1"
  # The bytes that a step takes in the input, in the output, and for the totals of one gate.
  read: batch * x.shape[2] * x.dtype.bits / 8
  written: batch * units * x.dtype.bits / 8
  one_gate: 2 * batch * units
  # The output grows into the input's used steps, and speed may spend most of what that saves.
  spare: 'max(steps * (read + written) / 24, "speed" in goals and axis == 0 ? steps * min(read, written) * 7 / 8 : 0)'
  # One at a time, the gates need room for three. Together they need it for eight, but half the commands.
  are_together: spare >= 5 * one_gate
  # The input's weights are read once for each block of steps, which is as long as there is room for its totals.
  edges: |
    fold(firsts = [0], _ < steps) {
      let t = firsts[-1]
      let free = axis == 0 ? steps * max(read, written) - (steps - t) * read - t * written : 0
      # The spare bytes lie beside the free ones only if the planner moves the input up for them.
      let room = not are_together ? free
        : "speed" in goals and read >= written ? free + spare - one_gate
        : max(free, spare - one_gate)
      let count = clamp(room / (4 * one_gate), 1, 32)
      t == steps ? firsts : [firsts..., min(t + count, steps)]
    }
where:
  - require: x.is_quantized and is_fixed(x.size) and x.size > 0 and units > 0
    because: Its input must be quantised, have a fixed shape, and not be empty.
  - require: steps <= 512
    because: Each step has commands of its own, so there can be at most 512. Give a longer sequence in several runs.
  - require: all([t.is_const for t in node.inputs[1:13]]) and all([zero_of(w) == 0 for w in node.inputs[1:9]])
    because: The weights and the biases must be constants, and the weights' zero points 0.
  - require: |
      all([lstm_totals_fit(x, node.inputs[1 + g], node.inputs[9 + g])
           and lstm_totals_fit(hidden, node.inputs[5 + g], none) for g < 4])
        and scales_without_overflow(1 << 30, ldexp(1.0, -30) / float64(hidden.scale))
    because: No sum of products may overflow, with its bias or once it is scaled.
rewrite: |
  # The gates in the order of their use: cell, input, forget and output.
  let groups = are_together ? [[2, 0, 1, 3]] : [[2], [0], [1], [3]]
  let from_input = [lstm_filters(x, node.inputs[1:5][gates], node.inputs[9:13][gates]) for gates in groups]
  let from_hidden = [lstm_filters(hidden, node.inputs[5:9][gates], none) for gates in groups]
  let rounding = x.dtype == int16 ? "natural" : "double"
  let limit = saturate<int16>(float64(cell_clip) / cell.scale)
  let cell_bits = int(round(-log2(cell.scale)))
  let into_cell, into_hidden = [npu_gain(ldexp(1.0, -30) / float64(state.scale)) for state in [cell, hidden]]
  let forgetting = npu_gain(ldexp(1.0, -15))

  let size = replace([batch, batch], axis, 1)
  let image = Reshape(x, shape=[1, replace(size, axis, steps)..., x.shape[2]])
  # A trail has the latest cell state, and then every hidden state so far.
  let trail = fold(trail = [Reshape(state, shape=[1, size..., units]) for state in [cell, hidden]], block < len(edges) - 1) {
    let span = replace(size, axis, edges[block + 1] - edges[block])
    let inputs = npu.Slice(image, starts=replace([0, 0, 0], axis, edges[block]), size=[span..., x.shape[2]])
    let ahead = not are_together and span == size ? none
      : [npu.Conv(inputs, filters..., size=span, x_zero_point=x.zero_point, rounding=rounding, dtype=int16) for filters in from_input]
    fold(before = trail, t < span[axis]) {
      let given = ahead == none ? none
        : [npu.Slice(totals, starts=replace([0, 0, 0], axis, t), size=[size..., totals.shape[3]]) for totals in ahead]
      # A sigmoid must see totals that are saturated. A tanh is flat by then, so an addition can apply it.
      let gates = not are_together ? none : {
        let recalled = npu.Conv(before[-1], from_hidden[0]..., size=size, x_zero_point=hidden.zero_point,
                                rounding=rounding, dtype=int16)
        let totals = npu.Elementwise(recalled, given[0], mode="add")
        let shares = npu.Pool(npu.Slice(totals, starts=[0, 0, units], size=[size..., 3 * units]), multiplier=3, activation="sigmoid")
        [npu.Pool(npu.Slice(totals, starts=[0, 0, 0], size=[size..., units]), multiplier=3, activation="tanh"),
         [npu.Slice(shares, starts=[0, 0, k * units], size=[size..., units]) for k < 3]...]
      }
      # The news, the part of it that is admitted, the next cell state and the next hidden one. Each takes one gate.
      let stages = fold(done = [], k < 4) {
        let gate = are_together ? gates[k] : {
          let halves = [
            given != none ? given[k]
              : npu.Conv(inputs, from_input[k]..., size=size, x_zero_point=x.zero_point, rounding=rounding, dtype=int16),
            npu.Conv(before[-1], from_hidden[k]..., size=size, x_zero_point=hidden.zero_point, rounding=rounding, dtype=int16)]
          k == 0 ? npu.Elementwise(halves..., mode="add", multiplier=3, activation="tanh")
            : npu.Pool(npu.Elementwise(halves..., mode="add"), multiplier=3, activation="sigmoid")
        }
        let stage = k == 0 ? gate
          : k == 1 ? npu.Elementwise(done[0], gate, mode="mul", multiplier=into_cell[0], shift=into_cell[1])
          : k == 2 ? npu.Elementwise(npu.Elementwise(gate, before[0], mode="mul", multiplier=forgetting[0], shift=forgetting[1]),
                                     done[1], mode="add", clamp=cell_clip > 0 ? [-limit, limit] : npu_range(int16), quant=cell.quant)
          : npu.Elementwise(npu.Pool(done[2], multiplier=3 << max(12 - cell_bits, 0), shift=max(cell_bits - 12, 0), activation="tanh"),
                            gate, mode="mul", multiplier=into_hidden[0], shift=into_hidden[1], y_zero_point=hidden.zero_point,
                            dtype=hidden.dtype, quant=hidden.quant)
        [done..., stage]
      }
      [stages[2], before[1:]..., stages[3]]
    }
  }
  let outputs = npu.Assemble(trail[2:]..., size=[image.shape[1:3]..., units], starts=[d == axis ? t : 0 for t < steps, d < 3])
  [Reshape(y.quant == hidden.quant ? outputs : Relabel(outputs, quant=y.quant), shape=y.shape),
   Reshape(trail[-1], shape=hidden.shape), Reshape(trail[0], shape=cell.shape)]
tests:
  - given: &layer
      x: "int8[2,2,3] q(0.02, -9)"
      w: "const int8[2,3] q(0.01, 0)"
      v: "const int8[2,3] q(0.02, 0)"
      r: "const int8[2,2] q(0.03, 0)"
      s: "const int8[2,2] q(0.02, 0)"
      b: "const int32[2] in [-9000, 9000]"
      hidden: "int8[2,2] q(0.007, 3)"
      cell: "int16[2,2] q(1.0 / 2048, 0)"
    graph: &lstm tfl.LSTM(x, w, v, w, v, r, r, s, s, b, b, b, b, hidden, cell, cell_clip=3)
  - given:
      x: "int16[3,1,40] q(0.0001, 0)"
      w: "const int8[1,40] q(0.002, 0)"
      v: "const int8[1,40] q(0.003, 0)"
      r: "const int8[1,1] q(0.03, 0)"
      b: "const int64[1] in [-900000, 900000]"
      hidden: "int16[1,1] q(1.0 / 30000, 0)"
      cell: "int16[1,1] q(1.0 / 8192, 0)"
    graph: tfl.LSTM(x, w, v, v, w, r, r, r, r, b, b, b, b, hidden, cell, time_major=true)
  - given: {x: "float32[1,1,1]", w: "const float32[1,1]", b: "const float32[1]", h: "float32[1,1]"}
    graph: tfl.LSTM(x, w, w, w, w, w, w, w, w, b, b, b, b, h, h)
    refused: must be quantised
  - given: {<<: *layer, x: "int8[2,513,3] q(0.02, -9)"}
    graph: *lstm
    refused: at most 512
  - given: {<<: *layer, w: "const int8[2,3] q(0.01, 5)"}
    graph: *lstm
    refused: zero points 0
  - given: {<<: *layer, b: "const int32[2] = [0, 2147483647]"}
    graph: *lstm
    refused: may overflow
---
functions: |
  fn lstm_gain(x: tensor, w: tensor) { float64(x.scale) * w.scale * 4096 }

  fn lstm_totals_fit(x: tensor, w: tensor, b: tensor) {
    let gain = lstm_gain(x, w)
    let products = farthest_steps(x) * weight_magnitudes(w, 0, 0)
    let total = max(b == none ? products : products + abs(clamp(values(b), -(1 << 40), 1 << 40)))
    x.dtype == int16 ? total < 1 << 39 and total * gain < 1 << 30 and gain < 1 << 13 : scales_without_overflow(total, gain)
  }

  # The constants of the convolution that gives what `x` adds to some gates.
  fn lstm_filters(x: tensor, weights: tensors, biases: tensors) {
    let units, depth = weights[0].shape
    let scales = [quantize_multiplier(lstm_gain(x, w)) for w in weights]
    let is_wide = x.dtype == int16
    let count = len(weights)
    [reshape(concat([plain(w) for w in weights], 0), [count * units, 1, 1, depth]),
     tensor<int64>(biases == none ? repeat(0, count * units) : values(concat([plain(b) for b in biases], 0))),
     tensor<int64>([is_wide ? short_multiplier(scale[0], 15) : scale[0] for scale in scales, _ < units]),
     tensor<int64>([(is_wide ? 15 : 31) - scale[1] for scale in scales, _ < units])]
  }
