// Repeats each pixel, which is PIXEL words, and each row, which it keeps.
module rg_upsample #(
    parameter BITS = 1,
    parameter PIXEL = 1,
    parameter WIDTH = 1,
    parameter FACTOR_H = 1,
    parameter FACTOR_W = 1,
    parameter ROW_MEMORY = 0
) (
    input wire clk,
    input wire rst,
    input wire [BITS-1:0] x_data,
    input wire x_valid,
    output wire x_ready,
    output wire [BITS-1:0] y_data,
    output wire y_valid,
    input wire y_ready
);
  localparam PLACE_BITS = WIDTH * PIXEL > 1 ? $clog2(WIDTH * PIXEL) : 1;
  localparam [31:0] BACK = PIXEL - 1;

  wire advance, is_first_copy, is_last_copy, is_first_row;
  wire reads = is_first_copy && is_first_row;
  wire step = advance && (x_valid || !reads);
  assign x_ready = advance && reads;
  rg_pipeline #(.DEPTH(2)) pipeline (
      .clk(clk), .rst(rst), .starts(step), .advance(advance),
      .y_valid(y_valid), .y_ready(y_ready));

  wire [(FACTOR_W > 1 ? $clog2(FACTOR_W) : 1)-1:0] unused_copy;
  wire [(FACTOR_H > 1 ? $clog2(FACTOR_H) : 1)-1:0] unused_row;
  wire unused;
  wire is_last_part;
  rg_turns #(.COUNT(PIXEL)) parts (.clk(clk), .rst(rst), .step(step), .is_last(is_last_part));
  rg_counter #(.COUNT(FACTOR_W)) copies (
      .clk(clk), .rst(rst), .step(step && is_last_part),
      .value(unused_copy), .is_first(is_first_copy), .is_last(is_last_copy));
  wire ends_column = step && is_last_part && is_last_copy;
  wire is_last_column;
  rg_turns #(.COUNT(WIDTH)) columns (.clk(clk), .rst(rst), .step(ends_column), .is_last(is_last_column));
  wire ends_row = ends_column && is_last_column;
  rg_counter #(.COUNT(FACTOR_H)) rows (
      .clk(clk), .rst(rst), .step(ends_row),
      .value(unused_row), .is_first(is_first_row), .is_last(unused));

  reg [PLACE_BITS-1:0] place, late_place;
  always @(posedge clk) begin
    if (rst || ends_row) place <= 0;
    else if (step) place <= is_last_part && !is_last_copy ? place - BACK[PLACE_BITS-1:0] : place + 1'b1;
    if (advance) late_place <= place;
  end
  rg_ram #(.LINES(WIDTH * PIXEL), .BITS(BITS), .MEMORY(ROW_MEMORY)) row (
      .clk(clk), .write(x_valid && x_ready), .write_address(place), .write_data(x_data),
      .read(advance), .read_address(late_place), .read_data(y_data));
endmodule
