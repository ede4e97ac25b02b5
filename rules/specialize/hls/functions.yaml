# What the blocks' rules share: candidates for folding, the layout of weights, and resource estimates.
format: 1
functions: |
  # The largest width that divides both sizes.
  shared fn hls_common_width(a: int, b: int) { max([width for width in hls_widths(a) if b % width == 0]) }

  # The step in which word k moves, if `count` words are spread evenly over every `period` steps.
  shared fn hls_spread(k: int, count: int, period: int) { ((k + 1) * period + count - 1) / count - 1 }

  # A weight is stored as the number of steps from the lowest value of its dtype.
  fn hls_code_step(type: dtype) { type == bipolar ? 2 : 1 }

  fn hls_code(weight: int, type: dtype) { (weight - type.min) / hls_code_step(type) }

  # How many cycles' weights share one line of memory: a power of two that fits 32 bits, or 1.
  fn hls_sharing(lanes: int, type: dtype) { 1 << (bit_length(max(32 / type.bits / lanes, 1)) - 1) }

  # Packs weights [cycles, lanes] as weights.hpp reads them. A bank's line has at most 128 chunks, or 4,096 bits.
  fn hls_pack(w: tensor) {
    let cycles, lanes = w.shape
    let slots = 32 / w.dtype.bits
    let sharing = hls_sharing(lanes, w.dtype)
    let banks = ceil_div(sharing * lanes, 128 * slots)
    let chunks = ceil_div(sharing * lanes, banks * slots)
    tensor<uint32>(line < ceil_div(cycles, sharing), bank < banks, chunk < chunks) {
      sum<uint32>(slot < slots) {
        let place = (bank * chunks + chunk) * slots + slot
        let cycle, lane = [line * sharing + place / lanes, place % lanes]
        let code = place < sharing * lanes ? hls_code(w[cycle, lane] else w.dtype.min, w.dtype) : 0
        code << (slot * w.dtype.bits)
      }
    }
  }

  record HlsMemory(depth: int, bits: int)

  # The one that `hls_pack` fills.
  fn hls_weight_memory(w: tensor, lanes: int) {
    let sharing = hls_sharing(lanes, w.dtype)
    HlsMemory(depth=ceil_div(w.size / lanes, sharing), bits=sharing * lanes * w.dtype.bits)
  }

  # `rows` sums of `count` products. Vitis gives a DSP slice to each product whose factors are both wide.
  fn hls_dots_price(x: tensor, w: tensor, y: tensor, rows: int, count: int, fabric: ints) {
    let per_dsp = int(min(x.dtype.bits, w.dtype.bits) > 4)
    let how = fpga_products(x.dtype, w.dtype, fpga_product_range(x, w, 251), count, per_dsp, fabric)
    fpga_dots(how, rows, count, x.dtype, w.dtype, y.dtype, fabric)
  }
