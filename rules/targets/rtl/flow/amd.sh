# Counts the design's cells for AMD's 7 series with Yosys, in built/cells.json. In the design's folder, run:
#   sh flow/amd.sh synthesize
. flow/steps.sh

synthesize() { synthesize_with "synth_xilinx -family xc7 -flatten -noiopad -noclkbuf"; }

check() {
  echo "only Vivado can place a design on an AMD part. Leave out --place and --board, and then" \
    "run this in the design's folder: vivado -mode batch -source flow/vivado.tcl" >&2
  exit 127
}

place() { check; }

run_step "$@"
