format: 1
target: hls
doc: An FPGA, as a streaming dataflow design for Vitis HLS.
extends: device
backend: hls
accepts: [compute]
sets:
  # The bits, and the fraction bits, of a float input for which the model has no quantiser.
  fixed_point_inputs: [42, 24]
settings:
  next_steps:
    - See each stage in {name}_report.txt, and simulate the design with `regraft verify`.
    - To synthesise it, run {name}.tcl in Vitis HLS.
  # Defaults of the options with these names.
  cycles_per_frame: 1000000
  clock_mhz: 200
  part: xczu3eg-sbva484-1-e
  # The operators that the back end adds, as often as it needs them.
  fork: hls.Duplicate
  width_converter: hls.ConvertWidth
  # Next to an input or an output, the host does these as it packs the stream.
  on_host: [Transpose]
  # The rule that reads an input as `fixed_point_inputs`. The host code refuses values outside its range.
  fixed_point_rule: assume-fixed-point-input
  widest_word_bits: 4096
  widest_axi_bits: 1024
  compiler: [c++, -std=gnu++14, -O1, -ffp-contract=off]
  compiler_packages: [g++]
  # A design takes seconds to build, so only `regraft test --target hls` runs operators' tests here.
  operator_tests: on_request
