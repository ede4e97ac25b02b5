// Counts the steps of ROUNDS rounds, each of FOLDS steps. `line` counts them all.
module rg_rounds #(
    parameter ROUNDS = 1,
    parameter FOLDS = 1,
    parameter LINE_BITS = ROUNDS * FOLDS > 1 ? $clog2(ROUNDS * FOLDS) : 1
) (
    input wire clk,
    input wire rst,
    input wire step,
    output wire [LINE_BITS-1:0] line,
    output wire is_first_round,
    output wire is_last_round
);
  wire is_last_fold;
  rg_turns #(.COUNT(FOLDS)) folds (.clk(clk), .rst(rst), .step(step), .is_last(is_last_fold));
  wire [(ROUNDS > 1 ? $clog2(ROUNDS) : 1)-1:0] unused_round;
  rg_counter #(.COUNT(ROUNDS)) rounds (
      .clk(clk), .rst(rst), .step(step && is_last_fold),
      .value(unused_round), .is_first(is_first_round), .is_last(is_last_round));
  wire [1:0] unused;
  rg_counter #(.COUNT(ROUNDS * FOLDS)) lines (
      .clk(clk), .rst(rst), .step(step), .value(line), .is_first(unused[0]), .is_last(unused[1]));
endmodule
