# What the rules of Verilog blocks share.
format: 1
functions: |
  # How many products one DSP slice may do, where 0 leaves them to LUTs. Those of `rows` weights share a factor.
  fn rtl_dsp_choices(x: dtype, w: dtype, rows: int, fabric: ints) {
    let part = Fabric(fabric...)
    let spare = fpga_signed_bits(x) <= part.dsp_narrow_bits ? part.dsp_wide_bits - fpga_signed_bits(w) - 1 : 0
    let apart = x.bits + w.bits + (x.is_signed or w.is_signed ? 0 : 1)
    # A synthesiser spends no slice on a very narrow product.
    let counts = [count for 1 <= count < 2 + max(spare, 0) / apart if rows % count == 0 and count * apart > 10]
    fpga_is_table(x, w) or min(x.bits, w.bits) <= 2 or len(counts) == 0 ? [0] : [0, max(counts)]
  }

  fn rtl_memory_choices(lines: int) { lines <= 16 ? ["logic"] : ["logic", "block"] }

  # As rg_rom takes it.
  fn rtl_memory_kind(memory: string) { memory == "block" ? 2 : 1 }

  # The steps that rg_dots takes, from its factors to its totals.
  fn rtl_dots_depth(how: FpgaProducts, count: int) {
    (how.per_dsp > 0 ? 4 : how.group > 0 ? 2 : 3) + rtl_levels(ceil_div(count, max(how.group, 1))) + rtl_levels(how.planes)
  }

  # The price of rg_ring.
  fn rtl_ring(depth: int, bits: int, fabric: ints) {
    (depth <= 4 or fpga_ram_kind(depth, bits, fabric) == 1 ? fpga_logic(0, depth * bits)
      : fpga_ram(depth, bits, fabric) + fpga_counter(depth) + fpga_logic(0, rtl_levels(depth)))
  }
