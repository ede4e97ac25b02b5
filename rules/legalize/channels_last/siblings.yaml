# Layers that read one tensor, as those for an attention's queries, keys and values do.
format: 1
rule: merge-sibling-layers
doc: Three narrow layers fill a kernel's tiles badly, and each reads all the input. One layer can have all their units.
phase: legalize
targets: [c]
priority: -3
match: |
  first = unpadded_layer(x, w1, b1, clamp, rounding)
  second = unpadded_layer(x, w2, b2, clamp, rounding)
  third = unpadded_layer(x, w3, b3, clamp, rounding)
  [first, second, third]
let:
  layers: "[first, second, third]"
  weights: "[w1, w2, w3]"
  biases: "[b for b in [b1, b2, b3] if b != none]"
  units: "[w.shape[0] for w in weights]"
where:
  - require: all([count in merged_units for count in units])
    because: The units of each layer must number one of {merged_units}.
  # The parts are copied out of the merged result, into memory that the input has left.
  - require: is_fixed(x.size) and x.uses == 3 and w1.shape[-1] == x.shape[-1] and x.size >= max(sum([y.size for y in layers]), 8 * w1.shape[-1])
    because: The input must have at least 8 rows and no other user, and be as large as the results together.
  - require: |
      all([w.shape[1:] == w1.shape[1:] and w.dtype == w1.dtype for w in weights]) and w1.dtype in [float32, int8]
        and all([y.shape[:-1] == first.shape[:-1] and y.dtype == x.dtype and y.quant == first.quant for y in layers])
        and len(biases) in [0, 3] and all([b.dtype == biases[0].dtype for b in biases])
        and (not x.is_quantized or all([weight_zero_point(w) == 0 for w in weights]))
    because: The layers must be alike but for their units, with float32 or symmetric int8 weights, and one quantisation of their results.
  - require: not any([may_join_layer(user) for y in layers, user in y.users])
    because: No layer may be followed by a bias or an activation that it has yet to take in.
rewrite: |
  let stacked = concat([with_quant(w, none) for w in weights], 0)
  let scales = x.is_quantized ? [w.scales[len(w.scales) == 1 ? 0 : m] for w in weights, m < w.shape[0]] : []
  let filters = x.is_quantized ? with_quant(stacked, q(scales, 0, 0)) : stacked
  let bias = len(biases) == 0 ? none : concat([with_quant(b, none) for b in biases], 0)
  let merged = w1.rank == 2
    ? tfl.FullyConnected(x, filters, bias, keep_dims=first.node.keep_dims, clamp=clamp, rounding=rounding, quant=first.quant)
    : tfl.Conv2D(x, filters, bias, clamp=clamp, rounding=rounding, quant=first.quant)
  [Slice(merged, starts=[sum(units[:k + 1]) - units[k]], ends=[sum(units[:k + 1])], axes=[-1]) for k < 3]
tests:
  - given: &floats {x: "float32[2,4,20]", a: "const float32[2,20]", b: "const float32[6,20]", c: "const float32[2,20]"}
    target: cortex-m55
    graph: "[tfl.FullyConnected(x, w, keep_dims=true) for w in [a, b, c]]"
    becomes: Slice(shared tfl.FullyConnected(x, const _), ends=[2])
  - given: &bytes
      x: "int8[1,8,1,7] q(0.1, 3)"
      a: "const int8[2,1,1,7] q([0.01, 0.02], 0, 0)"
      b: "const int8[2,1,1,7] q(0.013, 0)"
      c: "const int8[2,1,1,7] q(0.007, 0)"
      bias: "const int32[2] in [-900, 900]"
    target: cortex-m55
    graph: "[tfl.Conv2D(x, w, bias, clamp=[0, inf], quant=q(0.3, -9)) for w in [a, b, c]]"
    becomes: Slice(shared tfl.Conv2D(x, const _, const _))
  - given: *floats
    target: c
    graph: "[tfl.FullyConnected(x, w) for w in [a, b, c]]"
    refused: must number one of
  - given: *floats
    target: cortex-m55
    graph: "[[tfl.FullyConnected(x, w) for w in [a, b, c]]..., Neg(x)]"
    refused: no other user
  - given: *bytes
    target: cortex-m55
    graph: "[tfl.Conv2D(x, w, quant=q(30 * w.scales[0], 0)) for w in [a, b, c]]"
    refused: one quantisation of their results
  - given: *floats
    target: cortex-m55
    graph: "[Relu(tfl.FullyConnected(x, w)) for w in [a, b, c]]"
    refused: yet to take in
---
pattern: unpadded_layer
doc: A dense layer, or a convolution with no stride, dilation or padding, whose weights and bias are constants.
takes: [x, w, b, clamp, rounding]
match: (tfl.FullyConnected | tfl.Conv2D)(x, const w, optional const b, clamp=clamp, rounding=rounding, keep_dims=_)
---
functions: |
  fn may_join_layer(user: node) { user.op in ["Add", "tfl.Add", "Relu", "Clip", "HardSwish", "tfl.HardSwish"] }
