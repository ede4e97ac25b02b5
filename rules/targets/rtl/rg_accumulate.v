// Ends a pipeline, and controls it as rg_pipeline does. It keeps sums from START, or the largest
// unsigned values, of LANES numbers for FOLDS words that take turns. DELAY steps before each word of
// `terms`, three flags say whether it counts, and whether it is the first or the last of its totals.
module rg_accumulate #(
    parameter LANES = 1,
    parameter BITS = 1,
    parameter FOLDS = 1,
    parameter IS_MAX = 0,
    parameter DELAY = 1,
    parameter [BITS-1:0] START = 0,
    parameter TOTALS_MEMORY = 0
) (
    input wire clk,
    input wire rst,
    input wire counts,
    input wire is_first,
    input wire is_last,
    input wire [LANES*BITS-1:0] terms,
    output wire advance,
    output reg [LANES*BITS-1:0] y_data,
    output wire y_valid,
    input wire y_ready
);
  reg [DELAY-1:0] held;
  wire [DELAY:0] counting = {held, counts};
  always @(posedge clk)
    if (rst) held <= 0;
    else if (advance) held <= counting[DELAY-1:0];
  wire step = advance && counting[DELAY];

  wire restarts, ends;
  rg_delay #(.BITS(2), .DEPTH(DELAY)) flags (
      .clk(clk), .advance(advance), .x({is_first, is_last}), .y({restarts, ends}));
  rg_pipeline #(.DEPTH(1)) pipeline (
      .clk(clk), .rst(rst), .starts(counting[DELAY] && ends), .advance(advance),
      .y_valid(y_valid), .y_ready(y_ready));

  wire [LANES*BITS-1:0] so_far, next;
  always @(posedge clk) if (step) y_data <= next;
  rg_ring #(.BITS(LANES * BITS), .DEPTH(FOLDS), .MEMORY(TOTALS_MEMORY)) totals (
      .clk(clk), .rst(rst), .step(step), .x(next), .y(so_far));

  genvar k;
  generate
    for (k = 0; k < LANES; k = k + 1) begin : lane
      wire [BITS-1:0] term = terms[k*BITS+:BITS];
      wire [BITS-1:0] total = so_far[k*BITS+:BITS];
      assign next[k*BITS+:BITS] =
          IS_MAX == 0 ? term + (restarts ? START : total) : restarts || total < term ? term : total;
    end
  endgenerate
endmodule
