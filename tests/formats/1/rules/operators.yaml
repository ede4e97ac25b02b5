# Every key of an operator and of a domain.
format: 1
domain: org.frozen
doc: The operators of these files.
aliases: [frozen]
latest: 2
---
op: frozen.Gain
doc: Multiplies each element, and adds an offset or takes it away.
tags: [elementwise, frozen]
inputs: {x: float32 | int8, offset: optional like x}
attrs:
  by: {type: float, default: 1}
  mode: {type: string, default: add, values: [add, subtract]}
  is_fused: {type: bool, default: false, internal: true}
let:
  sign: 'mode == "add" ? 1 : -1'
where:
  - require: by != 0
    because: The gain must not be {by}.
outputs: {y: like x}
compute: y[i...] = x[i...] * by + sign * (offset[0] else 0)
quantized_compute: y[i...] = saturate<int8>(x[i...] * int(by))
in_place: [x]
onnx:
  - type: Gain
    domain: org.frozen
    until: 1
    defaults: {by: 3}
  - type: Gain
    domain: org.frozen
    since: 2
    inputs: [x, by, offset]
    options: {negative: int = 0}
    attrs: {mode: 'negative == 1 ? "subtract" : "add"'}
    where:
      - require: negative in [0, 1] and output_count == 1
        because: It must be added or subtracted.
tflite:
  - {op: LEAKY_RELU, options: {alpha: float32}, attrs: {by: alpha}, inputs: [x]}
  - code: 101
    inputs: [x, _]
    where:
      - require: y.shape == x.shape
        because: The shape must stay.
tests:
  - given: {x: "float32[2] = [1, 2]", offset: "const float32[1] = [0.5]"}
    attrs: {by: 0.1, mode: subtract}
    expect: {y: [-0.4, -0.3001]}
    tolerance: 1e-3
  - given: {x: "int8[2] q(0.5, 0) = [3, 100]"}
    attrs: {by: 2}
    expect: {y: "int8[2] q(0.5, 0) = [6, 127]"}
  - given: {x: "float32[N,2] in [-1, 1]"}
    attrs: {by: 0}
    refused: must not be 0
---
op: frozen.Total
doc: Adds its input to a state.
inputs: {x: float32, state: like x}
outputs: {y: like x}
compute: y[i...] = x[i...] + state[i...]
tags: [commutative]
tflite: {custom: FrozenTotal, updates: {state: y}}
tests:
  - given: {x: "float32[1] = [1]", state: "float32[1] = [2]"}
    expect: {y: [3]}
---
op: frozen.Pairs
doc: Adds each row to the next.
inputs: {x: int8}
outputs: {y: {dtype: int16, shape: "[x.shape[0], x.shape[1] - 1, x.shape[2]]"}}
compute: y[n, r, c] = x[n, r, c] + x[n, r + 1, c]
window: {input: x, axis: 1, rows: "[row, row + 2]"}
bounds: "[-256, 254]"
tests:
  - given: {x: "int8[1,3,1] = [100, 100, -1]"}
    expect: {y: "int16[1,2,1] = [200, 99]"}
---
op: frozen.Sort
doc: Gives the positive elements, their count, and for each further input its size along an axis.
inputs: {x: int32, others: shape_only variadic number}
attrs:
  axis: {type: int, default: -1, normalize: "axis < 0 ? axis + others[0].rank : axis"}
  to: dtype
  table: {type: tensor, default: none}
  ints: {type: ints, default: []}
  floats: {type: floats, default: [0.5]}
  strings: {type: strings, default: [one, two]}
outputs:
  kept: {dtype: x.dtype, shape: "[at_most(x.size)]"}
  total: {dtype: int32, shape: [], optional: true}
  sizes: {dtype: to, shape: "[index + 1]", count: len(others), quant: none}
compute: |
  require table == none and len(ints) == 0 and floats == [0.5] and strings == ["one", "two"], "The defaults differ."
  var count: int32 = 0
  for i < x.size {
    if x[i] > 0 { kept[count] = x[i]; count += 1 }
  }
  kept.shape[0] = count
  total[] = count
  for k in range(len(others)) {
    let size = sizes[k]
    size[i] = others[k].shape[axis]
  }
tests:
  - given: {x: "int32[3] = [4, -1, 6]", others: ["float32[2,3]", "int8[1,5]"]}
    attrs: {to: uint8}
    expect: {kept: "int32[2] = [4, 6]", total: [2], sizes: [[3], [5, 5]]}
---
op: frozen.Flat
doc: The same bytes, with one dimension.
inputs: {x: any}
outputs: {y: {dtype: x.dtype, shape: "[x.size]", quant: x.quant}}
view: x
tests:
  - given: {x: "int8[2,1] = [1, 2]"}
    expect: {y: "int8[2] = [1, 2]"}
---
op: frozen.Double
doc: Doubles each element.
inputs: {x: float32}
outputs: {y: like x}
expand: frozen.Gain(x, by=2)
tests:
  - given: {x: "float32[1] = [3]"}
    expect: {y: [6]}
