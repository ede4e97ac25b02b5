# What memories take, as fitted to Yosys 0.23. A price is [LUTs, block RAMs, DSP slices, flip-flops, LUTs as RAM].
format: 1
functions: |
  shared fn fpga_logic(luts: int, flip_flops: int) { [luts, 0, 0, flip_flops, 0] }

  # One number by which to compare prices.
  shared fn fpga_area(price: ints) { price[0] + 128 * price[1] + price[3] / 2 + price[4] }

  # The LUTs that pick one of `count` words.
  shared fn fpga_choice_luts(count: int, bits: int, fabric: ints) {
    count <= 1 ? 0 : max(bits, Fabric(fabric...).lut_inputs >= 6 ? bits * count * 3 / 8 : bits * count * 4 / 5)
  }

  shared fn fpga_counter(count: int) { count <= 1 ? fpga_logic(0, 0) : fpga_logic(2 + bit_length(count - 1) / 3, bit_length(count - 1) + 1) }

  # Block RAMs in their best shape. Those that only read can hold several runs of lines side by side.
  fn fpga_blocks(lines: int, bits: int, is_constant: bool, fabric: ints) {
    let part = Fabric(fabric...)
    let prices = [{
      let runs = ceil_div(lines, part.bram_lines * joined << k)
      let width = part.bram_bits >> k
      let blocks = is_constant ? ceil_div(runs * bits, width) : runs * ceil_div(bits, width)
      [fpga_choice_luts(runs, bits, fabric) + (is_constant ? 0 : runs - 1), joined * blocks, 0, bit_length(runs - 1), 0]
    } for k < (part.bram_bits > 16 ? 6 : 4), joined in (part.lut_inputs >= 6 ? [1, 2] : [1])]
    let areas = [fpga_area(price) for price in prices]
    prices[index_of(areas, min(areas))]
  }

  # A constant memory, with a register for its line.
  shared fn fpga_rom(lines: int, bits: int, is_block: bool, fabric: ints) {
    let per_lut = 1 << Fabric(fabric...).lut_inputs
    let luts = lines <= 2 ? 0 : lines <= per_lut ? bits : bits * lines * (per_lut == 16 ? 12 : 9) / (8 * per_lut)
    # Few lines make few different columns.
    let most = lines <= 8 ? 1 << lines : luts
    is_block ? fpga_blocks(lines, bits, true, fabric) : fpga_logic(min(luts, most), lines == 1 ? 0 : lines <= 8 ? min(bits, most) : bits)
  }

  # Lattice's parts have few block RAMs for their LUTs, so a small memory should leave them to others.
  fn fpga_is_worth_blocks(blocks: ints, otherwise: ints, fabric: ints) {
    fpga_area(blocks) * (Fabric(fabric...).lut_inputs < 6 ? 2 : 1) < fpga_area(otherwise)
  }

  shared fn fpga_is_block_rom(lines: int, bits: int, fabric: ints) {
    fpga_is_worth_blocks(fpga_rom(lines, bits, true, fabric), fpga_rom(lines, bits, false, fabric), fabric)
  }

  # A constant memory whose kind is left to the synthesiser.
  shared fn fpga_constants(lines: int, bits: int, fabric: ints) {
    let part = Fabric(fabric...)
    let blocks = fpga_rom(lines, bits, true, fabric)
    lines * bits >> part.lut_inputs > blocks[1] * (part.bram_bits > 16 ? 129 : 64) ? blocks : fpga_rom(lines, bits, false, fabric)
  }

  # `kind` is 0 for LUT RAM, 1 for flip-flops and 2 for block RAM. Only the last has a register for its line.
  shared fn fpga_ram_of_kind(kind: int, lines: int, bits: int, fabric: ints) {
    let part = Fabric(fabric...)
    let runs = ceil_div(lines, max(part.lut_ram_lines, 1))
    # Four LUTs of AMD hold 3 bits of a line, or 6 at half the depth. Six of Lattice hold 4.
    let ram_luts = part.lut_inputs < 6 ? 6 * ceil_div(bits, 4) : 4 * ceil_div(bits, 2 * lines <= part.lut_ram_lines ? 6 : 3)
    (kind == 2 ? fpga_blocks(lines, bits, false, fabric)
      : kind == 1 ? fpga_logic(fpga_choice_luts(lines, bits, fabric) + (lines > 1 ? lines : 0), lines * bits)
      : [fpga_choice_luts(runs, bits, fabric) + runs - 1, 0, 0, 0, runs * ram_luts])
  }

  shared fn fpga_ram_kind(lines: int, bits: int, fabric: ints) {
    let small = Fabric(fabric...).lut_ram_lines > 0 and lines > 1 and lines * bits > 20 ? 0 : 1
    let price, blocks = [fpga_ram_of_kind(kind, lines, bits, fabric) for kind in [small, 2]]
    # Yosys takes no LUT RAM once it costs half as much as blocks on an AMD part.
    let is_large = small == 0 and Fabric(fabric...).lut_inputs >= 6 and 2 * fpga_area(price) > fpga_area(blocks)
    lines > 2 and (is_large or fpga_is_worth_blocks(blocks, price, fabric)) ? 2 : small
  }

  # A memory of the kind that suits it, with a register for its line.
  shared fn fpga_ram(lines: int, bits: int, fabric: ints) {
    let kind = fpga_ram_kind(lines, bits, fabric)
    fpga_ram_of_kind(kind, lines, bits, fabric) + fpga_logic(0, kind == 2 ? 0 : bits)
  }

  shared fn fpga_fifo(depth: int, bits: int, fabric: ints) {
    let kind = fpga_ram_kind(depth, bits, fabric)
    let places = bit_length(depth - 1)
    (fpga_ram_of_kind(kind, depth, bits, fabric) + 2 * fpga_counter(depth) + fpga_logic(depth == 2 ? 3 : 5 + places, 2 + places)
      + (kind == 2 ? fpga_logic(bits + 4, bits + 1) : fpga_logic(0, 0)))
  }
