// For each channel of a window, gives the largest of its taps or their sum. A word holds SIMD taps of
// PE channels, and a window is ROUNDS of FOLDS words.
module rg_pool #(
    parameter PE = 1,
    parameter SIMD = 1,
    parameter ROUNDS = 1,
    parameter FOLDS = 1,
    parameter IS_MAX = 0,
    parameter X_BITS = 1,
    parameter X_FORMAT = 0,
    parameter Y_BITS = 1,
    parameter TOTALS_MEMORY = 0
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
  // With its sign bit inverted, a signed tap is unsigned, and larger by LIFT. A bipolar one is twice
  // its bit, less 1.
  localparam [63:0] LIFT = X_FORMAT == 1 ? 64'd1 << (X_BITS - 1) : 64'd0;
  localparam HALVED = IS_MAX == 0 && X_FORMAT == 2 ? 1 : 0;
  localparam [63:0] START = -((HALVED == 1 ? 64'd1 : LIFT) * SIMD * ROUNDS);
  localparam [63:0] LEFT_LIFTED = IS_MAX == 0 ? 64'd0 : LIFT;

  wire advance, is_first_round, is_last_round;
  assign x_ready = advance;
  wire [(ROUNDS * FOLDS > 1 ? $clog2(ROUNDS * FOLDS) : 1)-1:0] unused_line;
  rg_rounds #(.ROUNDS(ROUNDS), .FOLDS(FOLDS)) rounds (
      .clk(clk), .rst(rst), .step(x_valid && x_ready),
      .line(unused_line), .is_first_round(is_first_round), .is_last_round(is_last_round));

  reg [SIMD*PE*X_BITS-1:0] word;
  always @(posedge clk) if (advance) word <= x_data ^ {(SIMD * PE) {LIFT[X_BITS-1:0]}};

  wire [PE*Y_BITS-1:0] terms, totals;
  genvar p, s;
  generate
    for (p = 0; p < PE; p = p + 1) begin : channel
      wire [SIMD*X_BITS-1:0] taps;
      for (s = 0; s < SIMD; s = s + 1) begin : tap
        assign taps[s*X_BITS+:X_BITS] = word[(s*PE+p)*X_BITS+:X_BITS];
      end
      wire [Y_BITS-1:0] term;
      rg_tree #(.COUNT(SIMD), .BITS(X_BITS), .TO(Y_BITS), .IS_MAX(IS_MAX)) tree (
          .clk(clk), .advance(advance), .x(taps), .y(term));
      assign terms[p*Y_BITS+:Y_BITS] = term << HALVED;
    end
  endgenerate

  rg_accumulate #(
      .LANES(PE), .BITS(Y_BITS), .FOLDS(FOLDS), .IS_MAX(IS_MAX), .DELAY(1 + $clog2(SIMD)),
      .START(START[Y_BITS-1:0]), .TOTALS_MEMORY(TOTALS_MEMORY)
  ) accumulate (
      .clk(clk), .rst(rst), .counts(x_valid), .is_first(is_first_round), .is_last(is_last_round),
      .terms(terms), .advance(advance), .y_data(totals), .y_valid(y_valid), .y_ready(y_ready));
  assign y_data = totals ^ {PE{LEFT_LIFTED[Y_BITS-1:0]}};
endmodule
