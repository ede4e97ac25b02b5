# TFLite's 8-bit layers, which quantised ONNX models become too, on the units that QONNX models use.
# The units multiply stored values. The input's zero point fills the padding and moves into an offset.
format: 1
rule: hls-split-int8-layer
doc: The sum of (x - zero) * w is the sum of x * w, less a constant. The vectors are the windows of an image, or the rows of a matrix.
phase: legalize
targets: [dataflow]
match: |
  y = tfl.Conv2D(x, const w, optional const b, clamp=clamp, rounding=rounding, **geometry)
    | tfl.FullyConnected(x, const w, optional const b, clamp=clamp, rounding=rounding, keep_dims=_) with(geometry=none)
let:
  rows: hls_rows(hls_centred(w))
  scales: channel_scales(x, w, y, 0)
where:
  - require: hls_is_8_bit(x) and hls_is_8_bit(w)
    because: The input and the weights must be quantised to 8 bits.
  - require: w.rank == 2 or w.shape[3] == x.shape[3]
    because: The channels must be one group.
rewrite: |
  let vectors = w.rank == 2 ? Reshape(Relabel(x), shape=[y.shape[:-1]..., w.shape[1]])
    : hls.Window(Relabel(x), kernel=w.shape[1:3], value=x.zero_point, **geometry)
  hls.Requantize(integer.Dense(vectors, rows, to=hls_total_type(x, rows)), hls_offsets(x, rows, b),
    hls_multipliers(scales), hls_shifts(scales), to=y.dtype, clamp=clamp, rounding=rounding)
tests:
  - given: {x: "int8[1,5,6,3] q(0.5, -3)", w: "const int8[2,3,2,3] q([0.01, 0.02], 0, 0)", b: "const int32[2] in [-900, 900]"}
    graph: tfl.Conv2D(x, w, b, strides=[2, 1], pads=[1, 0, 1, 1], clamp=[0, inf], quant=q(2, -20))
    becomes: hls.Requantize(integer.Dense(hls.Window(_), _), _, _, _)
  - given: {x: "uint8[1,4,4,2] q(0.5, 100)", w: "const uint8[3,2,2,2] q(0.01, 120)"}
    graph: tfl.Conv2D(x, w, pads=[1, 1, 0, 0], rounding="once", quant=q(2, 128))
  - given: {x: "int8[2,2,3] q(0.5, -3)", w: "const int8[4,6] q(0.01, 0)", b: "const int32[4] in [-900, 900]"}
    graph: tfl.FullyConnected(x, w, b, quant=q(1, 5))
    becomes: hls.Requantize(integer.Dense(_, _), _, _, _)
  - given: {x: "int16[1,3,3,2] q(0.5, 0)", w: "const int8[2,1,1,2] q(0.01, 0)"}
    graph: tfl.Conv2D(x, w, quant=q(2, 0))
    refused: 8 bits
  - given: {x: "int8[1,3,3,4] q(0.5, 0)", w: "const int8[2,1,1,2] q(0.01, 0)"}
    graph: tfl.Conv2D(x, w, quant=q(2, 0))
    refused: one group
---
rule: hls-split-int8-depthwise
doc: As for a convolution. With several filters for each channel, the channels are first repeated.
phase: legalize
targets: [dataflow]
match: y = tfl.DepthwiseConv2D(x, const w, optional const b, clamp=clamp, rounding=rounding, **geometry)
let:
  channels: w.shape[3]
  copies: channels / x.shape[3]
  taps: reshape(hls_centred(w), [product(w.shape[1:3]), channels])
  rows: tensor<taps.dtype>(c < channels, tap < taps.shape[0]) { taps[tap, c] }
  scales: channel_scales(x, w, y, 3)
where:
  - require: hls_is_8_bit(x) and hls_is_8_bit(w)
    because: The input and the weights must be quantised to 8 bits.
rewrite: |
  let repeated = copies == 1 ? Relabel(x) : Reshape(
    integer.Upsample(Reshape(Relabel(x), shape=[x.size, 1, 1, 1]), factors=[1, copies]),
    shape=[x.shape[:3]..., channels])
  let windows = hls.Window(repeated, kernel=w.shape[1:3], value=x.zero_point, **geometry)
  hls.Requantize(hls.Depthwise(windows, taps, to=hls_total_type(x, rows)), hls_offsets(x, rows, b),
    hls_multipliers(scales), hls_shifts(scales), to=y.dtype, clamp=clamp, rounding=rounding)
tests:
  - given: {x: "int8[1,5,6,2] q(0.5, -3)", w: "const int8[1,3,2,2] q([0.01, 0.02], 0, 3)", b: "const int32[2] in [-900, 900]"}
    graph: tfl.DepthwiseConv2D(x, w, b, strides=[2, 1], pads=[1, 0, 1, 1], quant=q(1, -20))
    becomes: hls.Requantize(hls.Depthwise(hls.Window(Relabel(x)), _), _, _, _)
  - given: {x: "int8[1,3,4,2] q(0.5, 7)", w: "const int8[1,2,2,6] q(0.01, 0)"}
    graph: tfl.DepthwiseConv2D(x, w, pads=[1, 0, 0, 1], quant=q(1, 0))
  - given: {x: "int16[1,3,3,2] q(0.5, 0)", w: "const int8[1,1,1,2] q(0.01, 0)"}
    graph: tfl.DepthwiseConv2D(x, w, quant=q(2, 0))
    refused: 8 bits
---
functions: |
  fn hls_is_8_bit(x: tensor) { x.is_quantized and x.dtype.bits == 8 }

  # Weights as steps from their zero point.
  fn hls_centred(w: tensor) {
    let zero = weight_zero_point(w)
    zero == 0 ? with_quant(w, none) : tensor<int10>(i... < w.shape) { w[i...] - zero }
  }

  # Wide enough for any row times any stored values. Past 32 bits a total wraps, as TFLite's does.
  fn hls_total_type(x: tensor, rows: tensor) {
    let heaviest = max<int64>(m < rows.shape[0]) { sum<int64>(k < rows.shape[1]) { abs(rows[m, k]) } }
    int_type(clamp(bit_length(heaviest * max(x.dtype.max, -x.dtype.min)) + 1, 2, 32), true)
  }

  fn hls_offsets(x: tensor, rows: tensor, b: tensor) {
    tensor<int32>(m < rows.shape[0]) {
      wrap<int32>((b[m] else 0) - x.zero_point * sum<int64>(k < rows.shape[1]) { rows[m, k] })
    }
  }

  fn hls_multipliers(scales: floats) { tensor<int32>(multipliers_of(scales)) }

  fn hls_shifts(scales: floats) { tensor<int8>(shifts_of(scales)) }
