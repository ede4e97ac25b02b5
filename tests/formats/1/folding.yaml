format: 1
stages:
  receive_input_0: {implementation: axi, WIDTH: 2}
  gain_gain: {implementation: frozen-gain-block, LANES: 2}
  quant_quantize: {implementation: streaming, PE: 4}
  layer_dense: {implementation: hls-matrix-vector, PE: 3, SIMD: 4}
fifos:
  gain_gain_y: 9
