# For the rules of HLS blocks.
format: 1
functions: |
  # The divisors of a size that could be a word's width.
  fn hls_widths(size: int) { [width for 1 <= width < min(size, 4096) + 1 if size % width == 0] }

  # What an FPGA is made of. A rule for one gets it as `Fabric(fabric...)`.
  record Fabric(lut_inputs: int, lut_ram_lines: int, bram_lines: int, bram_bits: int, dsp_wide_bits: int, dsp_narrow_bits: int)
