format: 1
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
