# What the constraints in targets/ethos-u/target.yaml ask of a node.
format: 1
functions: |
  # The tensors that pass through a node, without its weights, bias or table.
  fn npu_feature_maps(node: node) {
    let takes_many = node.op in ["npu.Elementwise", "npu.Logic", "npu.MatMul", "npu.Assemble", "Concat"]
      or ("elementwise" in node.tags and node.op != "CurveLayer")
    # A pool's second output is its indices, for which no rule is made.
    let outputs = "pooling" in node.tags ? node.outputs[:1] : node.outputs
    let inputs = node.op in ["Where", "tfl.Select"] ? node.inputs[1:] : takes_many ? node.inputs : node.inputs[:1]
    [t for t in [inputs..., outputs...] if t != none]
  }

  fn npu_scales(t: tensor) { t.is_quantized ? t.scales : [] }

  fn npu_clamp_names() { ["Relu", "Relu6", "ReluN1To1", "Clip"] }

  fn npu_curve_names() { ["Tanh", "Sigmoid", "LUT"] }

  # A model's operators have real bounds. The NPU's have stored ones, for which they name no activation.
  fn npu_activation_name(node: node) {
    let known = index_of([[-inf, inf], [0.0, inf], [0.0, 6.0], [-1.0, 1.0]], node.clamp)
    "npu_kernel" in node.tags
      ? ["None", npu_curve_names()...][index_of(["none", "tanh", "sigmoid", "table"], node.activation)]
      : ["None", npu_clamp_names()...][known]
  }

  # Whether TFLite can scale a total this large. Before a gain of 1 or more, it shifts it within 32 bits.
  fn scales_without_overflow(total: int, gain: float) {
    total <= int32.max >> max(quantize_multiplier(gain)[1], 0)
  }

  # For each output channel, the sum of its weights' magnitudes. `axis` is where `w` has those channels.
  fn weight_magnitudes(w: tensor, zero_point: int, axis: int) {
    let shape = around_axes(w.shape, axis, 1)
    let filters = reshape(with_quant(w, none), shape)
    values(tensor<int64>(m < shape[1]) {
      sum<int64>(i < shape[0], k < shape[2]) { abs(filters[i, m, k] - zero_point) }
    })
  }

  # Whether a layer sums in 64 bits, and then scales by a 16-bit multiplier.
  fn has_wide_totals(node: node) {
    total_type(node.inputs[0], node.op == "tfl.TransposeConv" ? none : node.inputs[2]) == int64
  }

  # Whether no input makes a layer's reference overflow.
  fn npu_totals_fit(node: node) {
    let x, w, b = node.inputs
    let axis = node.op == "tfl.DepthwiseConv2D" ? 3 : 0
    let gains = channel_scales(x, w, node.outputs[0], axis)
    let products = farthest_steps(x) * weight_magnitudes(w, weight_zero_point(w), axis)
    let totals = b == none ? products : products + abs(clamp(values(b), -(1 << 40), 1 << 40))
    has_wide_totals(node)
      ? all(totals < 1 << (node.rounding == "twice" ? 39 : 38)) and all(totals * gains < 1 << 30) and max(gains) < 1 << 13
      : all([scales_without_overflow(totals[m], gains[m]) for m < len(gains)])
  }

  # The rows and columns that one window covers.
  fn npu_span(node: node) {
    node.op == "npu.Pool" ? node.kernel : window_span(node.inputs[1].shape[1:3], node.dilations)
  }

  # [top, left, bottom, right], as far as the windows reach.
  fn npu_pads(node: node) {
    let reach = (node.size - 1) * node.strides + npu_span(node) - node.pads
    [node.pads..., max(reach - node.extent, 0)...]
  }

  fn npu_is_padded(node: node) { max(npu_pads(node)) > 0 }

  fn npu_pads_fit(node: node) {
    all(npu_pads(node) < min([npu_span(node)..., npu_span(node)...], 128))
      and all(node.extent <= npu_extent(node.inputs[0], node.upscale))
  }

  fn npu_rounds_once(node: node) { node.rounding == "natural" or max(values(node.inputs[4])) <= 31 }

  fn npu_largest_magnitude(node: node) {
    max(weight_magnitudes(node.inputs[1], node.w_zero_point, node.op == "npu.Conv" ? 0 : 3))
  }

  fn npu_records_fit(node: node) {
    let _, w, bias, multipliers, shifts = node.inputs
    all([t.is_const for t in node.inputs[1:]])
      and w.dtype.max - node.w_zero_point <= 255 and node.w_zero_point - w.dtype.min <= 255
      and (255 * w.size / bias.size <= 127 << 16 or npu_largest_magnitude(node) <= 127 << 16)
      and is_within(values(bias), -(1 << 39), (1 << 39) - 1)
      and is_within(values(multipliers), 0, uint32.max) and is_within(values(shifts), 0, 62)
  }

  fn is_within(numbers: ints, low: int, high: int) { min(numbers) >= low and max(numbers) <= high }

  fn npu_is_known_pooling(node: node) {
    let x = node.inputs[0]
    let is_pointwise = max(node.kernel * node.strides) == 1 and node.size == x.shape[1:3] and node.upscale == "none"
    (node.mode == "reduce_sum" ? is_pointwise and not npu_is_padded(node) : x.dtype != int32)
      and (node.mode != "sum" or not npu_is_padded(node))
      and (node.mode != "mean" or [node.x_zero_point, node.y_zero_point] == [0, 0])
  }

  fn npu_is_known_elementwise(node: node) {
    node.inputs[0].dtype == int32
      ? node.x2_zero_point == 0 and node.scaled == "both" and node.operand_scales == [1, 0, 1]
      : node.mode not in ["clz", "shr", "shl"]
        and (node.dtype != int32 or node.activation == "table" or node.multiplier == 1)
        and is_within([node.operand_scales[0]], 0, node.scaled == "both" ? uint16.max : uint32.max)
        and is_within([node.operand_scales[2]], 0, uint16.max)
  }

  fn npu_output_stage_fits(node: node) {
    let x = node.inputs[0]
    let low, high = node.dtype == int32 and node.activation == "table" ? npu_range(int8) : npu_range(node.dtype)
    let x_range = x.dtype == int32 ? [0, 0] : npu_range(x.dtype)
    is_within([node.x_zero_point, node.x2_zero_point else 0], x_range...)
      and is_within([node.y_zero_point, node.clamp...], low, high) and node.clamp[0] <= node.clamp[1]
      and is_within([node.multiplier else 1], 0, uint32.max) and (node.shift else 0) <= 62
      and (node.activation == "table" ? node.table != none and node.table.dtype == node.dtype : node.table == none)
      and (node.activation not in ["tanh", "sigmoid"] or (x.dtype == int16 and node.dtype == int16 and node.y_zero_point == 0))
  }
