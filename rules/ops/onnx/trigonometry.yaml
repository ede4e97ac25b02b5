format: 1
op: Sin
doc: Takes the sine of each element.
tags: [elementwise, unary]
inputs: {x: float}
outputs: {y: like x}
in_place: [x]
compute: y[i...] = sin(x[i...])
onnx: {since: 7}
tflite: {op: SIN, where: [{require: not x.is_quantized, because: It must not be quantised.}]}
tests:
  - given: {x: "float32[3] = [-1, 0, 0.5]"}
    expect: {y: [-0.84147098, 0, 0.47942554]}
---
op: Cos
doc: Takes the cosine of each element.
tags: [elementwise, unary]
inputs: {x: float}
outputs: {y: like x}
in_place: [x]
compute: y[i...] = cos(x[i...])
onnx: {since: 7}
tflite: {op: COS, where: [{require: not x.is_quantized, because: It must not be quantised.}]}
tests:
  - given: {x: "float32[3] = [-1, 0, 0.5]"}
    expect: {y: [0.54030231, 1, 0.87758256]}
---
op: Tan
doc: Takes the tangent of each element.
tags: [elementwise, unary]
inputs: {x: float}
outputs: {y: like x}
in_place: [x]
compute: y[i...] = tan(x[i...])
onnx: {since: 7}
tests:
  - given: {x: "float32[3] = [-1, 0, 0.5]"}
    expect: {y: [-1.5574077, 0, 0.54630249]}
---
op: Asin
doc: Takes the arcsine of each element.
tags: [elementwise, unary]
inputs: {x: float}
outputs: {y: like x}
in_place: [x]
compute: y[i...] = asin(x[i...])
onnx: {since: 7}
tests:
  - given: {x: "float32[3] = [-1, 0, 0.5]"}
    expect: {y: [-1.5707963, 0, 0.52359878]}
---
op: Acos
doc: Takes the arccosine of each element.
tags: [elementwise, unary]
inputs: {x: float}
outputs: {y: like x}
in_place: [x]
compute: y[i...] = acos(x[i...])
onnx: {since: 7}
tests:
  - given: {x: "float32[3] = [-1, 0, 0.5]"}
    expect: {y: [3.1415927, 1.5707963, 1.0471976]}
---
op: Atan
doc: Takes the arctangent of each element.
tags: [elementwise, unary]
inputs: {x: float}
outputs: {y: like x}
in_place: [x]
compute: y[i...] = atan(x[i...])
onnx: {since: 7}
tests:
  - given: {x: "float32[3] = [-1, 0, 0.5]"}
    expect: {y: [-0.78539816, 0, 0.46364761]}
---
op: Sinh
doc: Takes the hyperbolic sine of each element.
tags: [elementwise, unary]
inputs: {x: float}
outputs: {y: like x}
in_place: [x]
compute: y[i...] = sinh(x[i...])
onnx: {since: 9}
tests:
  - given: {x: "float32[3] = [-1, 0, 0.5]"}
    expect: {y: [-1.1752012, 0, 0.52109531]}
---
op: Cosh
doc: Takes the hyperbolic cosine of each element.
tags: [elementwise, unary]
inputs: {x: float}
outputs: {y: like x}
in_place: [x]
compute: y[i...] = cosh(x[i...])
onnx: {since: 9}
tests:
  - given: {x: "float32[3] = [-1, 0, 0.5]"}
    expect: {y: [1.5430806, 1, 1.127626]}
---
op: Tanh
doc: Takes the hyperbolic tangent of each element.
tags: [elementwise, unary]
inputs: {x: float}
outputs: {y: like x}
in_place: [x]
compute: y[i...] = tanh(x[i...])
onnx: {since: 6}
tests:
  - given: {x: "float32[3] = [-1, 0, 0.5]"}
    expect: {y: [-0.76159416, 0, 0.46211716]}
---
op: Asinh
doc: Takes the inverse hyperbolic sine of each element.
tags: [elementwise, unary]
inputs: {x: float}
outputs: {y: like x}
in_place: [x]
compute: y[i...] = asinh(x[i...])
onnx: {since: 9}
tests:
  - given: {x: "float32[3] = [-1, 0, 0.5]"}
    expect: {y: [-0.88137359, 0, 0.48121183]}
---
op: Acosh
doc: Takes the inverse hyperbolic cosine of each element.
tags: [elementwise, unary]
inputs: {x: float}
outputs: {y: like x}
in_place: [x]
compute: y[i...] = acosh(x[i...])
onnx: {since: 9}
tests:
  - given: {x: "float32[3] = [0, 1, 2]"}
    expect: {y: [nan, 0, 1.3169579]}
---
op: Atanh
doc: Takes the inverse hyperbolic tangent of each element.
tags: [elementwise, unary]
inputs: {x: float}
outputs: {y: like x}
in_place: [x]
compute: y[i...] = atanh(x[i...])
onnx: {since: 9}
tests:
  - given: {x: "float32[3] = [-1, 0, 0.5]"}
    expect: {y: [-inf, 0, 0.54930614]}
