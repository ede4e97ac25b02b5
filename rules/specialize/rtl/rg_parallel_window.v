// Reads a pixel in every cycle, and writes a whole window as one word. The pixels pass along a delay
// line, which has each tap at a fixed place.
module rg_parallel_window #(
    parameter BITS = 1,
    parameter HEIGHT = 1,
    parameter WIDTH = 1,
    parameter KERNEL_H = 1,
    parameter KERNEL_W = 1,
    parameter STRIDE_H = 1,
    parameter STRIDE_W = 1,
    parameter DILATION_H = 1,
    parameter DILATION_W = 1,
    parameter ROWS_MEMORY = 0
) (
    input wire clk,
    input wire rst,
    input wire [BITS-1:0] x_data,
    input wire x_valid,
    output wire x_ready,
    output wire [KERNEL_H*KERNEL_W*BITS-1:0] y_data,
    output wire y_valid,
    input wire y_ready
);
  localparam TAPS = KERNEL_H * KERNEL_W;
  localparam SPAN_H = (KERNEL_H - 1) * DILATION_H + 1;
  localparam SPAN_W = (KERNEL_W - 1) * DILATION_W + 1;

  wire advance;
  wire step = advance && x_valid;
  assign x_ready = advance;

  wire is_column_inside, is_last_column, is_column_due, unused_column_end;
  wire [(STRIDE_W > 1 ? $clog2(STRIDE_W) : 1)-1:0] unused_column;
  rg_span #(.BEFORE(SPAN_W - 1), .INSIDE(WIDTH - SPAN_W + 1)) columns (
      .clk(clk), .rst(rst), .step(step), .is_inside(is_column_inside), .is_last(is_last_column));
  rg_counter #(.COUNT(STRIDE_W)) column_strides (
      .clk(clk), .rst(rst || (step && is_last_column)), .step(step && is_column_inside),
      .value(unused_column), .is_first(is_column_due), .is_last(unused_column_end));
  wire ends_row = step && is_last_column;
  wire is_row_inside, is_last_row, is_row_due, unused_row_end;
  wire [(STRIDE_H > 1 ? $clog2(STRIDE_H) : 1)-1:0] unused_row;
  rg_span #(.BEFORE(SPAN_H - 1), .INSIDE(HEIGHT - SPAN_H + 1)) rows (
      .clk(clk), .rst(rst), .step(ends_row), .is_inside(is_row_inside), .is_last(is_last_row));
  rg_counter #(.COUNT(STRIDE_H)) row_strides (
      .clk(clk), .rst(rst || (ends_row && is_last_row)), .step(ends_row && is_row_inside),
      .value(unused_row), .is_first(is_row_due), .is_last(unused_row_end));
  wire ends_window = is_column_inside && is_column_due && is_row_inside && is_row_due;
  rg_pipeline #(.DEPTH(1)) pipeline (
      .clk(clk), .rst(rst), .starts(step && ends_window), .advance(advance),
      .y_valid(y_valid), .y_ready(y_ready));

  wire [(TAPS+1)*BITS-1:0] line;
  assign line[TAPS*BITS+:BITS] = x_data;
  assign y_data = line[TAPS*BITS-1:0];
  genvar k;
  generate
    for (k = 0; k < TAPS; k = k + 1) begin : tap
      localparam GAP =
          k == TAPS - 1 ? 1 : (k + 1) % KERNEL_W != 0 ? DILATION_W : DILATION_H * WIDTH - SPAN_W + 1;
      rg_ring #(.BITS(BITS), .DEPTH(GAP), .MEMORY((k + 1) % KERNEL_W == 0 ? ROWS_MEMORY : 1)) pixels (
          .clk(clk), .rst(rst), .step(step), .x(line[(k+1)*BITS+:BITS]), .y(line[k*BITS+:BITS]));
    end
  endgenerate
endmodule
