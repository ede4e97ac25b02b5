format: 1
target: dataflow
doc: What the targets for FPGAs extend. Its rules split layers into operators that can stream.
extends: device
accepts: [compute]
sets:
  # Clip stands for a quantiser in QCDQ.
  streamlined: [qonnx.Quant, qonnx.BipolarQuant, qonnx.MultiThreshold, Clip]
  # Floats stay in one chain with the quantiser after them, whose thresholds take them in.
  reordered_floats: []
  # What the FPGA is made of, as the fields of the record `Fabric`. The family of a listed part replaces these.
  fabric: [6, 64, 512, 36, 25, 18]
settings:
  # Defaults of the options with these names.
  cycles_per_frame: 1000000
  clock_mhz: 200
  part: xczu3eg-sbva484-1-e
  # Each entry stands for the parts whose names start so. A design is checked only against the resources that are given.
  parts:
    xc7: {family: xc7}
    xc7a35t: {family: xc7, luts: 20800, brams: 100, dsps: 90}
    xc7a100t: {family: xc7, luts: 63400, brams: 270, dsps: 240}
    xc7z010: {family: xc7, luts: 17600, brams: 120, dsps: 80}
    xc7z020: {family: xc7, luts: 53200, brams: 280, dsps: 220}
    xck26: {family: xcup, luts: 117120, brams: 288, dsps: 1248}
    xczu3eg: {family: xcup, luts: 70560, brams: 432, dsps: 360}
    xczu7ev: {family: xcup, luts: 230400, brams: 624, dsps: 1728}
    xczu9eg: {family: xcup, luts: 274080, brams: 1824, dsps: 2520}
    xcvu9p: {family: xcup, luts: 1182240, brams: 4320, dsps: 6840}
    xcu250: {family: xcup, luts: 1728000, brams: 5376, dsps: 12288}
    xcu280: {family: xcup, luts: 1303680, brams: 4032, dsps: 9024}
  # The lines of one LUT as RAM, the widest shape of a block RAM, and the signed factors of a DSP slice.
  families:
    xc7: {lut_inputs: 6, lut_ram_lines: 64, bram_lines: 512, bram_bits: 36, dsp_wide_bits: 25, dsp_narrow_bits: 18}
    xcup: {lut_inputs: 6, lut_ram_lines: 64, bram_lines: 512, bram_bits: 36, dsp_wide_bits: 27, dsp_narrow_bits: 18}
  # The operators that the back end adds, as often as it needs them.
  fork: hls.Duplicate
  width_converter: hls.ConvertWidth
  # The rule that reads an input as `fixed_point_inputs`, if a target fills that set. The host code refuses values
  # outside its range.
  fixed_point_rule: assume-fixed-point-input
  widest_word_bits: 4096
  widest_axi_bits: 1024
  # Code that gives [LUTs, block RAMs, DSP slices], and perhaps [flip-flops, LUTs as RAM] after them. It prices one
  # operation or memory of a stage that is made from loops, a FIFO, and a port. A block's rule has its own figures.
  prices:
    operation: hls_operation_price(operation, bits, is_float, by_constant)
    memory: "is_constant ? fpga_constants(depth, bits, fabric) : fpga_ram(depth, bits, fabric)"
    fifo: fpga_fifo(depth, bits, fabric)
    port: fpga_logic(30 + bits, 30 + 2 * bits)
  # A design takes seconds to build, so only `regraft test --target NAME` runs operators' tests here.
  operator_tests: on_request
