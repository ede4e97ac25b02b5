# The open flow for Lattice's iCE40. Run these in the design's folder:
#   sh flow/ice40.sh synthesize      counts the design's cells, in built/cells.json
#   sh flow/ice40.sh check           shows the placer's version, if all its tools are there
#   sh flow/ice40.sh place           then places and routes them, to find the clock
#   sh flow/ice40.sh place BOARD     also makes built/{name}.bin
# BOARD is a folder with your module {name}_board in .v files, and its pins in a .pcf file.
. flow/steps.sh

chip={chip}
# Its name may have the package, as in ice40up5k-sg48.
part={part}
case $part in
  *-*) package=${part#*-} && package="--package ${package%i}" ;;
  *) package= ;;
esac
case $chip in
  up*) synth="synth_ice40 -dsp" ;;
  *) synth=synth_ice40 ;;
esac

synthesize() { synthesize_with "$synth"; }

check() {
  need nextpnr-ice40 "On Debian or Ubuntu: apt-get install nextpnr-ice40"
  if has_board; then
    need icepack "On Debian or Ubuntu: apt-get install fpga-icestorm"
    need_in_board pcf
  fi
  nextpnr-ice40 --version
}

place() {
  check
  wrap_with "$synth"
  if has_board; then
    cat "$board"/*.pcf >built/pins.pcf
    place_with nextpnr-ice40 --$chip $package --pcf built/pins.pcf --asc built/placement.asc
    icepack built/placement.asc built/{name}.bin
  else
    place_with nextpnr-ice40 --$chip $package
  fi
}

run_step "$@"
