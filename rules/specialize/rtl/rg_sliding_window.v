// Keeps rows of the image in a ring. It first reads those that the top windows need. Then, while it
// writes the windows of one row, it reads the rows that the next adds. A pixel is PIXEL words.
module rg_sliding_window #(
    parameter BITS = 1,
    parameter PIXEL = 1,
    parameter HEIGHT = 1,
    parameter WIDTH = 1,
    parameter KERNEL_H = 1,
    parameter KERNEL_W = 1,
    parameter STRIDE_H = 1,
    parameter STRIDE_W = 1,
    parameter DILATION_H = 1,
    parameter DILATION_W = 1,
    parameter RING_MEMORY = 0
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
  localparam SPAN_H = (KERNEL_H - 1) * DILATION_H + 1;
  localparam OUT_H = (HEIGHT - SPAN_H) / STRIDE_H + 1;
  localparam OUT_W = (WIDTH - (KERNEL_W - 1) * DILATION_W - 1) / STRIDE_W + 1;
  // In words.
  localparam ROW = WIDTH * PIXEL;
  localparam LEAD = SPAN_H * ROW;
  localparam READS = STRIDE_H * ROW;
  localparam WRITES = OUT_W * KERNEL_H * KERNEL_W * PIXEL;
  localparam PERIOD = READS > WRITES ? READS : WRITES;
  localparam RING = LEAD + READS;
  localparam PLACE_BITS = $clog2(RING);

  wire advance, is_leading, is_last_step, is_read_due, is_write_due;
  reg has_all;
  wire reads = (is_leading || is_read_due) && !has_all;
  wire writes = !is_leading && is_write_due;
  wire step = advance && (x_valid || !reads);
  wire takes = step && reads;
  wire gives = step && writes;
  wire restarts = rst || (step && is_last_step);
  assign x_ready = advance && reads;
  rg_pipeline #(.DEPTH(1)) pipeline (
      .clk(clk), .rst(rst), .starts(gives), .advance(advance),
      .y_valid(y_valid), .y_ready(y_ready));

  rg_span #(.INSIDE(LEAD), .AFTER(OUT_H * PERIOD)) steps (
      .clk(clk), .rst(rst), .step(step), .is_inside(is_leading), .is_last(is_last_step));
  rg_pace #(.COUNT(READS), .PERIOD(PERIOD)) reading (
      .clk(clk), .rst(rst), .step(step && !is_leading), .is_due(is_read_due));
  rg_pace #(.COUNT(WRITES), .PERIOD(PERIOD)) writing (
      .clk(clk), .rst(rst), .step(step && !is_leading), .is_due(is_write_due));

  wire is_last_word;
  rg_turns #(.COUNT(HEIGHT * ROW)) words (.clk(clk), .rst(rst), .step(takes), .is_last(is_last_word));
  always @(posedge clk) has_all <= !restarts && (has_all || (takes && is_last_word));
  wire [PLACE_BITS-1:0] newest;
  wire [1:0] unused;
  rg_counter #(.COUNT(RING)) places (
      .clk(clk), .rst(restarts), .step(takes),
      .value(newest), .is_first(unused[0]), .is_last(unused[1]));

  wire is_last_part;
  rg_turns #(.COUNT(PIXEL)) parts (.clk(clk), .rst(rst), .step(gives), .is_last(is_last_part));
  wire ends_tap = gives && is_last_part;
  wire is_last_tap;
  rg_turns #(.COUNT(KERNEL_W)) taps (.clk(clk), .rst(rst), .step(ends_tap), .is_last(is_last_tap));
  wire ends_line = ends_tap && is_last_tap;
  wire is_last_line;
  rg_turns #(.COUNT(KERNEL_H)) lines (.clk(clk), .rst(rst), .step(ends_line), .is_last(is_last_line));
  wire ends_window = ends_line && is_last_line;
  wire is_last_window;
  rg_turns #(.COUNT(OUT_W)) windows (.clk(clk), .rst(rst), .step(ends_window), .is_last(is_last_window));

  // How far round the ring the next word is, from the end of a tap, a line of taps, a window and a row.
  localparam ACROSS = (KERNEL_W - 1) * DILATION_W * PIXEL + PIXEL - 1;
  localparam WINDOW = (SPAN_H - 1) * ROW + ACROSS;
  localparam [31:0] TO_PART = 1;
  localparam [31:0] TO_TAP = (DILATION_W * PIXEL - (PIXEL - 1)) % RING;
  localparam [31:0] TO_LINE = (RING + DILATION_H * ROW - ACROSS) % RING;
  localparam [31:0] TO_WINDOW = (RING + STRIDE_W * PIXEL - WINDOW) % RING;
  localparam [31:0] TO_ROW = (RING + READS - (OUT_W - 1) * STRIDE_W * PIXEL - WINDOW) % RING;
  localparam [31:0] LAP = RING;
  wire [PLACE_BITS:0] jump = !is_last_part ? TO_PART[PLACE_BITS:0]
      : !is_last_tap ? TO_TAP[PLACE_BITS:0]
      : !is_last_line ? TO_LINE[PLACE_BITS:0]
      : !is_last_window ? TO_WINDOW[PLACE_BITS:0] : TO_ROW[PLACE_BITS:0];
  reg [PLACE_BITS-1:0] place;
  wire [PLACE_BITS:0] ahead = {1'b0, place} + jump;
  wire [PLACE_BITS:0] lapped = ahead - LAP[PLACE_BITS:0];
  always @(posedge clk)
    if (restarts) place <= 0;
    else if (gives) place <= lapped[PLACE_BITS] ? ahead[PLACE_BITS-1:0] : lapped[PLACE_BITS-1:0];

  rg_ram #(.LINES(RING), .BITS(BITS), .MEMORY(RING_MEMORY)) ring (
      .clk(clk), .write(takes), .write_address(newest), .write_data(x_data),
      .read(advance), .read_address(place), .read_data(y_data));
endmodule
