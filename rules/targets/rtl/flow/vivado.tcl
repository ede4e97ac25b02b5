# Synthesises, places and routes the design out of context, so that its ports need no pins.
# The reports and a checkpoint go to the folder `built`. In the design's folder, run:
#   vivado -mode batch -source flow/vivado.tcl
file mkdir built
read_verilog [lsort [glob *.v]]
read_xdc -mode out_of_context flow/clock.xdc
synth_design -top {name} -part {part} -mode out_of_context
write_checkpoint -force built/{name}.dcp
opt_design
place_design
route_design
report_utilization -file built/utilization.txt
report_timing_summary -file built/timing.txt

set slack [get_property SLACK [get_timing_paths -setup -max_paths 1]]
set reached [format %.1f [expr {1000.0 / ({period} - $slack)}]]
if {$slack < 0} {
  error "The design reaches $reached MHz, and misses its clock of {clock_mhz} MHz. See built/timing.txt,\
    and compile it again with a lower --clock-mhz."
}
puts "The design reaches $reached MHz."
