format: 1
rule: hls-label-select
doc: PE scores are compared with the best so far in each cycle.
phase: specialize
targets: [hls]
match: y = (ArgMax | tfl.ArgMax)(x, axis=axis, **_)
params:
  PE: hls_widths(x.shape[axis])
let:
  folds: x.shape[axis] / PE
where:
  - require: x.dtype.is_int and x.dtype != uint64 and hls_share_steps([x]) and product(x.shape[axis + 1:]) == 1
    because: The scores must be integers along the last axis, with one scale at most.
  - require: not (node.select_last_index else false)
    because: Of equal scores, the first must count.
kernel:
  source: label_select.hpp
  defines: {VECTORS: y.size, LABELS: "x.shape[axis]"}
  call: label_select(x, y)
  streams:
    x: {width: PE}
    y: {width: 1, step: word * folds + folds - 1}
  figures: {cycles: x.size / PE, luts: "50 + PE * (2 * x.dtype.bits + bit_length(x.shape[axis]))"}
tests:
  - given: {x: "int3[5,6]"}
    graph: ArgMax(x, axis=1)
  - given: {x: "int8[2,10] q(0.5, 3)"}
    graph: tfl.ArgMax(x, axis=1)
  - given: {x: "int3[5,6]"}
    graph: ArgMax(x, axis=0)
    refused: along the last axis
  - given: {x: "int3[5,6]"}
    graph: ArgMax(x, axis=1, select_last_index=true)
    refused: the first must count
