format: 1
target: ethos-u85
doc: What the sizes of Arm's Ethos-U85 NPU have in common.
extends: ethos-u
sets:
  abilities: [resizing, products, broadcasts, permutations, modes]
  bool_operators: [Reshape, Flatten, Squeeze, Unsqueeze, Concat, Split, Slice, tfl.StridedSlice, Transpose, Gather, tfl.Gather,
                   Cast, tfl.Compare, Equal, Less, LessOrEqual, Greater, GreaterOrEqual, And, Or, Xor, Not, Where, tfl.Select,
                   ReduceMax, ReduceMin, npu.Slice, npu.Assemble, npu.Transpose, npu.Permute, npu.Reverse]
  int64_operators: [Reshape, Flatten, Squeeze, Unsqueeze, Cast]
  multiplier_shape: [256, 8, 16, 1, 2]
  addition_cycles: [1, 1]
settings:
  operator_tests: on_request
  dmas_in_flight: 4
  memory_modes: [Shared_Sram, Sram_Only, Dedicated_Sram]
  # Those of the system that Vela assumes for a U85.
  memories:
    sram: {bytes_per_cycle: 32, transfer_bytes: 16, latency_cycles: 32}
    external: {bytes_per_cycle: 12, transfer_bytes: 64, latency_cycles: 500}  # DRAM
constraints:
  - for: [tfl.ResizeBilinear, tfl.ResizeNearest]
    require: node.inputs[0].dtype != int32 and node.inputs[0].shape[0] <= 64
    because: There must be at most 64 images, of 8 or 16 bits.
  - for: [tfl.ResizeBilinear, tfl.ResizeNearest]
    require: node.size == node.inputs[0].shape[1:3] or npu_can_resize(node)
    because: |
      Each output's place must be a fraction of at most 2048 parts, or 256 to blend int16, and float32's rounding must not
      choose a nearest pixel. An image must shrink less than 16 times, or 3 times with half-pixel centres.
  - for: [tfl.TransposeConv]
    require: node.inputs[0].shape[0] == 1 or node.strides == [1, 1]
    because: With a batch, the strides must be 1.

  # The limits of the hardware.
  - for: [npu_window]
    require: node.upscale == "none"
    because: No stream of Vela's shows how a U85 upscales an input.
  - for: [npu_kernel]
    require: node.inputs[0].dtype.bits == 8 or [node.x_zero_point, node.x2_zero_point else 0] == [0, 0]
    because: Only an 8-bit input may have a zero point.
  - for: [npu_kernel]
    require: node.dtype == uint8 or is_within([node.y_zero_point], -128, 127)
    because: The output's zero point must fit in 8 bits.
  - for: [npu.Conv, npu.Depthwise]
    require: |
      node.inputs[0].dtype == int16 ? max(values(node.inputs[3])) <= int16.max
        : max(values(node.inputs[3])) <= int32.max and is_within(values(node.inputs[2]), int32.min, int32.max)
    because: |
      An 8-bit layer must have biases and multipliers within int32. An int16 layer must have multipliers of 15 bits, as one
      with an int64 bias has, or else sums that fit in 32 bits and one shift for all channels.
  - for: [npu.Pool, npu.Elementwise, npu.MatMul]
    require: 'node.multiplier <= (node.op == "npu.MatMul" and node.inputs[0].dtype == int16 ? int16.max : int32.max)'
    because: The multiplier must fit in 31 bits, and in 15 for a product of int16 matrices.
  - for: [npu.Elementwise]
    require: |
      max(node.operand_scales) <= (node.scaled == "both" and node.inputs[0].dtype == int16 ? 16384 : int32.max)
    because: An operand's multiplier must fit in 31 bits, and so must the operand once it is scaled.
  - for: [npu.MatMul]
    require: node.inputs[0].dtype != int32
    because: The matrices must have 8 or 16 bits.
  - for: [npu.Resize]
    require: |
      node.inputs[0].dtype != int32 and [node.x_zero_point, node.y_zero_point] == [0, 0] and node.shift <= 31
        and npu_samples_fit(node.inputs[0], node.mode, node.size, NpuSamples(node.parts, node.steps, node.offsets))
    because: |
      It takes 8 or 16 bits, and no zero points. A pixel has at most 2048 parts, a step is below 16 pixels, an offset is
      within one pixel, and the sums have 32 bits.
  - for: [npu.Permute]
    require: node.inputs[0].dtype != int32
    because: The input must have 8 or 16 bits.
  - for: [npu.Reverse]
    require: node.inputs[0].dtype != int32 or node.axis != 2
    because: To reverse the channels, the input must have 8 or 16 bits.
  - for: [npu.ArgMax]
    require: node.inputs[0].dtype in quantized_dtypes and node.inputs[0].shape[2] <= 32768
    because: The input must be one of {quantized_dtypes}, and have at most 32768 columns.
  - for: [npu.Logic]
    require: |
      node.inputs[0].dtype in dtypes and node.dtype in dtypes and node.outputs[0].size > 0
        and (node.mode != "divide" or (node.inputs[0].dtype == int32 and node.dtype == int32))
    because: The tensors must be one of {dtypes}, and not be empty. A division takes only int32.
  - for: [npu.Gather]
    require: |
      all([is_fixed(t.size) and t.size > 0 for t in node.inputs]) and node.inputs[0].dtype in [bool, dtypes...]
        and node.inputs[0].shape[0] == 1 and product(node.inputs[0].shape[:3]) <= 1 << 22
        and node.inputs[1].shape[0] == 1 and max([node.inputs[1].shape..., node.outputs[0].shape[1:3]...]) <= 65535
    because: It must pick at most 65535 pixels from each row of one image, which has at most 2^22 pixels of up to 32 bits a channel.
  - for: [npu.Gather]
    require: not node.inputs[1].is_const or is_within(values(node.inputs[1]), 0, node.inputs[0].shape[2] - 1)
    because: Constant indices must be within the row.
