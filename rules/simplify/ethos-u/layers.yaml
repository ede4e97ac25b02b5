# Layers of quantised ONNX whose usual integer forms would mean a trip to the processor.
format: 1
rule: integer-softmax
doc: TFLite's softmax gives steps of 1/256, or of 1/65536, from which any other quantisation follows without a bias.
phase: simplify
targets: [ethos-u]
match: y = Quantize(Softmax(shared Dequantize(x), axis=axis), clamp=clamp)
let:
  order: "[[d for d < x.rank if d != axis]..., axis]"
where:
  - require: is_plain_int8(x) and x.scale > 1e-6 and x.shape[axis] <= 1024 and y.scale >= 1.0 / 256
    because: The input must be int8 with one scale and at most 1024 classes, and the result's scale at least 1/256.
  - require: not are_powers_of_two([x, y])
    because: With scales that are powers of two the result must be exact, which TFLite's softmax is not.
rewrite: |
  let rows = Transpose(x, perm=order)
  let shares = y.scale == 1.0 / 256 ? tfl.Softmax(rows, quant=q(y.scale, -128)) : {
    let fine = tfl.Softmax(rows, to=int16, quant=q(1.0 / 65536, -32768))
    let multiplier, shift = npu_gain(1 / (65536 * float64(y.scale)))
    Reshape(npu.Pool(Reshape(fine, shape=image_shape(y.shape[order])), x_zero_point=-32768, multiplier=multiplier, shift=shift,
                     rounding="natural", dtype=int8, y_zero_point=y.zero_point, quant=y.quant), shape=y.shape[order])
  }
  Quantize(Dequantize(Transpose(shares, perm=inverse_permutation(order))), clamp=clamp)
tolerance: 1
tests:
  - given: &rows {x: "int8[3,10] q(0.05, 3)"}
    graph: Quantize(Softmax(Dequantize(x), axis=0), quant=q(1.0 / 255, -128))
    becomes: Quantize(Dequantize(Transpose(Reshape(npu.Pool(_)))))
  - given: *rows
    graph: Quantize(Softmax(Dequantize(x), axis=0), quant=q(1.0 / 256, -128))
    becomes: Quantize(Dequantize(Transpose(tfl.Softmax(Transpose(x)))))
  - given: *rows
    graph: Quantize(Softmax(Dequantize(x)), quant=q(0.001, -128))
    refused: at least 1/256
  - given: {x: "int8[3,10] q(0.0625, 3)"}
    graph: Quantize(Softmax(Dequantize(x)), quant=q(1.0 / 128, 0))
    refused: must be exact
---
rule: integer-linear-resize
doc: With eight more bits, a blend of the integers is exact, so it is rounded only once.
phase: simplify
targets: [ethos-u]
match: |
  blend = Resize(shared Dequantize(x), mode="linear", coordinate_transformation_mode=geometry, axes=_, scales=scales,
                 sizes=_, roi=_, nearest_mode=_)
  y = Quantize(blend, clamp=clamp)
where:
  - require: x.dtype == int8 and is_upscaled_image(x, y, upscale_factors) and scales == floor(scales) and y.scale >= x.scale
    because: The input must be an int8 image that grows by one of {upscale_factors}, with one scale no larger than the result's.
  - require: geometry in ["asymmetric", "half_pixel", "pytorch_half_pixel"]
    because: The positions must be asymmetric, or have half-pixel centres.
  # This refuses only on a target of yours that has larger factors.
  - require: y.shape[2] / x.shape[2] * (1 + int(geometry != "asymmetric")) <= 16  # lint: allow untested-guard
    because: For the blend to be exact, the factor must be at most 16, or 8 with half-pixel centres.
rewrite: |
  let wide = npu.Pool(Transpose(x, perm=channels_last(4)), multiplier=256, dtype=int16, quant=q(1, 0))
  let image = tfl.ResizeBilinear(wide, size=y.shape[2:], half_pixel_centers=geometry != "asymmetric")
  let gain = float64(x.scale) / y.scale / 256
  let _, multipliers, shifts = npu_uniform_records(x.shape[1], npu_gain(gain)...)
  let result = has_ties(gain, scale_slack())
    ? npu.EvenSum(image, zero=256 * x.zero_point, fraction=tie_fraction(gain), y_zero_point=y.zero_point,
                  clamp=stored_clamp(clamp, y), quant=y.quant)
    : npu.Depthwise(image, ones([1, 1, 1, x.shape[1]]), tensor<int64>(repeat(-256 * x.zero_point, x.shape[1])), multipliers,
                    shifts, size=y.shape[2:], dtype=int8, y_zero_point=y.zero_point, rounding="natural",
                    clamp=stored_clamp(clamp, y), quant=y.quant)
  Transpose(result, perm=channels_first(4))
tolerance: 1
tests:
  - given: &image {x: "int8[1,2,3,2] q(0.1, 3)"}
    graph: Quantize(Resize(Dequantize(x), mode="linear", scales=[1, 1, 2, 2]), quant=x.quant)
    becomes: Transpose(npu.EvenSum(tfl.ResizeBilinear(_, half_pixel_centers=true)))
  - given: *image
    graph: Quantize(Resize(Dequantize(x), mode="linear", scales=[1, 1, 4, 4]), quant=q(0.1234, -9))
    becomes: Transpose(npu.Depthwise(tfl.ResizeBilinear(_), _, _, _, _))
  - given: *image
    graph: Quantize(Resize(Dequantize(x), mode="linear", scales=[1, 1, 2, 2]), quant=q(0.01, 0))
    refused: no larger than the result's
  - given: *image
    graph: |
      let blend = Resize(Dequantize(x), mode="linear", sizes=[1, 2, 6, 4], coordinate_transformation_mode="align_corners")
      Quantize(blend, quant=x.quant)
    refused: must be asymmetric
