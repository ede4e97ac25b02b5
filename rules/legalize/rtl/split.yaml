format: 1
rule: rtl-split-in-halves
doc: Cutting a tensor into many parts is cutting it in two, and then cutting each half.
phase: legalize
targets: [rtl]
match: parts... = Split(x, axis=axis, split=split)
let:
  half: len(split) / 2
where:
  - require: len(split) > 2 and min(split) > 0
    because: There must be more than two parts, and none may be empty.
  - require: hls_share_steps([x, parts...])
    because: The tensors must have one scale and zero point, or none.
rewrite: |
  let front, back = Split(x, axis=axis, split=[sum(split[:half]), sum(split[half:])])
  [(half == 1 ? [front] : Split(front, axis=axis, split=split[:half]))..., Split(back, axis=axis, split=split[half:])...]
tests:
  - given: {x: "int3[2,6,2]"}
    graph: Split(x, axis=1, split=[2, 1, 3])
  - given: {x: "int8[9] q(0.5, 3)"}
    graph: Split(x, axis=0, split=[2, 1, 3, 2, 1])
  - given: {x: "int3[2,6]"}
    graph: Split(x, axis=1, split=[2, 4])
    refused: more than two
  - given: {x: "int3[2,6]"}
    graph: Split(x, axis=1, split=[2, 0, 4])
    refused: none may be empty
  - given: {x: "int8[3] q(0.5, 3)"}
    graph: Split(x, axis=0, split=[1, 1, 1], quant=q(2, 0))
    refused: one scale
