format: 1
op: BatchNormalization
doc: Scales and shifts each channel by statistics that were fixed in training.
inputs: {x: float, scale: float, bias: float, mean: float, variance: float}
attrs:
  epsilon: {type: float, default: 1e-5}
where:
  - require: x.rank >= 2 and all([t.shape == [x.shape[1]] for t in [scale, bias, mean, variance]])
    because: The statistics must have one value for each channel.
outputs: {y: like x}
in_place: [x]
compute: |
  for n < x.shape[0], c < x.shape[1] {
    let factor = scale[c] / sqrt(variance[c] + epsilon)
    y[n, c, p...] = (x[n, c, p...] - mean[c]) * factor + bias[c]
  }
onnx:
  since: 7
  options: {momentum: float, spatial: bool = true, training_mode: bool = false}
  where:
    - require: spatial and not training_mode
      because: Training, and statistics for each element, are not supported.
tests:
  - given:
      x: "float32[1,2,2] = [3, 5, 3, 5]"
      scale: "float32[2] = [6, -2]"
      bias: "float32[2] = [0, 5]"
      mean: "float32[2] = [1, 1]"
      variance: "float32[2] = [3, 3]"
    attrs: {epsilon: 1}
    expect: {y: [6, 12, 3, 1]}
