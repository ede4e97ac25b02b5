# The same for streamlined layers. They have no bias, so of the constant channels only those that are zero can go.
format: 1
rule: prune-dead-integer-inputs
doc: A layer needs no channel that is always zero, and none whose weights are all zero.
phase: simplify
targets: [device]
priority: -4
match: y = (integer.Conv | integer.Dense)(x, const w, **attrs)
let:
  source: 'x.op in ["Reshape", "Flatten"] ? x.node.inputs[0] : x'
  channels: source.shape[-1]
  weights: by_channel(w, channels)
  live: live_channels(weights, constant_channels(window_bounds(source, [1], 0)))
  count: kept_count(live, channels, channel_multiple[0])
where:
  - require: can_lose_integer_channels(source) and x.uses == 1 and reads_whole_pixels(x, w, source)
    because: The input must come from a layer that nothing else reads, with its channels kept apart.
  - require: count < channels
    because: Enough channels must be zero or unread to leave a smaller multiple of {channel_multiple[0]}.
rewrite: |
  # Dead channels fill the count up, and keep their weights, since bipolar ones have no zero.
  let dead = [c for c < channels if c not in live]
  let kept = sort([live..., dead[:count - len(live)]...])
  let narrow = picked(weights, tensor<int32>(kept), 2)
  let fewer = Gather(source, tensor<int32>(kept), axis=source.rank - 1)
  let input = source == x ? fewer : Reshape(fewer, shape=replace(x.shape, -1, x.shape[-1] / channels * count))
  apply(y.node, input, reshape(narrow, replace(w.shape, -1, w.shape[-1] / channels * count)), **attrs)
tests:
  - given:
      x: "uint2[1,2,2,1]"
      v: "const int2[6,1,1,1] = [1, 1, 1, 1, 1, 1]"
      t: "const int4[6,1] = [1, 7, 2, 7, 7, 3]"
      w: "const int3[2,2,2,6]"
    graph: integer.Conv(integer.Threshold(integer.Conv(x, v, to=uint2), t, to=uint1), w, pads=[1, 0, 0, 1], to=int8)
    target: c
    becomes: integer.Conv(Gather(_, _, axis=3), _)
  - given: {x: "uint2[1,1,2,1]", v: "const int3[5,1,1,1]", w: "const int3[1,10] = [1, 0, 1, 2, 3, -1, 0, 2, 3, 1]"}
    graph: integer.Dense(Flatten(integer.Conv(x, v, to=int6)), w, to=int12)
    target: c
    becomes: integer.Dense(Reshape(Gather(_, _), shape=[1, 8]), _)
  - given: {x: "uint2[1,8]", w: "const int2[1,8] = [1, 0, 0, 0, 0, 0, 0, 0]"}
    graph: integer.Dense(x, w, to=int8)
    target: c
    refused: must come from a layer
  - given: {x: "uint2[1,1]", v: "const int2[4,1] = [1, 1, 1, 1]", w: "const int2[1,4] = [1, 1, 1, 0]"}
    graph: integer.Dense(integer.Dense(x, v, to=uint2), w, to=int8)
    target: c
    refused: a smaller multiple of 4
---
rule: prune-integer-filters
doc: Picking some channels of a streamlined node is working out only those.
phase: simplify
targets: [device]
match: |
  between = (integer.Conv | integer.Dense | integer.DepthwiseConv | integer.Threshold | integer.Table | integer.MaxPool
             | integer.SumPool | integer.Upsample | Reshape | Flatten)(x, optional const rows, **attrs)
  y = Gather(between, const kept, axis=axis)
where:
  - require: picks_channels(y, between, kept, axis) and can_lose_integer_channels(between)
    because: It must pick channels that are kept apart, back to a layer that nothing else reads.
rewrite: |
  let is_layer = between.op in ["integer.Conv", "integer.Dense"]
  let input = is_layer ? x : Gather(x, kept, axis=x.rank - 1)
  let own = rows == none ? none
    : between.op == "integer.DepthwiseConv" ? picked(rows, kept, rows.rank - 1)
    : is_layer or rows.shape[0] > 1 ? picked(rows, kept, 0) : rows
  between.op in ["Reshape", "Flatten"] ? Reshape(input, shape=y.shape)
    : own == none ? apply(between.node, input, **attrs) : apply(between.node, input, own, **attrs)
tests:
  - given: {x: "uint2[1,3,3,2]", v: "const int2[3,1,1,2]", w: "const int3[2,2,3]", t: "const int6[3,1]", k: "const int32[2] = [2, 0]"}
    graph: |
      let sums = integer.DepthwiseConv(integer.Conv(x, v, to=int5), w, to=int10)
      Gather(integer.MaxPool(integer.Threshold(sums, t, to=bipolar), kernel=[2, 2]), k, axis=3)
    becomes: integer.MaxPool(integer.Threshold(integer.DepthwiseConv(integer.Conv(x, _), _), _))
  - given: {x: "uint2[1,2,2,2]", k: "const int32[1] = [1]"}
    graph: Gather(integer.MaxPool(x, kernel=[2, 2]), k, axis=3)
    refused: back to a layer
---
functions: |
  fn can_lose_integer_channels(x: tensor) {
    let through = ["integer.DepthwiseConv", "integer.Threshold", "integer.Table", "integer.MaxPool", "integer.SumPool",
                   "integer.Upsample", "Reshape", "Flatten"]
    leads_back_to(x, through, ["integer.Conv", "integer.Dense"]) and is_fixed(x.size) and x.size > 0
  }
