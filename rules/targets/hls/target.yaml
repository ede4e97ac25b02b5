format: 1
target: hls
doc: An FPGA, as a streaming dataflow design for Vitis HLS.
extends: dataflow
backend: hls
sets:
  # The layers that stream through a unit of floats, if they have quantised weights and an input with no quantiser.
  float_layers: [Conv, MatMul, Gemm]
  # The pragmas that a block may have. The back end refuses any other, as a slip that a C++ compiler would pass over.
  # lint: allow unused-variable
  hls_pragmas: [AGGREGATE, ALLOCATION, ARRAY_PARTITION, ARRAY_RESHAPE, BIND_OP, BIND_STORAGE, DATAFLOW, DEPENDENCE,
                DISAGGREGATE, EXPRESSION_BALANCE, FUNCTION_INSTANTIATE, INLINE, INTERFACE, LATENCY, LOOP_FLATTEN,
                LOOP_MERGE, LOOP_TRIPCOUNT, OCCURRENCE, PERFORMANCE, PIPELINE, PROTOCOL, RESET, STABLE, STREAM, TOP,
                UNROLL]
settings:
  next_steps:
    - See each stage in {name}_report.txt, and simulate the design with `regraft verify`.
    - To synthesise it, run {name}.tcl in Vitis HLS.
  # Next to an input or an output, the host does these as it packs the stream.
  on_host: [Transpose]
  # A folding file that does not fit the design is tried on the designs that the sets of these targets give.
  earlier_designs: [hls-without-float-units, hls-with-fixed-point-inputs]
  # The template of NAME.tcl, with {name}, {part} and {period}. A line with {data_file} comes once for each of the
  # bench's files, and one with {with_data} if there are any. {black_box} and {with_verilog} do the same for the
  # stages in Verilog.
  script: script.tcl
  compiler: [c++, -std=gnu++14, -O1, -ffp-contract=off]
  compiler_packages: [g++]
