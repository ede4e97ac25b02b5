# How the design is folded. Edit this file, and pass it back with --folding.
# A stage or a setting that you remove is chosen again.
format: 1
stages:
  receive_input_0: {implementation: axi, WIDTH: 1}  # 98 cycles
  a_q_quantize: {implementation: streaming, PE: 1}  # 98 cycles
  b_q_window: {implementation: hls-sliding-window, SIMD: 1}  # 492 cycles
  b_q_dense: {implementation: hls-matrix-vector, PE: 1, SIMD: 1}  # 1800 cycles
  b_q_requantize: {implementation: streaming, PE: 1}  # 100 cycles
  b_dq_dequantize: {implementation: streaming, PE: 1}  # 100 cycles
  c_q_quantize: {implementation: streaming, PE: 1}  # 36 cycles
  c_dq_dequantize: {implementation: streaming, PE: 1}  # 36 cycles
  d_q_quantize: {implementation: streaming, PE: 1}  # 4 cycles
  d_dq_dequantize: {implementation: streaming, PE: 1}  # 4 cycles
  send_output_0: {implementation: axi, WIDTH: 1}  # 4 cycles
# Depths in words. They follow from the folding, unless you take away a line's `#`.
fifos:
#  receive_input_0_y: 2
#  a_q_quantize_y: 2
#  b_q_transpose_y: 2
#  b_q_window_y: 2
#  b_q_dense_y: 2
#  b_q_requantize_y: 10
#  b_q_transpose_2_y: 2
#  b_dq_dequantize_y: 2
#  pool_maxpool_y: 2
#  c_q_quantize_y: 2
#  c_dq_dequantize_y: 2
#  mean_globalaveragepool_y: 2
#  d_q_quantize_y: 2
#  d_dq_dequantize_y: 2
