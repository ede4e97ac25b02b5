format: 1
rule: npu-arithmetic-within-int32
doc: Where no result overflows, the NPU's saturation does no harm. That can be tried out, if the operand is a function of a narrow integer.
phase: simplify
targets: [ethos-u]
priority: -3
match: y = (tfl.Add | tfl.Sub | tfl.Mul)(a, const b)
let:
  chain: chain_to(y, ["elementwise"], [])
  x: chain_source(chain)
  mode: npu_mode_of(node)
where:
  - require: |
      y.dtype == int32 and not y.is_quantized and chain != none and all([is_uniform(node) for node in chain])
        and x.dtype in [uint8, int8, int16]
    because: It must be plain int32, and end a chain from 8 or 16 bits whose constants are single numbers.
  - require: |
      let every = with_quant(tensor<x.dtype>(k < 1 << x.dtype.bits) { k + x.dtype.min }, x.quant)
      let ends = overall_bounds(evaluate(a, x, every))
      is_within([npu_whole_result(mode, end, only_element(b)) for end in ends], int32.min, int32.max)
    because: No result may overflow.
rewrite: npu.Saturating(a, b, mode=mode)
tests:
  - given: &narrow {x: "int8[3]"}
    graph: tfl.Sub(tfl.Mul(Cast(x, to=int32), 256), 333)
    becomes: npu.Saturating(npu.Saturating(_, _, mode="mul"), _, mode="sub")
  - given: *narrow
    graph: tfl.Mul(Cast(x, to=int32), 1 << 25)
    refused: may overflow
  - given: {x: "int32[3]"}
    graph: tfl.Add(x, 1)
    refused: from 8 or 16 bits
