// Multiplies in LUTs, in two steps of a pipeline. Each two bits of a weight are a digit, which picks
// one of the multiples of x that all ROWS share. A row has a plane of COUNT terms for each digit. In
// the planes from FIRST_SIGNED up, a term is its product plus half the range of TERM_BITS.
module rg_digit_terms #(
    parameter ROWS = 1,
    parameter COUNT = 1,
    parameter X_BITS = 1,
    parameter X_FORMAT = 0,
    parameter W_BITS = 1,
    parameter W_FORMAT = 0,
    parameter PLANES = 1,
    parameter FIRST_SIGNED = 0,
    parameter TERM_BITS = 1
) (
    input wire clk,
    input wire advance,
    input wire [COUNT*X_BITS-1:0] x,
    input wire [ROWS*COUNT*W_BITS-1:0] w,
    output wire [ROWS*PLANES*COUNT*TERM_BITS-1:0] terms
);
  localparam BITS = X_BITS + 2;
  localparam [TERM_BITS-1:0] HALF = {1'b1, {(TERM_BITS - 1) {1'b0}}};

  reg [ROWS*COUNT*W_BITS-1:0] weights;
  always @(posedge clk) if (advance) weights <= w;

  genvar k, r, d;
  generate
    for (k = 0; k < COUNT; k = k + 1) begin : column
      wire [BITS-1:0] number;
      rg_widen #(.BITS(X_BITS), .FORMAT(X_FORMAT), .TO(BITS)) widen (.x(x[k*X_BITS+:X_BITS]), .y(number));
      reg [BITS-1:0] once, thrice, negated;
      always @(posedge clk)
        if (advance) begin
          once <= number;
          thrice <= number + (number << 1);
          negated <= -number;
        end

      for (r = 0; r < ROWS; r = r + 1) begin : row
        wire [2*PLANES:0] digits;
        rg_widen #(.BITS(W_BITS), .FORMAT(W_FORMAT), .TO(2 * PLANES + 1)) widen (
            .x(weights[(r*COUNT+k)*W_BITS+:W_BITS]), .y(digits));
        for (d = 0; d < PLANES; d = d + 1) begin : plane
          // The highest digit of a signed weight is from -2 to 1.
          localparam IS_SIGNED = W_FORMAT != 0 && d == PLANES - 1;
          wire [BITS-1:0] odd = !digits[2*d+1] ? once : IS_SIGNED ? negated : thrice;
          wire [BITS-1:0] even = ((IS_SIGNED ? negated : once) << 1) & {BITS{digits[2*d+1]}};
          wire [BITS-1:0] product = digits[2*d] ? odd : even;
          reg [TERM_BITS-1:0] term;
          always @(posedge clk)
            if (advance) term <= product[TERM_BITS-1:0] ^ (HALF & {TERM_BITS{d >= FIRST_SIGNED}});
          assign terms[((r*PLANES+d)*COUNT+k)*TERM_BITS+:TERM_BITS] = term;
          wire unused = &{product, digits};
        end
      end
    end
  endgenerate
endmodule
