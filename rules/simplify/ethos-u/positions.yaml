format: 1
rule: integer-position
doc: With one positive scale, the integers are in the order of their values.
phase: simplify
targets: [ethos-u]
match: y = (ArgMax | ArgMin)(shared Dequantize(x), **attrs)
where:
  - require: len(x.scales) == 1 and x.dtype.bits <= 16 and x.scale >= 1e-30 and x.scale <= 1e30
    because: The input must have at most 16 bits, and one scale at which float32 tells all its values apart.
rewrite: apply(y.node, Relabel(x), **attrs)
tests:
  - given: {x: "int8[3,10] q(0.05, 3)"}
    graph: ArgMax(Dequantize(x), axis=1)
    becomes: ArgMax(Relabel(x), axis=1)
  - given: {x: "int8[2,10] q([0.05, 2], 0, 0)"}
    graph: ArgMin(Dequantize(x))
    refused: one scale
