# What the scripts of all families share. Their results go to the folder `built`.
set -eu

# The status 127 says that something is missing.
need() {
  command -v "$1" >/dev/null && return
  echo "$1 is not on the PATH. $2" >&2
  exit 127
}

need_in_board() {
  grep -qs "module {name}_board\b" "$board"/*.v && grep -qs . "$board"/*."$1" && return
  echo "the board's folder needs a .v file with the module {name}_board, and a .$1 file with its pins." >&2
  exit 127
}

run_yosys() {
  need yosys "On Debian or Ubuntu: apt-get install yosys"
  mkdir -p built
  # Yosys fails if the path of its temporary files has a space.
  TMPDIR=built yosys -q "$@"
}

# Maps the design alone to the family's cells, by the Yosys command in $1.
synthesize_with() {
  run_yosys -l built/synthesis.log -p "
    read_verilog *.v
    $1 -top {name}
    tee -q -o built/cells.json stat -json
    splitnets
    write_verilog -noattr built/{name}_netlist.v"
}

# Puts those cells, just as they are, into the board's top module.
wrap_with() {
  rm -f built/placement.* built/{name}.bin built/{name}.bit
  run_yosys -l built/board.log -p "
    read_verilog -lib built/{name}_netlist.v
    $1 -top {name}_board
    read_verilog -overwrite built/{name}_netlist.v
    hierarchy -check -top {name}_board
    flatten
    opt_clean
    write_json built/board.json
    splitnets
    write_verilog -noattr built/{name}_board_netlist.v" "$board"/*.v
}

# Takes nextpnr and its options for the part. It fails if the design misses its clock.
place_with() {
  "$@" --json built/board.json --freq {clock_mhz} --seed 1 \
    --quiet --log built/placement.log --report built/placement.json
}

has_board() { [ "$board" != flow ]; }

run_step() {
  board=${2:-flow}
  case ${1-} in
    synthesize | check | place) "$1" ;;
    *)
      echo "usage: sh $0 synthesize | check | place [BOARD]" >&2
      exit 2
      ;;
  esac
}
