# How sums of products are built, and what they take, as fitted to Yosys 0.23.
format: 1
functions: |
  # A multiplier's `terms` go to an adder tree for each of its `planes`. rules/targets/rtl/rg_dots.v explains the rest.
  shared record FpgaProducts(per_dsp: int, group: int, planes: int, least: int, term_bits: int)

  shared fn fpga_is_table(x: dtype, w: dtype) { x.bits + w.bits <= 6 }

  shared fn fpga_signed_bits(type: dtype) { type.is_signed and type != bipolar ? type.bits : type.bits + 1 }

  # The least and the greatest product of `x` and `count` weights that are evenly spaced, or 0.
  shared fn fpga_product_range(x: tensor, w: tensor, count: int) {
    let low, high = [reshape(side, [side.size]) for side in bounds(x)]
    let weights = reshape(w, [w.size])
    let xs = [min<int64>(k < low.size) { low[k] }, max<int64>(k < high.size) { high[k] }]
    let seen = min(count, w.size)
    let ws = [min<int64>(k < seen) { weights[k * w.size / seen] }, max<int64>(k < seen) { weights[k * w.size / seen] }]
    let products = [0, [a * b for a in xs, b in ws]...]
    x.dtype == bipolar and w.dtype == bipolar ? [-1, 1] : [min(products), max(products)]
  }

  shared fn fpga_products(x: dtype, w: dtype, span: ints, count: int, per_dsp: int, fabric: ints) {
    let least, most = span
    let is_table = fpga_is_table(x, w) and per_dsp == 0
    let group = is_table ? clamp(Fabric(fabric...).lut_inputs / (x.bits + w.bits), 1, count) : 0
    let planes = is_table or per_dsp > 0 ? 1 : ceil_div(w.bits, 2)
    let signed_bits = max(bit_length(max(most, ~least)) + 1, 2)
    let term_bits = (is_table ? max(bit_length(group * (most - least) / (x == bipolar and w == bipolar ? 2 : 1)), 1)
      : per_dsp > 0 ? signed_bits : planes == 1 ? min(signed_bits, x.bits + 2) : x.bits + 2)
    FpgaProducts(per_dsp, group, planes, is_table ? least : 0, term_bits)
  }

  # A tree of adders with a register after each. Only AMD's carry chains give their last carry for free.
  shared fn fpga_tree(count: int, bits: int, fabric: ints) {
    let last_carry = int(Fabric(fabric...).lut_inputs < 6)
    fold(total = fpga_logic(0, 0), level in range(bit_length(count - 1))) {
      let numbers = ceil_div(count, 1 << level)
      total + fpga_logic(numbers / 2 * (bits + level + last_carry), ceil_div(numbers, 2) * (bits + level + 1))
    }
  }

  # `rows` sums of `count` products with one vector, and the adders of their totals.
  shared fn fpga_dots(how: FpgaProducts, rows: int, count: int, x: dtype, w: dtype, y: dtype, fabric: ints) {
    let part = Fabric(fabric...)
    let is_small = part.lut_inputs < 6
    let terms = ceil_div(count, max(how.group, 1))
    let bits = rows * how.planes * terms * how.term_bits
    let inputs = how.group * (x.bits + w.bits)
    let wide = [max(fpga_signed_bits(x), fpga_signed_bits(w)), min(fpga_signed_bits(x), fpga_signed_bits(w))]
    let slices = ceil_div(wide[0] - 1, part.dsp_wide_bits - 1) * ceil_div(wide[1] - 1, part.dsp_narrow_bits - 1)
    let products = (how.per_dsp > 0
        ? [0, 0, rows / how.per_dsp * count * slices, is_small ? 2 * bits + count * (x.bits + rows * w.bits) : 0, 0]
      : how.group > 0 ? fpga_logic(is_small ? bits << max(inputs - 4, 0) : inputs <= 5 and terms > 1 ? bits / 2 : bits, bits)
      : fpga_logic(bits * (is_small ? 2 : 1) + count * x.bits, bits + count * (rows * w.bits + 3 * x.bits)))
    let trees = (how.planes * fpga_tree(terms, how.term_bits, fabric)
      + fpga_tree(how.planes, how.term_bits + bit_length(terms - 1), fabric))
    products + rows * (trees + fpga_logic(y.bits * (is_small ? 2 : 1), y.bits))
  }
