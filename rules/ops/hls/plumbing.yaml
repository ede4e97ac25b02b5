# What the back end puts between stages. The target's settings name them.
format: 1
op: hls.Duplicate
doc: Gives a stream a second reader.
inputs: {x: any}
where:
  - require: not x.is_quantized
    because: A stream has no quantisation.
outputs: {first: like x, second: like x}
compute: |
  first[i...] = x[i...]
  second[i...] = x[i...]
onnx: []
tests:
  - given: {x: "int4[2] = [1, -2]"}
    expect: {first: [1, -2], second: [1, -2]}
---
op: hls.ConvertWidth
doc: The same elements, read in words of `x_width` and written in words of `y_width`.
inputs: {x: any}
attrs: {x_width: int, y_width: int}
where:
  - require: not x.is_quantized
    because: A stream has no quantisation.
  - require: x_width > 0 and y_width > 0 and x.size % x_width == 0 and x.size % y_width == 0
    because: Both widths must divide the {x.size} elements.
outputs: {y: like x}
compute: y[i...] = x[i...]
onnx: []
tests:
  - given: {x: "int4[2] = [1, -2]"}
    attrs: {x_width: 1, y_width: 2}
    expect: {y: [1, -2]}
