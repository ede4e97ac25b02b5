format: 1
rule: rtl-label-select
doc: PE scores are compared with the best so far in each cycle.
phase: specialize
targets: [rtl]
match: y = (ArgMax | tfl.ArgMax)(x, axis=axis, **_)
params:
  PE: hls_widths(x.shape[axis])
let:
  folds: x.shape[axis] / PE
where:
  - require: x.dtype.is_int and hls_share_steps([x]) and product(x.shape[axis + 1:]) == 1
    because: The scores must be integers along the last axis, with one scale at most.
  - require: not (node.select_last_index else false)
    because: Of equal scores, the first must count.
kernel:
  source: rg_label_select.v
  defines: {PE: PE, FOLDS: folds, X_BITS: x.dtype.bits, X_FORMAT: rtl_format(x.dtype), Y_BITS: y.dtype.bits}
  call: rg_label_select(x, y)
  streams:
    x: {width: PE}
    y: {width: 1, step: word * folds + folds - 1}
  figures:
    cycles: x.size / PE
    depth: 2 + rtl_levels(PE)
    price: fpga_logic(8, 10) + fpga_counter(folds) + PE * (x.dtype.bits + rtl_levels(x.shape[axis])) * fpga_logic(2, 2)
tests:
  - given: {x: "int3[5,6]"}
    graph: ArgMax(x, axis=1)
    target: rtl-icarus
  - given: {x: "int8[2,10] q(0.5, 3)"}
    graph: tfl.ArgMax(x, axis=1)
    target: rtl-icarus
  - given: {x: "int3[5,6]"}
    graph: ArgMax(x, axis=0)
    refused: along the last axis
  - given: {x: "int3[5,6]"}
    graph: ArgMax(x, axis=1, select_last_index=true)
    refused: the first must count
