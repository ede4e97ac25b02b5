# Trained models have channels that are constant for every possible input, and others that nothing reads.
format: 1
rule: prune-constant-filters
doc: A filter whose result is the same for every input needs only a bias. What it read may then be unread.
phase: simplify
targets: [device]
priority: -3
match: y = (tfl.Conv2D | tfl.DepthwiseConv2D | tfl.FullyConnected)(x, const w, optional const b, **attrs)
let:
  axis: 'y.op == "tfl.DepthwiseConv2D" ? 3 : 0'
  results: channel_bounds(y)
  constant: constant_channels(results)
  weights: centred(w)
where:
  - require: is_prunable_layer(x, w, b, y)
    because: The layer must be quantised.
  - require: not is_all(constant, false) and any_weight_in(weights, constant, axis)
    because: A filter that has weights must give the same result for every input.
rewrite: |
  let totals = total_bounds(x, w, b, node.pads else [0], axis)[0]
  # Such filters often have tiny scales, which fast kernels refuse. Where each has its own, it gets a usual one.
  let is_tamed = len(w.scales) > 1 and y.dtype.bits == 8 and y.scale / x.scale > 1e-30 and y.scale / x.scale < 1e30
  let scales = [is_tamed and constant[m] ? y.scale / x.scale / 256 : w.scales[m] for m < len(w.scales)]
  let type = total_type(x, b)
  let bias = tensor<type>(m < constant.size) {
    wrap<type>(not constant[m] ? (b[m] else 0) : is_tamed ? 256 * (results[0][m] - y.zero_point) : totals[m])
  }
  let zero = weight_zero_point(w)
  let emptied = tensor<w.dtype>(i... < w.shape) { constant[i[axis]] ? zero : w[i...] }
  apply(y.node, x, with_quant(emptied, q(scales, w.zero_points, axis)), bias, **attrs)
tests:
  - given:
      x: "int8[1,3,3,2] q(0.5, -3)"
      w: "const int8[3,2,2,2] q([0.01, 1e-9, 0.01], 0, 0)"
      b: "const int32[3] = [5, 2000000000, -900000]"
    graph: tfl.Conv2D(x, w, b, pads=[1, 0, 0, 1], clamp=[0, inf], quant=q(0.3, 7))
  - given: {x: "uint8[2,2] q(0.5, 100)", w: "const uint8[2,2] q(0.01, 128) = [129, 127, 0, 255]", b: "const int32[2] = [-3000, 0]"}
    graph: tfl.FullyConnected(x, w, b, clamp=[0, 6], quant=q(0.1, 0))
  - given: {x: "int16[1,2,2,2] q(0.001, 0)", w: "const int8[1,2,2,2] q([1e-12, 0.01], 0, 3)"}
    graph: tfl.DepthwiseConv2D(x, w, quant=q(0.01, 0))
  - given: {x: "float32[1,2]", w: "const float32[2,2]"}
    graph: tfl.FullyConnected(x, w)
    refused: must be quantised
  - given: {x: "int8[1,2] q(0.5, 0)", w: "const int8[1,2] q(0.01, 0) = [1, 0]"}
    graph: tfl.FullyConnected(x, w, quant=q(0.3, 0))
    refused: the same result for every input
---
rule: prune-dead-inputs
doc: A layer needs no channel whose weights are all zero, and a constant channel is part of its bias.
phase: simplify
targets: [device]
priority: -4
match: y = (tfl.Conv2D | tfl.FullyConnected)(x, const w, optional const b, **attrs)
let:
  source: 'x.op in ["Reshape", "Flatten"] ? x.node.inputs[0] : x'
  channels: source.shape[-1]
  weights: by_channel(centred(w), channels)
  ends: channel_bounds(source)
  # At a border, padding takes the place of a constant, so only one that is zero can go.
  folded: constant_channels(window_bounds(source, node.pads else [0], x.zero_point))
  live: live_channels(weights, folded)
  count: kept_count(live, channels, channel_multiple[0])
where:
  - require: is_prunable_layer(x, w, b, y)
    because: The layer must be quantised.
  - require: can_lose_channels(source) and x.uses == 1 and reads_whole_pixels(x, w, source)
    because: The input must come from a layer that nothing else reads, with its channels kept apart.
  - require: count < channels or (len(live) > 0 and not is_all(folded, false))
    because: A channel must be constant, or enough unread to leave a smaller multiple of {channel_multiple[0]}.
rewrite: |
  # Copies of a live channel fill the count up. They keep nothing else alive, and get no weights.
  let kept = [live..., repeat([live..., 0][0], count - len(live))...]
  let taps = weights.shape[1]
  let zero = weight_zero_point(w)
  let narrow = tensor<w.dtype>(m < w.shape[0], k < taps, c < count) { wrap<w.dtype>(zero + (c < len(live) ? weights[m, k, kept[c]] : 0)) }
  let type = total_type(x, b)
  let bias = tensor<type>(m < w.shape[0]) {
    wrap<type>((b[m] else 0) + sum<int64>(c < channels) {
      folded[c] ? (ends[0][c] - x.zero_point) * sum<int64>(k < taps) { weights[m, k, c] } : 0
    })
  }
  let fewer = Gather(source, tensor<int32>(kept), axis=source.rank - 1)
  let input = source == x ? fewer : Reshape(fewer, shape=replace(x.shape, -1, x.shape[-1] / channels * count))
  apply(y.node, input, with_quant(reshape(narrow, replace(w.shape, -1, w.shape[-1] / channels * count)), w.quant), bias, **attrs)
tests:
  - given:
      x: "int8[1,2,2,1] q(0.5, -3)"
      v: "const int8[6,1,1,1] q(0.01, 0) = [0, 50, 0, -70, 0, 90]"
      a: "const int32[6] = [-900, 0, 900, 0, 0, 0]"
      w: "const int8[2,2,2,6] q([0.01, 0.02], 0, 0)"
    graph: |
      let between = tfl.Conv2D(x, v, a, clamp=[0, inf], quant=q(0.3, -100))
      tfl.Conv2D(between, w, pads=[1, 1, 0, 0], quant=q(1, 0))
    target: c
    becomes: tfl.Conv2D(Gather(_, _, axis=3), _, _)
  - given:
      x: "uint8[1,1,2,1] q(0.5, 120)"
      v: "const uint8[5,1,1,1] q(0.01, 128) = [128, 200, 10, 255, 60]"
      a: "const int32[5] = [900, 0, 0, 0, 0]"
      w: "const uint8[1,10] q(0.01, 100) = [9, 100, 1, 2, 3, 200, 100, 4, 5, 6]"
      b: "const int32[1]"
    graph: tfl.FullyConnected(Flatten(tfl.Conv2D(x, v, a, quant=q(0.6, 128))), w, b, quant=q(2, 128))
    target: c
    becomes: tfl.FullyConnected(Reshape(Gather(_, _), shape=[1, 8]), _, _)
  - given: {x: "float32[1,2]", w: "const float32[2,2]"}
    graph: tfl.FullyConnected(x, w)
    target: c
    refused: must be quantised
  - given: {x: "int8[1,8] q(0.5, 0)", w: "const int8[1,8] q(0.01, 0) = [1, 0, 0, 0, 0, 0, 0, 0]"}
    graph: tfl.FullyConnected(x, w, quant=q(0.3, 0))
    target: c
    refused: must come from a layer
  - given: {x: "int8[1,1] q(0.5, 0)", v: "const int8[4,1] q(0.01, 0) = [50, 60, 70, 80]", w: "const int8[1,4] q(0.01, 0) = [1, 2, 3, 0]"}
    graph: tfl.FullyConnected(tfl.FullyConnected(x, v, quant=q(0.3, 0)), w, quant=q(0.3, 0))
    target: c
    refused: a smaller multiple of 4
---
functions: |
  fn is_prunable_layer(x: tensor, w: tensor, b: tensor, y: tensor) {
    x.is_quantized and w.is_quantized and y.is_quantized and len(x.scales) == 1 and len(y.scales) == 1
      and max(x.dtype.bits, w.dtype.bits, y.dtype.bits) <= 16 and is_fixed(x.size) and x.size > 0 and x.rank > 0
      and (b == none or b.dtype == total_type(x, b))
  }

  fn constant_channels(pair: tensors) { tensor<bool>(c < pair[0].size) { pair[0][c] == pair[1][c] } }

  # Whether any of the chosen slices along `axis`, the first or the last, has a weight.
  fn any_weight_in(weights: tensor, chosen: tensor, axis: int) {
    let slices = reshape(weights, around_axes(weights.shape, axis, 1))
    max<bool>(m < chosen.size) { chosen[m] and max<bool>(j < slices.shape[0], k < slices.shape[2]) { slices[j, m, k] != 0 } }
  }

  # The channels that are not folded, and for which weights [filters, taps, channels] have one other than zero.
  fn live_channels(weights: tensor, folded: tensor) {
    let is_read = values(tensor<bool>(c < folded.size) {
      var found: bool = false
      for m < weights.shape[0] while not found and not folded[c] {
        found = max<bool>(k < weights.shape[1]) { weights[m, k, c] != 0 }
      }
      found
    })
    [c for c < folded.size if is_read[c]]
  }

  fn kept_count(live: ints, channels: int, multiple: int) { min(ceil_div(max(len(live), 1), multiple) * multiple, channels) }

  # Whether the last axes of `x` and of its weights are whole pixels of `source`.
  fn reads_whole_pixels(x: tensor, w: tensor, source: tensor) {
    x.quant == source.quant and x.shape[-1] % source.shape[-1] == 0
      and (w.rank == 2 ? w.shape[1] % x.shape[-1] == 0 : w.shape[-1] == x.shape[-1])
  }
