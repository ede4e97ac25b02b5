# Simulates, synthesises and exports the design. In this folder, run one of:
#   vitis-run --mode hls --tcl {name}.tcl
#   vitis_hls -f {name}.tcl
open_project -reset {name}_project
set_top {name}
add_files {name}.cpp -cflags "-std=c++14"
# Vitis runs its tools in other folders, so the Verilog gets the full paths of its memories.{with_verilog}
foreach path [glob {name}_*_core*.v] {{with_verilog}
  set file [open $path r+]{with_verilog}
  set text [read $file]{with_verilog}
  regsub -all {\("([^"]*/)?({name}_\w+)"\)} $text {("@FOLDER@/\2")} text{with_verilog}
  chan truncate $file 0{with_verilog}
  seek $file 0{with_verilog}
  puts -nonewline $file [string map [list @FOLDER@ [pwd]] $text]{with_verilog}
  close $file{with_verilog}
}{with_verilog}
add_files -blackbox {black_box}.json
add_files -tb {name}_bench.cpp -cflags "-std=c++14"
add_files -tb {data_file}
open_solution -reset solution -flow_target vivado
set_part {part}
create_clock -period {period}
csim_design{with_data}
csynth_design
export_design -format ip_catalog
exit
