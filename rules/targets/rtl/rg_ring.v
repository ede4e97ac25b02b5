// Delays a value by DEPTH steps, as rg_delay does, but in a memory if that is long. MEMORY is as for
// rg_ram.
module rg_ring #(
    parameter BITS = 1,
    parameter DEPTH = 1,
    parameter MEMORY = 0
) (
    input wire clk,
    input wire rst,
    input wire step,
    input wire [BITS-1:0] x,
    output wire [BITS-1:0] y
);
  generate
    if (DEPTH <= 4 || MEMORY == 1) begin : in_registers
      rg_delay #(.BITS(BITS), .DEPTH(DEPTH)) words (.clk(clk), .advance(step), .x(x), .y(y));
      wire unused = rst;
    end else begin : in_memory
      localparam [31:0] LAST = DEPTH - 1;
      wire [$clog2(DEPTH)-1:0] oldest;
      wire [1:0] unused;
      rg_counter #(.COUNT(DEPTH)) places (
          .clk(clk), .rst(rst), .step(step), .value(oldest), .is_first(unused[0]), .is_last(unused[1]));
      reg [$clog2(DEPTH)-1:0] free;
      always @(posedge clk)
        if (rst) free <= LAST[$clog2(DEPTH)-1:0];
        else if (step) free <= oldest;
      rg_ram #(.LINES(DEPTH), .BITS(BITS), .MEMORY(MEMORY)) words (
          .clk(clk), .write(step), .write_address(free), .write_data(x),
          .read(step), .read_address(oldest), .read_data(y));
    end
  endgenerate
endmodule
