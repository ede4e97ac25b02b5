# Two implementations of one operator. The back end takes the first wherever that is fast enough.
format: 1
rule: hls-sliding-window
doc: Rows wait in a ring buffer, from which SIMD channels of one tap are written in a cycle.
phase: specialize
targets: [hls]
priority: 1
match: y = hls.Window(x, kernel=kernel, strides=strides, dilations=dilations, value=_)
params:
  SIMD: hls_widths(x.shape[3])
let:
  # In words.
  row: x.shape[2] * x.shape[3] / SIMD
  image: x.shape[1] * row
  lead: window_span(kernel, dilations)[0] * row
  # For each row of the output.
  reads: strides[0] * row
  writes: y.shape[2] * y.shape[3] / SIMD
  period: max(reads, writes)
  image_steps: lead + y.shape[1] * period
  # The fewest steps between storing a word in the ring and reading it, or reading it and storing over it.
  # The rows of windows between the second and the last repeat the second.
  distance: |
    let pixel = x.shape[3] / SIMD
    min([period, [min<int64>(column < y.shape[2], tap... < kernel, part < pixel) {
      let place = [top, column] * strides + tap * dilations
      let word = place[0] * row + place[1] * pixel + part
      let read = lead + top * period + hls_spread(offset_of([column, tap..., part], [y.shape[2], kernel..., pixel]), writes, period)
      let next = word + lead + reads
      let overwritten = next < image ? hls_arrival(next, lead, reads, period)
        : x.shape[0] > 1 ? image_steps + hls_arrival(word % (lead + reads), lead, reads, period) : read + period
      min(read - hls_arrival(word, lead, reads, period), overwritten - read)
    } for top in [0, min(1, y.shape[1] - 1), y.shape[1] - 1]]...])
kernel:
  source: window.hpp
  defines:
    IMAGES: x.shape[0]
    HEIGHT: x.shape[1]
    WIDTH: x.shape[2]
    CHANNELS: x.shape[3]
    KERNEL_H: kernel[0]
    KERNEL_W: kernel[1]
    STRIDE_H: strides[0]
    STRIDE_W: strides[1]
    DILATION_H: dilations[0]
    DILATION_W: dilations[1]
    DISTANCE: distance
  call: sliding_window(x, y)
  streams:
    x:
      width: SIMD
      step: word / image * image_steps + hls_arrival(word % image, lead, reads, period)
    y:
      width: SIMD
      step: (word / (y.shape[1] * writes) + 1) * lead + hls_spread(word, writes, period)
  figures:
    cycles: x.shape[0] * image_steps
    price: fpga_logic(150, 120) + fpga_ram(lead + reads, SIMD * x.dtype.bits, fabric)
    ram_bits: (lead + reads) * SIMD * x.dtype.bits
tests:
  - given: {x: "uint3[2,7,6,2]"}
    graph: hls.Window(x, kernel=[3, 2], strides=[2, 1], dilations=[1, 2])
  - given: {x: "int8[1,8,7,1]"}
    graph: hls.Window(x, kernel=[1, 1], strides=[3, 2])
  # One column, in which a word is read soon after it is stored.
  - given: {x: "int8[2,5,1,1]"}
    graph: hls.Window(x, kernel=[2, 1])
---
rule: hls-parallel-window  # lint: allow shadowed-rule
doc: A whole window is one word, so the image passes at a pixel in every cycle.
phase: specialize
targets: [hls]
match: y = hls.Window(x, kernel=kernel, strides=strides, dilations=dilations, value=_)
let:
  span: window_span(kernel, dilations)
  pixel_bits: x.shape[3] * x.dtype.bits
kernel:
  source: parallel_window.hpp
  defines:
    IMAGES: x.shape[0]
    HEIGHT: x.shape[1]
    WIDTH: x.shape[2]
    KERNEL_H: kernel[0]
    KERNEL_W: kernel[1]
    STRIDE_H: strides[0]
    STRIDE_W: strides[1]
    DILATION_H: dilations[0]
    DILATION_W: dilations[1]
  call: parallel_window(x, y)
  streams:
    x: {width: "x.shape[3]"}
    y:
      width: y.shape[3]
      # That of the window's last pixel.
      step: |
        let place = [word / y.shape[2] % y.shape[1], word % y.shape[2]]
        offset_of([word / product(y.shape[1:3]), (place * strides + span - 1)...], x.shape[:3])
  figures:
    cycles: product(x.shape[:3])
    price: fpga_logic(100, 50 + product(span) * pixel_bits) + (span[0] - 1) * fpga_ram(x.shape[2], pixel_bits, fabric)
    ram_bits: ((span[0] - 1) * x.shape[2] + product(span)) * pixel_bits
tests:
  - given: {x: "uint3[2,7,6,2]"}
    graph: hls.Window(x, kernel=[3, 2], strides=[2, 1], dilations=[1, 2])
---
functions: |
  # The step in which the sliding window takes word k of an image.
  shared fn hls_arrival(k: int, lead: int, reads: int, period: int) { k < lead ? k : lead + hls_spread(k - lead, reads, period) }
