// For each channel of a window, sums its taps times their weights. A word holds SIMD taps of PE
// channels, and a window is ROUNDS of FOLDS words. rg_dots explains the rest.
module rg_depthwise #(
    parameter PE = 1,
    parameter SIMD = 1,
    parameter ROUNDS = 1,
    parameter FOLDS = 1,
    parameter X_BITS = 1,
    parameter X_FORMAT = 0,
    parameter W_BITS = 1,
    parameter W_FORMAT = 0,
    parameter Y_BITS = 2,
    parameter PER_DSP = 0,
    parameter GROUP = 1,
    parameter LEAST = 0,
    parameter TERM_BITS = 1,
    parameter WEIGHTS_MEMORY = 0,
    parameter TOTALS_MEMORY = 0,
    parameter WEIGHTS = ""
) (
    input wire clk,
    input wire rst,
    input wire [SIMD*PE*X_BITS-1:0] x_data,
    input wire x_valid,
    output wire x_ready,
    output wire [PE*Y_BITS-1:0] y_data,
    output wire y_valid,
    input wire y_ready
);
  localparam LINES = ROUNDS * FOLDS;
  // The steps that fetch the factors.
  localparam FETCH = WEIGHTS_MEMORY == 2 ? 2 : 1;

  wire advance, is_first_round, is_last_round;
  assign x_ready = advance;
  wire [(LINES > 1 ? $clog2(LINES) : 1)-1:0] line;
  rg_rounds #(.ROUNDS(ROUNDS), .FOLDS(FOLDS)) rounds (
      .clk(clk), .rst(rst), .step(x_valid && x_ready),
      .line(line), .is_first_round(is_first_round), .is_last_round(is_last_round));

  wire [PE*SIMD*W_BITS-1:0] weights;
  rg_rom #(
      .FILE(WEIGHTS), .LINES(LINES), .BITS(PE * SIMD * W_BITS), .MEMORY(WEIGHTS_MEMORY), .STEPS(FETCH)
  ) filters (.clk(clk), .advance(advance), .address(line), .data(weights));

  wire [SIMD*PE*X_BITS-1:0] word, taps;
  rg_delay #(.BITS(SIMD * PE * X_BITS), .DEPTH(FETCH)) words (
      .clk(clk), .advance(advance), .x(x_data), .y(word));
  genvar p, s;
  generate
    for (p = 0; p < PE; p = p + 1) begin : channel
      for (s = 0; s < SIMD; s = s + 1) begin : tap
        assign taps[(p*SIMD+s)*X_BITS+:X_BITS] = word[(s*PE+p)*X_BITS+:X_BITS];
      end
    end
  endgenerate

  rg_dots #(
      .VECTORS(PE), .COUNT(SIMD), .WORDS(ROUNDS), .FOLDS(FOLDS), .EARLY(FETCH),
      .X_BITS(X_BITS), .X_FORMAT(X_FORMAT), .W_BITS(W_BITS), .W_FORMAT(W_FORMAT), .Y_BITS(Y_BITS),
      .PER_DSP(PER_DSP), .GROUP(GROUP), .LEAST(LEAST), .TERM_BITS(TERM_BITS), .TOTALS_MEMORY(TOTALS_MEMORY)
  ) dots (
      .clk(clk), .rst(rst), .counts(x_valid), .is_first(is_first_round), .is_last(is_last_round),
      .x(taps), .w(weights), .advance(advance), .y_data(y_data), .y_valid(y_valid), .y_ready(y_ready));
endmodule
