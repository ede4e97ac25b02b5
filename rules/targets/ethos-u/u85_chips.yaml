# The compiler, the checker and the simulator all read the chips from here.
#
# Each operation has one of the `micro_blocks`, whose `shape` is a height, a width and a depth. The lists say what it can
# do on inputs of each size, besides elementwise modes: `pointwise` is a 1x1 convolution in depth-first order, `product`
# one of two feature maps, and `window` a depthwise convolution or a pool. The input buffer is given out in `input_units`,
# for up to 16, up to 32 and more bytes of channels. Their depths count 16 bytes.
#
# Two settings serve only the estimate. `output_cycles` are what the output stage takes for an element, and
# `bytes_in_flight` what each reader can have asked a memory for.
format: 1
target: ethos-u85-128
doc: Arm Ethos-U85 with 128 multiplications a cycle.
extends: ethos-u85
backend: ethos-u
sets:
  multiplier_shape: [128, 8, 16, 1, 2]
settings:
  config_word: 0x20000117
  buffer_bytes: {input: 8192, accumulator: 8192, output: 2048, chain: 768}
  output_cycles: {int8: 0.5, int16: 0.5, int32: 0.5}
  bytes_in_flight: {dma: 1024, input: 1664, operand: 1024, weights: 2048, fast_weights: 2048, records: 256}
  micro_blocks:
    - shape: [1, 2, 8]
      input_units: [[1, 2, 1], [1, 1, 2], [1, 1, 2]]
      int8: [conv, product, reduce_sum, resize]
      int16: [conv, product, window, reduce_sum, resize]
      int32: [window, reduce_sum, resize]
    - shape: [1, 1, 16]
      input_units: [[1, 2, 1], [1, 1, 2], [1, 1, 2]]
      int8: [window, resize]
      int16: [pointwise, resize]
      int32: [resize]
---
target: ethos-u85-256
doc: Arm Ethos-U85 with 256 multiplications a cycle.
extends: ethos-u85
backend: ethos-u
settings:
  config_word: 0x20000118
  buffer_bytes: {input: 16384, accumulator: 16384, output: 2048, chain: 1536}
  output_cycles: {int8: 0.25, int16: 0.25, int32: 0.25}
  bytes_in_flight: {dma: 1664, input: 2048, operand: 1664, weights: 2048, fast_weights: 2048, records: 256}
  micro_blocks:
    - shape: [2, 2, 8]
      input_units: [[2, 2, 1], [1, 2, 2], [1, 1, 4]]
      int8: [conv, product, reduce_sum, resize]
      int16: [conv, product, window, reduce_sum, resize]
      int32: [window, reduce_sum, resize]
    - shape: [1, 4, 8]
      input_units: [[1, 4, 1], [1, 2, 2], [1, 1, 4]]
      int8: [conv, product, reduce_sum, resize]
      int16: [conv, product, window, reduce_sum, resize]
      int32: [window, reduce_sum, resize]
    - shape: [1, 2, 16]
      input_units: [[2, 2, 1], [1, 2, 2], [1, 1, 4]]
      int8: [window, resize]
      int16: [pointwise, resize]
      int32: [resize]
---
target: ethos-u85-512
doc: Arm Ethos-U85 with 512 multiplications a cycle.
extends: ethos-u85
backend: ethos-u
sets:
  multiplier_shape: [512, 16, 16, 1, 2]
settings:
  config_word: 0x20001119
  buffer_bytes: {input: 16384, accumulator: 32768, output: 4096, chain: 3072}
  output_cycles: {int8: 0.125, int16: 0.125, int32: 0.25}
  bytes_in_flight: {dma: 2048, input: 2048, operand: 2048, weights: 4096, fast_weights: 4096, records: 256}
  micro_blocks:
    - shape: [2, 2, 16]
      input_units: [[2, 2, 1], [1, 2, 2], [1, 1, 4]]
      int8: [conv, product, window, reduce_sum, resize]
      int16: [conv, product, window, reduce_sum, resize]
      int32: [window, reduce_sum, resize]
    - shape: [1, 4, 16]
      input_units: [[1, 4, 1], [1, 2, 2], [1, 1, 4]]
      int8: [conv, product, window, reduce_sum, resize]
      int16: [conv, product, window, reduce_sum, resize]
      int32: [window, reduce_sum, resize]
---
target: ethos-u85-1024
doc: Arm Ethos-U85 with 1024 multiplications a cycle.
extends: ethos-u85
backend: ethos-u
sets:
  multiplier_shape: [1024, 16, 16, 1, 2]
settings:
  config_word: 0x2000251A
  buffer_bytes: {input: 16384, accumulator: 65536, output: 4096, chain: 6144}
  output_cycles: {int8: 0.0625, int16: 0.125, int32: 0.25}
  bytes_in_flight: {dma: 4096, input: 4096, operand: 4096, weights: 6656, fast_weights: 3328, records: 256}
  micro_blocks:
    - shape: [2, 4, 16]
      input_units: [[2, 4, 1], [2, 2, 2], [1, 2, 4]]
      int8: [conv, window, reduce_sum, resize]
      int16: [conv, window, reduce_sum, resize]
      int32: [window, reduce_sum, resize]
    - shape: [2, 2, 32]
      input_units: [[2, 4, 1], [2, 2, 2], [1, 2, 4]]
      int8: [conv, product]
      int16: [conv, product]
    - shape: [1, 4, 32]
      input_units: [[2, 4, 1], [1, 4, 2], [1, 2, 4]]
      int8: [conv, product]
      int16: [conv, product]
---
target: ethos-u85-2048
doc: Arm Ethos-U85 with 2048 multiplications a cycle.
extends: ethos-u85
backend: ethos-u
sets:
  multiplier_shape: [2048, 16, 16, 1, 2]
settings:
  config_word: 0x2000261B
  buffer_bytes: {input: 32768, accumulator: 131072, output: 8192, chain: 12288}
  output_cycles: {int8: 0.03125, int16: 0.0625, int32: 0.125}
  bytes_in_flight: {dma: 4096, input: 4096, operand: 4096, weights: 8192, fast_weights: 4096, records: 256}
  micro_blocks:
    - shape: [4, 4, 16]
      input_units: [[4, 4, 1], [2, 4, 2], [2, 2, 4]]
      int8: [conv, window, reduce_sum, resize]
      int16: [conv, window, reduce_sum, resize]
      int32: [window, reduce_sum, resize]
    - shape: [2, 2, 64]
      input_units: [[4, 4, 1], [2, 4, 2], [2, 2, 4]]
      int8: [conv, product]
      int16: [conv, product]
    - shape: [1, 4, 64]
      input_units: [[4, 4, 1], [2, 4, 2], [1, 4, 4]]
      int8: [conv, product]
      int16: [conv, product]
