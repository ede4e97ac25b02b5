// Multiplies each vector by a matrix, PE rows and SIMD columns at a time. A vector of FOLDS words
// comes in during the first of the ROUNDS, and is kept for the others. rg_dots explains the rest.
module rg_matrix_vector #(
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
    parameter KEPT_MEMORY = 0,
    parameter WEIGHTS = ""
) (
    input wire clk,
    input wire rst,
    input wire [SIMD*X_BITS-1:0] x_data,
    input wire x_valid,
    output wire x_ready,
    output wire [PE*Y_BITS-1:0] y_data,
    output wire y_valid,
    input wire y_ready
);
  localparam LINES = ROUNDS * FOLDS;
  localparam FOLD_BITS = FOLDS > 1 ? $clog2(FOLDS) : 1;
  localparam KEPT = ROUNDS > 1 ? FOLDS : 1;
  // The steps that fetch the factors.
  localparam FETCH = KEPT > 1 || WEIGHTS_MEMORY == 2 ? 2 : 1;

  wire advance, is_first_fold, is_last_fold, is_last_line;
  reg is_first_round;
  wire counts = x_valid || !is_first_round;
  wire step = advance && counts;
  assign x_ready = advance && is_first_round;

  wire [FOLD_BITS-1:0] fold;
  wire [(LINES > 1 ? $clog2(LINES) : 1)-1:0] line;
  wire unused_first;
  rg_counter #(.COUNT(FOLDS)) folds (
      .clk(clk), .rst(rst), .step(step), .value(fold), .is_first(is_first_fold), .is_last(is_last_fold));
  rg_counter #(.COUNT(LINES)) lines (
      .clk(clk), .rst(rst), .step(step), .value(line), .is_first(unused_first), .is_last(is_last_line));
  always @(posedge clk)
    if (rst || ROUNDS == 1) is_first_round <= 1;
    else if (step && is_last_fold) is_first_round <= is_last_line;

  wire [SIMD*X_BITS-1:0] word;
  generate
    if (FETCH == 1) begin : in_register
      rg_delay #(.BITS(SIMD * X_BITS)) kept (.clk(clk), .advance(x_ready), .x(x_data), .y(word));
      wire unused = &{fold, KEPT_MEMORY == 0};
    end else begin : in_memory
      // Each word passes through the memory, which saves a multiplexer after it.
      localparam KEPT_BITS = KEPT > 1 ? FOLD_BITS : 1;
      reg [KEPT_BITS-1:0] late_fold;
      always @(posedge clk) if (advance) late_fold <= fold[KEPT_BITS-1:0];
      rg_ram #(.LINES(KEPT), .BITS(SIMD * X_BITS), .MEMORY(KEPT_MEMORY)) kept (
          .clk(clk), .write(x_valid && x_ready), .write_address(fold[KEPT_BITS-1:0]), .write_data(x_data),
          .read(advance), .read_address(late_fold), .read_data(word));
      wire unused = &fold;
    end
  endgenerate

  wire [PE*SIMD*W_BITS-1:0] weights;
  rg_rom #(
      .FILE(WEIGHTS), .LINES(LINES), .BITS(PE * SIMD * W_BITS), .MEMORY(WEIGHTS_MEMORY), .STEPS(FETCH)
  ) matrix (.clk(clk), .advance(advance), .address(line), .data(weights));

  rg_dots #(
      .ROWS(PE), .COUNT(SIMD), .WORDS(FOLDS), .EARLY(FETCH),
      .X_BITS(X_BITS), .X_FORMAT(X_FORMAT), .W_BITS(W_BITS), .W_FORMAT(W_FORMAT), .Y_BITS(Y_BITS),
      .PER_DSP(PER_DSP), .GROUP(GROUP), .LEAST(LEAST), .TERM_BITS(TERM_BITS)
  ) dots (
      .clk(clk), .rst(rst), .counts(counts), .is_first(is_first_fold), .is_last(is_last_fold),
      .x(word), .w(weights), .advance(advance), .y_data(y_data), .y_valid(y_valid), .y_ready(y_ready));
endmodule
