# What the pieces of a stage that is made from loops take, as fitted to Yosys 0.23.
format: 1
functions: |
  # `bits` are those of the result, but for these operations:
  #   shift: those times the bits of the count
  #   quotient: those of all its subtractors
  #   control, which a stage has once: the depth of its pipeline
  #   state, which is one of a state machine: those of its number
  # A `dsp_register` is next to a product, and may be a part of its DSP slice.
  fn rtl_operation_price(operation: string, bits: int, by_constant: bool, fabric: ints) {
    let is_amd = Fabric(fabric...).lut_inputs >= 6
    (operation == "product" ? (bits > 8 ? [0, 0, 1, 0, 0] : fpga_logic(2 * bits, 0))
      : operation == "sum" ? fpga_logic(by_constant and is_amd ? 0 : is_amd ? bits * 3 / 4 : bits, 0)
      : operation == "comparison" ? fpga_logic(by_constant ? 1 + bits / 5 : is_amd ? bits * 2 / 3 : bits, 0)
      : operation == "choice" ? fpga_logic(by_constant ? bits / 2 : bits, 0)
      : operation == "bitwise" ? fpga_logic(by_constant ? 0 : bits / 2, 0)
      : operation == "shift" ? fpga_logic(by_constant ? bits / 4 : is_amd ? bits / 2 : bits, 0)
      : operation == "quotient" ? fpga_logic(2 * bits, 2 * bits)
      : operation == "register" ? fpga_logic(0, bits * 2 / 3)
      : operation == "dsp_register" ? fpga_logic(0, is_amd ? 0 : bits)
      : operation == "counter" ? fpga_counter(1 << bits - 1)
      : operation == "state" ? fpga_logic(3, 0)
      : fpga_logic(3, bits))
  }
