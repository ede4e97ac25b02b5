format: 1
functions: |
  # A long running sum of floats drifts, so a kernel moves it into a total after this many terms, or
  # never if this is 0. A part has about `usual` terms, or as many as there are parts.
  fn partial_sum_terms(terms: int, usual: int) {
    terms <= 2 * usual ? 0 : max(ceil_div(terms, ceil_div(terms, usual)), int(ceil(sqrt(float64(terms)))))
  }

  # The `partial_sum_terms` for the weights of one output. A whole tile of sums must be moved, so the parts are
  # long.
  fn layer_part(x: tensor, terms: int) { x.is_quantized ? 0 : partial_sum_terms(terms, 256) }

  # Whether leaving out the products with padding, which is zero, changes no sum.
  fn can_skip_padding(layer: node) {
    let w = layer.inputs[1]
    w.is_quantized or max(layer.pads) == 0 or min<bool>(i... < w.shape) { abs(w[i...]) < inf }
  }
