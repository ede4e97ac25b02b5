// Sums products, and ends a pipeline as rg_accumulate does. In a step, each of the VECTORS of COUNT
// elements meets ROWS of weights. A total takes WORDS steps, and FOLDS words of totals take turns. The
// flags come EARLY steps before their factors, and the formats are as for rg_widen.
//
// The products come from DSP slices if PER_DSP is above 0, from tables if GROUP is, and otherwise from
// digits. Each way adds a constant that makes its terms unsigned, and the totals start that much lower.
module rg_dots #(
    parameter VECTORS = 1,
    parameter ROWS = 1,
    parameter COUNT = 1,
    parameter WORDS = 1,
    parameter FOLDS = 1,
    parameter EARLY = 1,
    parameter X_BITS = 1,
    parameter X_FORMAT = 0,
    parameter W_BITS = 1,
    parameter W_FORMAT = 0,
    parameter Y_BITS = 2,
    parameter PER_DSP = 0,
    parameter GROUP = 1,
    parameter LEAST = 0,
    parameter TERM_BITS = 1,
    parameter TOTALS_MEMORY = 0
) (
    input wire clk,
    input wire rst,
    input wire counts,
    input wire is_first,
    input wire is_last,
    input wire [VECTORS*COUNT*X_BITS-1:0] x,
    input wire [VECTORS*ROWS*COUNT*W_BITS-1:0] w,
    output wire advance,
    output wire [VECTORS*ROWS*Y_BITS-1:0] y_data,
    output wire y_valid,
    input wire y_ready
);
  localparam IS_DSP = PER_DSP > 0;
  localparam IS_TABLE = GROUP > 0;
  localparam TERMS = IS_TABLE ? (COUNT + GROUP - 1) / GROUP : COUNT;
  localparam PLANES = IS_DSP || IS_TABLE ? 1 : (W_BITS + 1) / 2;
  localparam FIRST_SIGNED = IS_DSP || X_FORMAT != 0 ? 0 : W_FORMAT != 0 ? PLANES - 1 : PLANES;
  localparam DELAY = EARLY + (IS_DSP ? 3 : IS_TABLE ? 1 : 2) + $clog2(TERMS) + $clog2(PLANES);
  localparam PLANE_BITS = TERM_BITS + $clog2(TERMS);
  localparam ROW_BITS = PLANES * TERMS * TERM_BITS;
  localparam HALVED = IS_TABLE && X_FORMAT == 2 && W_FORMAT == 2 ? 1 : 0;

  // What one step adds beyond its products. Two bipolar zero bits that fill a group give 1.
  localparam [31:0] TABLE_EXCESS = HALVED * (TERMS * GROUP - COUNT) - TERMS * GROUP * LEAST;
  localparam [63:0] PLANE_WEIGHTS = ((64'd1 << 2 * PLANES) - (64'd1 << 2 * FIRST_SIGNED)) / 3;
  localparam [63:0] EXCESS = IS_TABLE ? {32'd0, TABLE_EXCESS} : (PLANE_WEIGHTS << (TERM_BITS - 1)) * COUNT;
  localparam [63:0] START = -(EXCESS * WORDS);

  wire [VECTORS*ROWS*Y_BITS-1:0] sums;
  genvar v, r, d;
  generate
    for (v = 0; v < VECTORS; v = v + 1) begin : vector
      wire [COUNT*X_BITS-1:0] elements = x[v*COUNT*X_BITS+:COUNT*X_BITS];
      wire [ROWS*COUNT*W_BITS-1:0] weights = w[v*ROWS*COUNT*W_BITS+:ROWS*COUNT*W_BITS];
      wire [ROWS*ROW_BITS-1:0] terms;
      if (IS_DSP) begin : dsps
        rg_dsp_terms #(
            .ROWS(ROWS), .COUNT(COUNT), .X_BITS(X_BITS), .X_FORMAT(X_FORMAT), .W_BITS(W_BITS),
            .W_FORMAT(W_FORMAT), .PER_DSP(PER_DSP), .TERM_BITS(TERM_BITS)
        ) products (.clk(clk), .advance(advance), .x(elements), .w(weights), .terms(terms));
      end else if (IS_TABLE) begin : tables
        for (r = 0; r < ROWS; r = r + 1) begin : row
          rg_table_terms #(
              .COUNT(COUNT), .X_BITS(X_BITS), .X_FORMAT(X_FORMAT), .W_BITS(W_BITS), .W_FORMAT(W_FORMAT),
              .GROUP(GROUP), .LEAST(LEAST), .TERM_BITS(TERM_BITS)
          ) products (
              .clk(clk), .advance(advance), .x(elements), .w(weights[r*COUNT*W_BITS+:COUNT*W_BITS]),
              .terms(terms[r*ROW_BITS+:ROW_BITS]));
        end
      end else begin : digits
        rg_digit_terms #(
            .ROWS(ROWS), .COUNT(COUNT), .X_BITS(X_BITS), .X_FORMAT(X_FORMAT), .W_BITS(W_BITS),
            .W_FORMAT(W_FORMAT), .PLANES(PLANES), .FIRST_SIGNED(FIRST_SIGNED), .TERM_BITS(TERM_BITS)
        ) products (.clk(clk), .advance(advance), .x(elements), .w(weights), .terms(terms));
      end

      for (r = 0; r < ROWS; r = r + 1) begin : row
        wire [PLANES*PLANE_BITS-1:0] planes;
        for (d = 0; d < PLANES; d = d + 1) begin : plane
          rg_tree #(.COUNT(TERMS), .BITS(TERM_BITS), .TO(PLANE_BITS)) tree (
              .clk(clk), .advance(advance), .x(terms[(r*PLANES+d)*TERMS*TERM_BITS+:TERMS*TERM_BITS]),
              .y(planes[d*PLANE_BITS+:PLANE_BITS]));
        end
        wire [Y_BITS-1:0] sum;
        rg_tree #(.COUNT(PLANES), .BITS(PLANE_BITS), .TO(Y_BITS), .SHIFT(2)) tree (
            .clk(clk), .advance(advance), .x(planes), .y(sum));
        assign sums[(v*ROWS+r)*Y_BITS+:Y_BITS] = sum << HALVED;
      end
    end
  endgenerate

  rg_accumulate #(
      .LANES(VECTORS * ROWS), .BITS(Y_BITS), .FOLDS(FOLDS), .DELAY(DELAY), .START(START[Y_BITS-1:0]),
      .TOTALS_MEMORY(TOTALS_MEMORY)
  ) accumulate (
      .clk(clk), .rst(rst), .counts(counts), .is_first(is_first), .is_last(is_last),
      .terms(sums), .advance(advance), .y_data(y_data), .y_valid(y_valid), .y_ready(y_ready));
endmodule
