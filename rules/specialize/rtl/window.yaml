# Two implementations of one operator. The back end takes the first wherever that is fast enough.
format: 1
rule: rtl-sliding-window
doc: Rows wait in a ring buffer, from which SIMD channels of one tap are written in a cycle.
phase: specialize
targets: [rtl]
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
kernel:
  source: rg_sliding_window.v
  defines:
    BITS: SIMD * x.dtype.bits
    PIXEL: x.shape[3] / SIMD
    HEIGHT: x.shape[1]
    WIDTH: x.shape[2]
    KERNEL_H: kernel[0]
    KERNEL_W: kernel[1]
    STRIDE_H: strides[0]
    STRIDE_W: strides[1]
    DILATION_H: dilations[0]
    DILATION_W: dilations[1]
    RING_MEMORY: fpga_ram_kind(lead + reads, SIMD * x.dtype.bits, fabric)
  call: rg_sliding_window(x, y)
  streams:
    x:
      width: SIMD
      step: word / image * image_steps + hls_arrival(word % image, lead, reads, period)
    y:
      width: SIMD
      step: (word / (y.shape[1] * writes) + 1) * lead + hls_spread(word, writes, period)
  figures:
    cycles: x.shape[0] * image_steps
    depth: 1
    price: |
      fpga_logic(12, 10) + rtl_levels(lead + reads) * fpga_logic(3, 2) + rtl_levels(image_steps) * fpga_logic(1, 3)
        + fpga_ram(lead + reads, SIMD * x.dtype.bits, fabric)
    ram_bits: (lead + reads) * SIMD * x.dtype.bits
tests:
  - given: {x: "uint3[2,7,6,2]"}
    graph: hls.Window(x, kernel=[3, 2], strides=[2, 1], dilations=[1, 2])
    target: rtl-icarus
  - given: {x: "int8[1,8,7,1]"}
    graph: hls.Window(x, kernel=[1, 1], strides=[3, 2])
    target: rtl-icarus
  # One column, in which a word is read soon after it is stored.
  - given: {x: "int8[2,5,1,1]"}
    graph: hls.Window(x, kernel=[2, 1])
    target: rtl-icarus
---
rule: rtl-parallel-window  # lint: allow shadowed-rule
doc: A whole window is one word, so the image passes at a pixel in every cycle.
phase: specialize
targets: [rtl]
match: y = hls.Window(x, kernel=kernel, strides=strides, dilations=dilations, value=_)
let:
  span: window_span(kernel, dilations)
  pixel_bits: x.shape[3] * x.dtype.bits
  # In pixels, from the last tap of one row to the first of the next.
  gap: dilations[0] * x.shape[2] - span[1] + 1
kernel:
  source: rg_parallel_window.v
  defines:
    BITS: pixel_bits
    HEIGHT: x.shape[1]
    WIDTH: x.shape[2]
    KERNEL_H: kernel[0]
    KERNEL_W: kernel[1]
    STRIDE_H: strides[0]
    STRIDE_W: strides[1]
    DILATION_H: dilations[0]
    DILATION_W: dilations[1]
    ROWS_MEMORY: fpga_ram_kind(gap, pixel_bits, fabric)
  call: rg_parallel_window(x, y)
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
    depth: 1
    price: |
      fpga_logic(30, 20 + (kernel[0] * (span[1] - 1) + 1) * pixel_bits) + (kernel[0] - 1) * rtl_ring(gap, pixel_bits, fabric)
    ram_bits: ((span[0] - 1) * x.shape[2] + product(span)) * pixel_bits
tests:
  - given: {x: "uint3[2,7,6,2]"}
    graph: hls.Window(x, kernel=[3, 2], strides=[2, 1], dilations=[1, 2])
    target: rtl-icarus
