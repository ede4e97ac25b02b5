format: 1
rule: fuse-activation-into-add
doc: Clamping a sum as it is stored saves a pass over it.
phase: legalize
targets: [c]
match: y = (Relu | Clip)(Add(a, b), optional const low, optional const high)
where:
  # This refuses only on a target of yours that shortens the set.
  - require: y.op in fused_activations  # lint: allow untested-guard
    because: The activation must be one of {fused_activations}.
  - require: y.dtype == float32
    because: The tensors must be float32.
rewrite: tfl.Add(a, b, clamp=activation_clamp(y.op, low, high))
tests:
  - given: {a: "float32[2,3]", b: "float32[3]"}
    graph: Relu(Add(a, b))
    becomes: tfl.Add(a, b, clamp=[0, inf])
  - given: {a: "float64[3]", b: "float64[3]"}
    graph: Relu(Add(a, b))
    refused: must be float32
---
rule: fold-add-into-fully-connected
doc: A constant that is added to each unit is a bias.
phase: legalize
targets: [c]
match: |
  sums = tfl.FullyConnected(x, w, keep_dims=keep_dims)
  y = Add(sums, const bias)
where:
  - require: y.dtype == float32 and y.shape == sums.shape and with_rank(bias.shape, y.rank) == with_rank(w.shape[:1], y.rank)
    because: The constant must be float32, with one value for each unit.
rewrite: tfl.FullyConnected(x, w, reshape(bias, [bias.size]), keep_dims=keep_dims)
tests:
  - given: {x: "float32[2,2,3]", w: "const float32[4,3]", bias: "const float32[4]"}
    graph: Add(bias, tfl.FullyConnected(x, w, keep_dims=true))
    becomes: tfl.FullyConnected(x, w, bias)
  - given: {x: "float32[2,3]", w: "const float32[2,3]", bias: "const float32[2,1]"}
    graph: Add(tfl.FullyConnected(x, w), bias)
    refused: one value for each unit
