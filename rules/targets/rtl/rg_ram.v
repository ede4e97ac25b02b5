// A memory that gives a line in the cycle after it is read. Unless there is only one line, a line that
// is written in that same cycle may give anything. MEMORY is 1 for flip-flops and 2 for block RAM.
// With 0 the synthesiser chooses, and takes LUT RAM for a small memory if the part has that.
module rg_ram #(
    parameter LINES = 2,
    parameter BITS = 1,
    parameter MEMORY = 0,
    parameter ADDRESS_BITS = LINES > 1 ? $clog2(LINES) : 1
) (
    input wire clk,
    input wire write,
    input wire [ADDRESS_BITS-1:0] write_address,
    input wire [BITS-1:0] write_data,
    input wire read,
    input wire [ADDRESS_BITS-1:0] read_address,
    output reg [BITS-1:0] read_data
);
  localparam STYLE = MEMORY == 2 ? "block" : MEMORY == 1 ? "registers" : "auto";
  wire unused_style = &STYLE;

  generate
    if (LINES == 1) begin : one_line
      reg [BITS-1:0] line;
      always @(posedge clk) begin
        if (write) line <= write_data;
        if (read) read_data <= line;
      end
      wire unused = &{write_address, read_address};
    end else begin : several_lines
      (* no_rw_check, ram_style = STYLE *) reg [BITS-1:0] lines[0:LINES-1];
      always @(posedge clk) begin
        if (write) lines[write_address] <= write_data;
        if (read) read_data <= lines[read_address];
      end
    end
  endgenerate
endmodule
