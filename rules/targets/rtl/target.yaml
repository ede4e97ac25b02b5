format: 1
target: rtl
doc: Any FPGA, as a streaming dataflow design in Verilog. It has only integers, and the host does floats before and after it.
extends: dataflow
backend: rtl
settings:
  next_steps:
    - See each stage in {name}_report.txt, and simulate the design with `regraft verify`.
    - Build the design with --synthesize, --place or a script in the folder flow, and build {name}_host.c for the host.
  clock_mhz: 75
  # Besides those of AMD. `chip` is the name that nextpnr has for a part.
  parts:
    ice40up5k: {family: ice40, chip: up5k, luts: 5280, brams: 30, dsps: 8}
    ice40hx8k: {family: ice40, chip: hx8k, luts: 7680, brams: 32, dsps: 0}
    lfe5u-25f: {family: ecp5, chip: 25k, luts: 24288, brams: 56, dsps: 28}
    lfe5u-45f: {family: ecp5, chip: 45k, luts: 43848, brams: 108, dsps: 72}
    lfe5u-85f: {family: ecp5, chip: 85k, luts: 83640, brams: 208, dsps: 156}
  families:
    ice40: {lut_inputs: 4, lut_ram_lines: 0, bram_lines: 256, bram_bits: 16, dsp_wide_bits: 16, dsp_narrow_bits: 16}
    ecp5: {lut_inputs: 4, lut_ram_lines: 16, bram_lines: 512, bram_bits: 36, dsp_wide_bits: 18, dsp_narrow_bits: 18}
  # Every design gets each `script` and its `files`, with {name}, {part}, {chip}, {clock_mhz} and {period} filled in. A flow
  # takes its own `part` if the design's is of another family. --synthesize and --place run the script of the design's part.
  # `cells` says how much of each resource a cell takes, by the start of its type's name.
  flows:
    amd:
      families: [xc7, xcup]
      part: xc7z020clg400-1
      script: flow/amd.sh
      files: [flow/steps.sh, flow/vivado.tcl, flow/clock.xdc]
      cells:
        luts: [LUT=1]
        ram_luts: [SRL=1, RAM32X1S=1, RAM64X1S=1, RAM32X1D=2, RAM64X1D=2, RAM128X1S=2, RAM32M=4, RAM64M=4, RAM128X1D=4,
                   RAM256X1S=4]
        flip_flops: [FD=1]
        brams: [RAMB18=1, RAMB36=2]
        dsps: [DSP48=1]
        carries: [CARRY=1]
    ice40:
      families: [ice40]
      part: ice40up5k-sg48
      script: flow/ice40.sh
      files: [flow/steps.sh]
      cells:
        luts: [SB_LUT4=1]
        flip_flops: [SB_DFF=1]
        brams: [SB_RAM40_4K=1]
        dsps: [SB_MAC16=1]
        carries: [SB_CARRY=1]
    ecp5:
      families: [ecp5]
      part: lfe5u-25f-6bg381c
      script: flow/ecp5.sh
      files: [flow/steps.sh]
      cells:
        # A carry cell has two LUTs in it.
        luts: [LUT4=1, CCU2C=2]
        ram_luts: [TRELLIS_DPR16X4=6]
        flip_flops: [TRELLIS_FF=1]
        brams: [DP16KD=1, PDPW16KD=1]
        dsps: [MULT18X18D=1]
        carries: [CCU2C=1]
  # These place the registers of unfolded layers. For each family, they are about how many picoseconds a cycle loses
  # to its registers, an adder takes with its wires, and a carry takes for each bit.
  adder_times:
    xc7: {registers: 2000, adder: 1500, carry: 30}
    xcup: {registers: 1000, adder: 800, carry: 10}
    ecp5: {registers: 2500, adder: 2200, carry: 40}
    ice40: {registers: 6000, adder: 7000, carry: 350}
    other: {registers: 2500, adder: 2200, carry: 40}
  prices:
    operation: rtl_operation_price(operation, bits, by_constant, fabric)
    port: fpga_logic(2, 3)
  # Before and after the design, the host does these, as well as all arithmetic on floats.
  host_operators: [Transpose]
  # `regraft ops` says the first of every node, and the second of each operator that takes only floats.
  float_limits:
    every_node: >-
      It is in the design only if it computes with integers alone. If it needs floats, it runs on the host, and so must come
      before or after the design. The sizes of its tensors must not depend on the data, and it must keep no state.
    float_operators: It runs only on the host, unless the quantisers around it let rules turn it into integer operators.
  # Any block can use these. A design gets those that it needs.
  modules: [rg_accumulate.v, rg_counter.v, rg_delay.v, rg_digit_terms.v, rg_divide.v, rg_dots.v, rg_dsp_terms.v, rg_fifo.v,
            rg_pace.v, rg_pipeline.v, rg_ram.v, rg_ring.v, rg_rom.v, rg_rounds.v, rg_span.v, rg_table_terms.v, rg_tree.v,
            rg_turns.v, rg_widen.v]
  # `run` adds the Verilog files to the first command, and then runs the second. Warnings about a block do not stop it.
  # Short functions in one C++ file are the quickest to compile.
  simulator: [verilator, --cc, --exe, --build, -Wno-fatal, --x-initial, unique, --unroll-count, 256, --output-split, 100000000, --output-split-cfuncs, 300,
              --prefix, Vbench, --Mdir, built, -MAKEFLAGS, OPT_FAST=-O1 OPT_GLOBAL=-O0, ../bench/clock.cpp]
  simulator_packages: [verilator, make, g++]
  simulation: [built/Vbench]
  # For the host's C.
  compiler: [cc, -std=c99, -O1, -ffp-contract=off]
  compiler_packages: [gcc]
---
target: rtl-icarus
doc: The same design as for rtl, which Icarus Verilog simulates. That starts at once, but runs far more slowly.
extends: rtl
settings:
  simulator: [iverilog, -g2005, -o, bench.vvp]
  simulator_packages: [iverilog]
  simulation: [vvp, -n, bench.vvp]
