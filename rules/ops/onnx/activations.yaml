format: 1
op: Relu
doc: Replaces negative elements by zero.
tags: [elementwise, unary]
inputs: {x: number}
outputs: {y: like x}
in_place: [x]
compute: y[i...] = max(x[i...], 0)
onnx: {since: 6}
tests:
  - given: {x: "float32[4] = [-1, 0, 2.5, nan]"}
    expect: {y: [0, 0, 2.5, nan]}
  - given: {x: "int8[4] q(0.5, 10) = [0, 10, 14, 30]"}
    expect: {y: "int8[4] q(0.25, -20) = [-20, -20, -12, 20]"}
---
op: Clip
doc: Keeps each element within bounds. If they cross, the upper one wins.
tags: [elementwise]
inputs: {x: number, min: optional like x, max: optional like x}
where:
  - require: (min == none or min.size == 1) and (max == none or max.size == 1)
    because: Each bound must be one number.
outputs: {y: like x}
in_place: [x]
compute: |
  y[i...] = {
    let raised = min == none ? x[i...] : max(x[i...], only_element(min))
    max == none ? raised : min(raised, only_element(max))
  }
onnx: {since: 6}
tests:
  - given: {x: "float32[3] = [-3, 1, 5]", min: "float32[] = -1", max: "const float32[] = 2"}
    expect: {y: [-1, 1, 2]}
  - given: {x: "int8[2] = [-3, 5]", max: "int8[] = 2"}
    expect: {y: [-3, 2]}
  - given: {x: "float32[2] = [-3, 5]", min: "float32[] = 2", max: "float32[] = 1"}
    expect: {y: [1, 1]}
  - given: {x: "float32[2]", min: "float32[2]"}
    refused: must be one number
---
op: LeakyRelu
doc: Multiplies negative elements by `alpha`.
tags: [elementwise, unary]
inputs: {x: float}
attrs:
  alpha: {type: float, default: 0.01}
outputs: {y: like x}
in_place: [x]
compute: |
  y[i...] = x[i...] < 0 ? alpha * x[i...] : x[i...]
onnx: {since: 6}
tests:
  - given: {x: "float32[2] = [-2, 3]"}
    expect: {y: [-0.02, 3]}
---
op: PRelu
doc: Multiplies negative elements by a slope, which is broadcast to the input.
tags: [elementwise]
inputs: {x: number, slope: like x}
where:
  - require: broadcast_shape(x.shape, slope.shape) == x.shape
    because: The slope's shape {slope.shape} must broadcast to {x.shape}.
outputs: {y: like x}
in_place: [x]
compute: |
  y[i...] = wrap<y.dtype>(x[i...] < 0 ? broadcast_at(slope, i) * x[i...] : x[i...])
onnx: {since: 7}
tests:
  - given: {x: "float32[2,2] = [-2, -2, 3, -4]", slope: "float32[2] = [0.5, -1]"}
    expect: {y: [-1, 2, 3, 4]}
  - given: {x: "float32[1]", slope: "float32[2]"}
    refused: must broadcast to
---
op: ThresholdedRelu
doc: Replaces by zero the elements that do not exceed `alpha`.
tags: [elementwise, unary]
inputs: {x: float}
attrs:
  alpha: {type: float, default: 1}
outputs: {y: like x}
in_place: [x]
compute: |
  y[i...] = x[i...] > alpha ? x[i...] : 0
onnx: {since: 10}
tests:
  - given: {x: "float32[3] = [-1, 1, 1.5]"}
    expect: {y: [0, 0, 1.5]}
---
op: Shrink
doc: Gives zero within `lambd` of zero, and moves the other elements towards it by `bias`.
tags: [elementwise, unary]
inputs: {x: float}
attrs:
  bias: {type: float, default: 0}
  lambd: {type: float, default: 0.5}
outputs: {y: like x}
in_place: [x]
compute: |
  y[i...] = x[i...] < -lambd ? x[i...] + bias : x[i...] > lambd ? x[i...] - bias : 0
onnx: {since: 9}
tests:
  - given: {x: "float32[4] = [-2, -0.5, 0.5, 2]"}
    attrs: {bias: 1.5}
    expect: {y: [-0.5, 0, 0, 0.5]}
---
op: HardSigmoid
doc: Keeps `alpha * x + beta` between 0 and 1.
tags: [elementwise, unary]
inputs: {x: float}
attrs:
  alpha: {type: float, default: 0.2}
  beta: {type: float, default: 0.5}
outputs: {y: like x}
in_place: [x]
compute: y[i...] = clamp(alpha * x[i...] + beta, 0, 1)
onnx: {since: 6}
tests:
  - given: {x: "float32[3] = [-3, 1, 3]"}
    expect: {y: [0, 0.7, 1]}
---
op: HardSwish
doc: Multiplies each element by a ramp that goes from 0 at -3 to 1 at 3.
tags: [elementwise, unary]
inputs: {x: float}
outputs: {y: like x}
in_place: [x]
compute: y[i...] = x[i...] * clamp(x[i...] * (1.0 / 6) + 0.5, 0, 1)
onnx: {since: 14}
tests:
  - given: {x: "float32[4] = [-4, -1.5, 1.5, 4]"}
    expect: {y: [0, -0.375, 1.125, 4]}
---
op: Dropout
doc: Gives its input, as it does outside training. The mask says that every element was kept.
inputs: {x: float}
attrs:
  # Before opset 10, the mask has the input's dtype.
  mask_like_input: {type: bool, default: false, internal: true}
outputs:
  y: like x
  mask: {dtype: "mask_like_input ? x.dtype : bool", shape: x.shape, optional: true}
in_place: [x]
compute: |
  y[i...] = x[i...]
  mask[i...] = 1
onnx:
  - {since: 7, until: 9, options: {ratio: float}, attrs: {mask_like_input: output_count > 1}}
  - {since: 10, until: 11, options: {ratio: float}}
  - since: 12
    inputs: [x, ratio, training_mode]
    options: {seed: int, ratio: float = 0.5, training_mode: bool = false}
    where:
      - require: not training_mode or ratio == 0
        because: Training is not supported. Export the model for inference.
tests:
  - given: {x: "float32[2] = [-1, 2]"}
    expect: {y: [-1, 2], mask: "bool[2] = [true, true]"}
