format: 1
rule: drop-identity
doc: An Identity gives its input. So does a Dropout outside training, and a join or a comparison of one operand.
phase: simplify
priority: 1
match: (Identity | Dropout | Concat | Sum | Mean | Max | Min)(x, **_)
rewrite: x
tests:
  - given: {x: "float32[2]"}
    graph: Identity(Relu(x))
    becomes: Relu(x)
  - given: {x: "float32[2]"}
    graph: Concat(Dropout(x), axis=0)
    becomes: x
---
rule: drop-idle-reshape
doc: A change of shape that ends where it began does nothing.
phase: simplify
priority: 1
match: y = (Reshape | Flatten | Expand | Tile | CenterCropPad)(x, **_)
where:
  - require: y.shape == x.shape
    because: The shape must stay as it is.
rewrite: x
tests:
  - given: {x: "float32[N,4]"}
    graph: Reshape(x, shape=[-1, 4])
    becomes: x
  - given: {x: "float32[2,3]"}
    graph: Expand(x, shape=[1, 3])
    becomes: x
  - given: {x: "float32[2,4]"}
    graph: Reshape(x, shape=[4, 2])
    refused: must stay as it is
---
rule: merge-reshapes
doc: Only the last of several changes of shape matters.
phase: simplify
match: y = Reshape(shared (Reshape | Flatten)(x, **_), **_)
let:
  shape: "[is_fixed(size) ? size : -1 for size in y.shape]"
where:
  - require: len([size for size in shape if size == -1]) <= 1 and 0 not in shape
    because: The result may have one open dimension, and no empty one.
rewrite: Reshape(x, shape=shape)
tests:
  - given: {x: "float32[N,2,3]"}
    graph: Reshape(Flatten(x), shape=[0, 3, 2])
    becomes: Reshape(x, shape=[-1, 3, 2])
  - given: {x: "float32[N,M,4]"}
    graph: Reshape(Reshape(x, shape=[0, 0, 2, 2]), shape=[0, 0, 4, 1])
    refused: one open dimension
