// For each vector of FOLDS words, gives the place of its largest element. Of equal ones, the first counts.
module rg_label_select #(
    parameter PE = 1,
    parameter FOLDS = 1,
    parameter X_BITS = 1,
    parameter X_FORMAT = 0,
    parameter Y_BITS = 32
) (
    input wire clk,
    input wire rst,
    input wire [PE*X_BITS-1:0] x_data,
    input wire x_valid,
    output wire x_ready,
    output wire [Y_BITS-1:0] y_data,
    output wire y_valid,
    input wire y_ready
);
  localparam LABEL_BITS = PE * FOLDS > 1 ? $clog2(PE * FOLDS) : 1;
  // A key is a score and then its inverted label, so the largest key names the winner.
  localparam KEY_BITS = X_BITS + LABEL_BITS;
  // With its sign bit inverted, a signed score is in the order of unsigned numbers.
  localparam [X_BITS-1:0] SIGN = {X_FORMAT == 1, {(X_BITS - 1) {1'b0}}};
  localparam [31:0] STRIDE = PE;

  wire advance, is_first, is_last;
  wire step = advance && x_valid;
  assign x_ready = advance;

  wire [(FOLDS > 1 ? $clog2(FOLDS) : 1)-1:0] unused_fold;
  rg_counter #(.COUNT(FOLDS)) folds (
      .clk(clk), .rst(rst), .step(step),
      .value(unused_fold), .is_first(is_first), .is_last(is_last));
  reg [LABEL_BITS-1:0] first_label;
  always @(posedge clk)
    if (rst || (step && is_last)) first_label <= 0;
    else if (step) first_label <= first_label + STRIDE[LABEL_BITS-1:0];

  reg [PE*KEY_BITS-1:0] keys;
  integer p;
  always @(posedge clk)
    if (advance)
      for (p = 0; p < PE; p = p + 1)
        keys[p*KEY_BITS+:KEY_BITS] <= {x_data[p*X_BITS+:X_BITS] ^ SIGN, ~(first_label + p[LABEL_BITS-1:0])};

  wire [KEY_BITS-1:0] best_of_word, best;
  rg_tree #(.COUNT(PE), .BITS(KEY_BITS), .IS_MAX(1)) tree (
      .clk(clk), .advance(advance), .x(keys), .y(best_of_word));
  rg_accumulate #(.BITS(KEY_BITS), .IS_MAX(1), .DELAY(1 + $clog2(PE))) accumulate (
      .clk(clk), .rst(rst), .counts(x_valid), .is_first(is_first), .is_last(is_last),
      .terms(best_of_word), .advance(advance), .y_data(best), .y_valid(y_valid), .y_ready(y_ready));
  assign y_data = {{(Y_BITS - LABEL_BITS) {1'b0}}, ~best[LABEL_BITS-1:0]};
  wire unused = &best;
endmodule
