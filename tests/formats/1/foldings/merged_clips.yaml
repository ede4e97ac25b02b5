# How the design is folded. Edit this file, and pass it back with --folding.
# A stage or a setting that you remove is chosen again.
format: 1
stages:
  receive_input_0: {implementation: axi, WIDTH: 1}  # 72 cycles
  a_q_quantize: {implementation: streaming, PE: 1}  # 72 cycles
  a_c_clip: {implementation: streaming, PE: 1}  # 72 cycles
  b_q_pad: {implementation: hls-pad, SIMD: 1}  # 128 cycles
  b_q_window: {implementation: hls-sliding-window, SIMD: 1}  # 696 cycles
  b_q_dense: {implementation: hls-matrix-vector, PE: 1, SIMD: 1}  # 2592 cycles
  b_q_requantize: {implementation: streaming, PE: 1}  # 144 cycles
  b_c_clip: {implementation: streaming, PE: 1}  # 144 cycles
  b_dq_dequantize: {implementation: streaming, PE: 1}  # 144 cycles
  send_output_0: {implementation: axi, WIDTH: 1}  # 144 cycles
# Depths in words. They follow from the folding, unless you take away a line's `#`.
fifos:
#  receive_input_0_y: 2
#  a_q_quantize_y: 2
#  a_c_clip_y: 2
#  b_q_transpose_y: 2
#  b_q_pad_y: 2
#  b_q_window_y: 2
#  b_q_dense_y: 2
#  b_q_requantize_y: 16
#  b_q_transpose_2_y: 2
#  b_c_clip_y: 2
#  b_dq_dequantize_y: 2
