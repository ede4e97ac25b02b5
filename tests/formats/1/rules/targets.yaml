# Every key of a target.
format: 1
target: frozen-base
doc: A processor with a few operators.
extends: c
backend: c
phases: [simplify, legalize, specialize]
accepts: [frozen, frozen.Pairs]
fallback: c
sets:
  gains: [0.5, 2, 3, 6]
constraints:
  - for: [frozen.Gain]
    require: node.by in gains
    because: The gain must be one of {gains}.
settings:
  alignment: 8
  compiler: [cc, -O1]
---
target: frozen
extends: frozen-base
