# A Gather of channels moves back to the layer that makes them, which then makes only those.
format: 1
rule: prune-filters
doc: Picking some of a layer's channels is running only their filters.
phase: simplify
targets: [device]
match: |
  sums = (tfl.Conv2D | tfl.FullyConnected)(x, const w, optional const b, **attrs)
  y = Gather(sums, const kept, axis=axis)
where:
  - require: picks_channels(y, sums, kept, axis) and has_own_filters(sums)
    because: It must pick at most as many channels as there are, from a layer that is not grouped.
rewrite: apply(sums.node, x, picked(w, kept, 0), picked(b, kept, 0), quant=sums.quant, **attrs)
tests:
  - given: {x: "int8[1,3,3,2] q(0.5, -3)", w: "const int8[3,2,2,2] q([0.01, 0.02, 0.03], 0, 0)", b: "const int32[3] in [-999, 999]", k: "const int32[2] = [2, 0]"}
    graph: Gather(tfl.Conv2D(x, w, b, quant=q(2, 1)), k, axis=3)
    becomes: tfl.Conv2D(x, _, _)
  - given: {x: "float32[2,3]", w: "const float32[4,3]", k: "const int32[3] = [1, 1, -1]"}
    graph: Gather(tfl.FullyConnected(x, w), k, axis=1)
    becomes: tfl.FullyConnected(x, _)
  - given: {x: "float32[1,1,1,2]", w: "const float32[2,1,1,1]", k: "const int32[1] = [1]"}
    graph: Gather(tfl.Conv2D(x, w), k, axis=3)
    refused: not grouped
---
rule: prune-through-channelwise
doc: Where each channel of the result depends on that channel alone, they can be picked first.
phase: simplify
targets: [device]
match: |
  between = (tfl.DepthwiseConv2D | tfl.AveragePool2D | tfl.MaxPool2D | Reshape | Flatten | Lookup | @unary)(x, const rest..., **attrs)
  y = Gather(between, const kept, axis=axis)
where:
  - require: picks_channels(y, between, kept, axis) and keeps_channels_apart(between.node) and can_lose_channels(x)
    because: It must pick channels that are kept apart, back to a layer that nothing else reads.
rewrite: |
  let fewer = Gather(x, kept, axis=x.rank - 1)
  between.op in ["Reshape", "Flatten"] ? Reshape(fewer, shape=y.shape)
    : between.op == "tfl.DepthwiseConv2D"
      ? apply(between.node, fewer, picked(rest[0], kept, 3), picked(rest[1], kept, 0), quant=between.quant, **attrs)
    : apply(between.node, fewer, rest..., quant=between.quant, **attrs)
tests:
  - given:
      x: "int8[1,3,3,2] q(0.5, -3)"
      v: "const int8[3,1,1,2] q(0.01, 0)"
      w: "const int8[1,2,2,3] q([0.01, 0.02, 0.03], 0, 3)"
      b: "const int32[3] in [-999, 999]"
      k: "const int32[2] = [2, 0]"
    graph: Gather(tfl.DepthwiseConv2D(tfl.Conv2D(x, v, quant=q(1, 0)), w, b, quant=q(3, 1)), k, axis=3)
    becomes: tfl.DepthwiseConv2D(Gather(_, k), _, _)
  - given: {x: "float32[1,2,2,2]", v: "const float32[3,1,1,2]", k: "const int32[1] = [1]"}
    graph: Gather(Flatten(tfl.MaxPool2D(tfl.Conv2D(x, v), kernel=[2, 2])), k, axis=1)
    becomes: Reshape(tfl.MaxPool2D(Gather(_, k, axis=3)))
  - given: {x: "float32[1,2,2,2]", k: "const int32[1] = [1]"}
    graph: Gather(tfl.MaxPool2D(x, kernel=[2, 2]), k, axis=3)
    refused: back to a layer
---
functions: |
  fn picks_channels(y: tensor, x: tensor, kept: tensor, axis: int) {
    axis == x.rank - 1 and kept.rank == 1 and kept.size > 0 and kept.size <= x.shape[-1] and y.quant == x.quant
      and is_fixed(x.size) and x.size > 0 and all(values(kept) >= -x.shape[-1]) and all(values(kept) < x.shape[-1])
  }

  fn has_one_scale(x: tensor) { not x.is_quantized or len(x.scales) == 1 }

  # Whether each channel of a layer's result `y` has a constant filter over all of the input's channels.
  fn has_own_filters(y: tensor) {
    has_one_scale(y) and len(variables_of(y.node)) == 1 and not y.node.inputs[0].is_const
      and (y.op != "tfl.Conv2D" or y.node.inputs[1].shape[3] == y.node.inputs[0].shape[3])
  }

  fn keeps_channels_apart(node: node) {
    let x, y = [node.inputs[0], node.outputs[0]]
    not x.is_const and x.rank > 0 and y.rank > 0 and x.shape[-1] == y.shape[-1] and len(variables_of(node)) == 1
      and has_one_scale(x) and has_one_scale(y) and (node.op not in ["Reshape", "Flatten"] or x.quant == y.quant)
  }

  # Whether a Gather of the channels of `x` would be taken into a layer by the rules here.
  fn can_lose_channels(x: tensor) {
    let through = ["tfl.DepthwiseConv2D", "tfl.AveragePool2D", "tfl.MaxPool2D", "Reshape", "Flatten", "Lookup", "unary"]
    leads_back_to(x, through, ["tfl.Conv2D", "tfl.FullyConnected"])
  }

  # Whether `x` comes from one of `layers` by operators that keep its channels apart, with nothing else reading them.
  fn leads_back_to(x: tensor, through: strings, layers: strings) {
    let chain = chain_to(x, through, [])
    let source = source_of(x, chain)
    source != none and source.op in layers and source.uses == 1 and has_own_filters(source)
      and all([node.outputs[0].uses == 1 and keeps_channels_apart(node) for node in chain])
  }

  # Some slices of a constant along an axis, with their scales.
  fn picked(t: tensor, kept: tensor, axis: int) {
    t == none ? none : {
      let places = [from_front(k, t.shape[axis]) for k in values(kept)]
      let slices = tensor<t.dtype>(i... < replace(t.shape, axis, len(places))) { t[replace(i, axis, places[i[axis]])...] }
      with_quant(slices, t.is_quantized and t.quant.axis == axis ? q(t.scales[places], t.zero_points[places], axis) : t.quant)
    }
  }
