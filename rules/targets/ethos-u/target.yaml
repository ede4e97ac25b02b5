format: 1
target: ethos-u
doc: What Arm's Ethos-U NPUs have in common, with the sets and settings of a U55.
extends: device
fallback: cortex-m55
accepts: [npu_kernel, npu_addressing, npu_u85, npu.View, Reshape, Relabel]
sets:
  # The dtypes that a node's inputs and outputs may have.
  dtypes: [uint8, int8, int16, int32]
  # The operators that may also have truth values.
  bool_operators: []
  # The operators that may also have int64.
  int64_operators: []
  # The dtypes that a layer, a pool or a reduction may read and write.
  quantized_dtypes: [uint8, int8, int16]
  # The dtypes that a layer's weights may have.
  weight_dtypes: [uint8, int8]
  # Weights are compressed, so those of 4 bits take about half the flash.
  quantized_weights: [int8, int4]
  # What the NPU's output stage applies as it stores a result.
  fused_activations: [Relu, Relu6, ReluN1To1, Clip, Tanh, Sigmoid, LUT]
  # What only some products can do: double an input as they read it, and saturate an int32 result.
  # A U85 has `resizing`, `products`, `broadcasts` of both operands, `permutations` and more `modes` instead.
  abilities: [upscaling, saturation]
  # Which form a rule takes if it has a faster and a smaller one. `--optimize ram` makes this `[ram]`.
  goals: [speed]
  # Rules choose by these among forms of a layer that give the same result. They are the multiplications in a cycle, the
  # output channels, input channels and taps that those take at a time, and how many times faster sparse weights are.
  multiplier_shape: [128, 8, 8, 4, 1]
  # What an addition takes for two elements, in cycles, when it multiplies its operands and when it also shifts one.
  addition_cycles: [2, 3]
  upscale_factors: [2, 4, 8]
  # The strides that one operation can have.
  window_strides: [1, 2, 3]
  # The dilations that one operation can have.
  window_dilations: [1, 2]
  # Any other may be left to the processor, whose part of a .tflite file must stay as the model has it.
  reordered_operators: [Concat, Split, Slice, Pad, Quantize, Relabel, Lookup, tfl.Add, tfl.Sub, tfl.Mul, tfl.Mean,
                        SlopeLayer, SoftmaxLayer, CurveLayer, ChangeWidth]
members:
  - of: [abilities]
    require: member in ["upscaling", "saturation", "resizing", "products", "broadcasts", "permutations", "modes"]
    because: No Ethos-U has another ability that rules ask for.
  - of: [multiplier_shape]
    require: len(multiplier_shape) == 5 and all(multiplier_shape > 0)
    because: There must be five positive numbers.
  - of: [addition_cycles]
    require: len(addition_cycles) == 2
    because: There must be two numbers.
  - of: [dtypes]
    require: member in [uint8, int8, int16, int32]
    because: The NPU's tensors are uint8, int8, int16 or int32.
  - of: [quantized_dtypes]
    require: member in [uint8, int8, int16]
    because: The NPU's layers read uint8, int8 or int16.
  - of: [weight_dtypes]
    require: member in [uint8, int8]
    because: The NPU's weights are uint8 or int8.
  - of: [fused_activations]
    require: member in [npu_clamp_names()..., npu_curve_names()...]
    because: The NPU's output stage has only {npu_clamp_names()} and {npu_curve_names()}.
  - of: [window_strides]
    require: member in [1, 2, 3]
    because: The NPU's strides are 1, 2 or 3. Rules make longer ones from those.
  - of: [window_dilations]
    require: member in [1, 2]
    because: The NPU's dilations are 1 or 2. Rules make larger ones from those.
settings:
  next_steps:
    - Build the .c files with Arm's core driver, and call {name}_run() as {name}.h describes.
    - To check the results in the simulator, use `regraft verify`.
  alignment: 16
  # A U55 cannot write through its second port, so its arena must be in SRAM.
  memory_modes: [Shared_Sram, Sram_Only]
  # Those of the system that Vela assumes for a U55. Give your board's in a target that extends your chip.
  memories:
    sram: {bytes_per_cycle: 8, transfer_bytes: 8, latency_cycles: 32}
    external: {bytes_per_cycle: 1, transfer_bytes: 16, latency_cycles: 64}  # Flash
constraints:
  # What a model's operators must meet before any rule lowers them.
  - for: &lowered [convolution, dense, pooling, elementwise, reduction, resize, movement, tfl.TransposeConv,
                   tfl.Softmax, Quantize, Dequantize, Reshape, Relabel, Flatten, Squeeze, Unsqueeze, npu_kernel, npu_addressing]
    require: |
      all([t.dtype in dtypes or node.op in (t.dtype == bool ? bool_operators : t.dtype == int64 ? int64_operators : [])
           for t in npu_feature_maps(node)])
    because: Its input and output must each be one of {dtypes}.
  - for: *lowered
    require: all([is_fixed(t.size) and t.size > 0 for t in npu_feature_maps(node)])
    because: Its input and output must have fixed shapes, and not be empty.
  - for: *lowered
    require: all([len(npu_scales(t)) <= 1 for t in npu_feature_maps(node)])
    because: Only weights may have a scale for each channel.
  - for: [convolution, dense, pooling, reduction, tfl.TransposeConv, tfl.ResizeBilinear, tfl.Softmax]
    require: all([t.dtype == bool or (t.is_quantized and t.dtype in quantized_dtypes) for t in npu_feature_maps(node)])
    because: Its input and output must be quantised, and one of {quantized_dtypes}.
  - for: &weighted [tfl.Conv2D, tfl.DepthwiseConv2D, tfl.TransposeConv, tfl.FullyConnected]
    require: |
      all([t == none or t.is_const for t in node.inputs[(node.op == "tfl.FullyConnected" ? 2 : 1):]])
        and node.inputs[1].dtype in weight_dtypes
    because: The bias and a convolution's weights must be constants, and the weights one of {weight_dtypes}.
  - for: *weighted
    require: not node.inputs[1].is_const or npu_totals_fit(node)
    because: No sum of products may overflow, with its bias or once it is scaled.
  - for: [tfl.Conv2D, tfl.DepthwiseConv2D, tfl.TransposeConv, tfl.FullyConnected, tfl.AveragePool2D, tfl.MaxPool2D,
          tfl.Add, tfl.Sub, tfl.Mul, npu_kernel]
    require: npu_activation_name(node) in ["None", fused_activations...]
    because: A fused activation must be one of {fused_activations}.
  - for: &resizes [tfl.ResizeBilinear, tfl.ResizeNearest]
    require: npu_upscale_factors(node)[0] in upscale_factors or is_trivial_resize(node) or "resizing" in abilities
    because: The upscale factor must be one of {upscale_factors}, unless the input is 1x1 or keeps its size.
  - for: *resizes
    require: npu_upscale_factors(node)[0] == npu_upscale_factors(node)[1] or is_trivial_resize(node) or "resizing" in abilities
    because: The height and the width must have the same upscale factor.
  - for: [tfl.Conv2D]
    require: node.inputs[0].shape[3] / node.inputs[1].shape[3] <= 64
    because: There must be at most 64 groups.
  - for: [tfl.TransposeConv]
    require: product(node.strides) <= 64 and (node.inputs[0].shape[0] == 1 or node.strides in [[1, 1], [2, 2]])
    because: The product of the strides must be at most 64. With a batch, both must be 1 or both 2.
  - for: [tfl.BatchMatMul]
    require: |
      all([t.dtype in quantized_dtypes and len(npu_scales(t)) == 1 and is_fixed(t.size) and t.size > 0
           for t in [node.inputs..., node.outputs...]])
    because: Each tensor must be one of {quantized_dtypes} with one scale, have a fixed shape, and not be empty.
  - for: [AverageLayer]
    require: false
    because: |
      An average that changes the quantisation must count the same number of cells in each window, which `ceil_mode` or
      padding that is left out can prevent. If the scales are powers of two, that number must be one too.
  - for: [tfl.Maximum, tfl.Minimum, tfl.ReduceMax, tfl.ReduceMin]
    require: |
      all([t.is_quantized and node.outputs[0].is_quantized ? have_same_steps(t, node.outputs[0])
             : t.quant == node.outputs[0].quant for t in node.inputs])
    because: The input and the output must have the same scale and zero point.
  - for: [tfl.Softmax]
    require: node.inputs[0].dtype == int16 or node.inputs[0].shape[-1] < 4096
    because: An 8-bit row must have fewer than 4096 elements, or its total could overflow.
  - for: [Pad]
    require: all(node.pads >= 0) and all([t == none or t.is_const for t in node.inputs[1:]])
    because: It must not crop, and a value that it adds must be a constant.
  - for: [movement, tfl.ResizeBilinear]
    require: all([t.quant == node.outputs[0].quant for t in npu_feature_maps(node)])
    because: The quantisation must stay as it is.

  # The limits of the hardware.
  - for: [npu.Resize]
    require: '"resizing" in abilities'
    because: Only an Ethos-U85 has a resize operation.
  - for: [npu.MatMul]
    require: '"products" in abilities'
    because: Only an Ethos-U85 multiplies two matrices.
  - for: [npu.Permute]
    require: '"permutations" in abilities'
    because: Only an Ethos-U85 stores its axes in any order.
  - for: [npu.Reverse]
    require: node.axis != 2 or "modes" in abilities
    because: Only an Ethos-U85 reverses channels.
  - for: [npu_u85, npu.Pool]
    require: '"modes" in abilities or (node.op == "npu.Pool" and node.mode != "min")'
    because: Only an Ethos-U85 has this operation.
  - for: [npu_kernel, npu_plain_kernel, npu_addressing]
    require: all([t.shape[0] == 1 for t in npu_feature_maps(node)])
    because: The batch must be 1, or at most 64 where it can be split.
  - for: [npu_kernel, npu_plain_kernel, npu_addressing]
    require: all([max(t.shape) <= 65535 for t in npu_feature_maps(node)])
    because: The height, the width and the channels must each be at most 65535.
  - for: [npu_window]
    require: all([stride in window_strides for stride in node.strides])
    because: Each stride must be one of {window_strides}, or a small multiple of one.
  - for: [npu_window]
    require: npu_pads_fit(node)
    because: The padding must be smaller than the kernel, and at most 127.
  - for: [npu_window]
    require: node.upscale == "none" or node.strides == [1, 1]
    because: An upscaled input needs strides of 1.
  - for: [npu.Depthwise, npu.Pool]
    require: node.upscale != "zeros"
    because: Only a convolution can put zeros between the pixels.
  - for: [npu.Pool, npu.Elementwise]
    require: node.mode not in ["max", "min", "mean", "clz", "shr", "shl"] or [node.multiplier, node.shift] == [1, 0]
    because: A maximum, a minimum, a mean, a shift and CLZ must not be scaled.
  - for: &convolutions [npu.Conv, npu.Depthwise]
    require: all([dilation in window_dilations for dilation in node.dilations])
    because: Each dilation must be one of {window_dilations}.
  - for: *convolutions
    require: npu_span(node)[0] <= 64 and product(npu_span(node)) <= 4096
    because: The dilated kernel must have at most 64 rows and 4096 taps.
  - for: *convolutions
    require: node.inputs[0].dtype != int16 or npu_rounds_once(node) or npu_largest_magnitude(node) <= 65535
    because: |
      An int16 layer that rounds twice, as one with an int32 bias does, has 32-bit sums. So a channel's weights
      must have magnitudes that add up to at most 65535.
  - for: *convolutions
    require: node.inputs[0].dtype != int32 and npu_records_fit(node)
    because: |
      The input must have 8 or 16 bits. The constant weights must be within 255 of their zero point, and a
      channel's magnitudes add up to at most 127 * 65536. The bias must fit in 40 bits.
  - for: [npu.Pool]
    require: node.kernel[0] <= 256 and product(node.kernel) <= 65536 and max(node.kernel) <= 65535
    because: The kernel must have at most 256 rows and 65536 taps.
  - for: [npu.Pool]
    require: node.mode != "mean" or not npu_is_padded(node) or max(node.kernel) <= 8
    because: A padded average must have a kernel of at most 8x8.
  - for: [npu.Pool]
    require: node.mode != "mean" or node.inputs[0].dtype != int16 or product(node.kernel) <= 16384
    because: An int16 average must have at most 16384 taps, or its division is not exact.
  - for: [npu.Pool]
    require: npu_is_known_pooling(node)
    because: Only a reduce-sum takes int32, and it has no window. A sum has no padding, and a mean no zero points.
  - for: [npu.Elementwise, npu.Logic]
    require: any([t != none and t.shape == node.outputs[0].shape for t in node.inputs]) or "broadcasts" in abilities
    because: Only one operand may be broadcast.
  - for: [npu.Elementwise]
    require: npu_is_known_elementwise(node)
    because: |
      Shifts and CLZ take only int32. An int32 input has no zero point and no scale but a shift, and an int32
      output needs a multiplier of 1.
  - for: [npu_kernel]
    require: npu_output_stage_fits(node)
    because: |
      Zero points and clamps must be within their dtype, a multiplier within 32 bits, a table of the output's
      dtype, and Tanh and Sigmoid on int16 with no zero point.
  - for: [npu_addressing]
    require: all([t.dtype != int32 or t.shape[3] <= 32767 for t in npu_feature_maps(node)])
    because: An int32 is copied as two halves, so there can be at most 32767 channels of them.
  - for: [npu_addressing]
    require: node.steps == none or all([node.steps[k] == 1 for k < len(node.steps) if k % 3 == 2])
    because: Channels must be next to each other.
