// Multiplies in DSP slices, in three steps of a pipeline. The weights of PER_DSP rows lie side by side
// in one factor. A term is its product plus half the range of TERM_BITS, so that none borrows from
// the next.
module rg_dsp_terms #(
    parameter ROWS = 1,
    parameter COUNT = 1,
    parameter X_BITS = 1,
    parameter X_FORMAT = 0,
    parameter W_BITS = 1,
    parameter W_FORMAT = 0,
    parameter PER_DSP = 1,
    parameter TERM_BITS = 2
) (
    input wire clk,
    input wire advance,
    input wire [COUNT*X_BITS-1:0] x,
    input wire [ROWS*COUNT*W_BITS-1:0] w,
    output wire [ROWS*COUNT*TERM_BITS-1:0] terms
);
  // As signed numbers.
  localparam X_WIDE = X_FORMAT == 1 ? X_BITS : X_BITS + 1;
  localparam W_WIDE = (W_FORMAT == 1 ? W_BITS : W_BITS + 1) + (PER_DSP - 1) * TERM_BITS + (PER_DSP > 1 ? 1 : 0);
  localparam BITS = PER_DSP * TERM_BITS;
  localparam [BITS-1:0] HALVES = {PER_DSP{1'b1, {(TERM_BITS - 1) {1'b0}}}};

  genvar k, r, j;
  generate
    for (k = 0; k < COUNT; k = k + 1) begin : column
      wire [X_WIDE-1:0] number;
      rg_widen #(.BITS(X_BITS), .FORMAT(X_FORMAT), .TO(X_WIDE)) widen (.x(x[k*X_BITS+:X_BITS]), .y(number));

      for (r = 0; r < ROWS; r = r + PER_DSP) begin : slice
        reg signed [X_WIDE-1:0] left;
        reg signed [W_WIDE-1:0] right;
        wire signed [X_WIDE+W_WIDE+BITS-1:0] full = left * right;
        reg [BITS-1:0] product, lifted;

        for (j = 0; j < PER_DSP; j = j + 1) begin : row
          wire [W_WIDE-1:0] weight, so_far;
          rg_widen #(.BITS(W_BITS), .FORMAT(W_FORMAT), .TO(W_WIDE)) widen (
              .x(w[((r+j)*COUNT+k)*W_BITS+:W_BITS]), .y(weight));
          if (j == 0) begin : lowest
            assign so_far = weight;
          end else begin : higher
            assign so_far = row[j-1].so_far + (weight << j * TERM_BITS);
          end
          assign terms[((r+j)*COUNT+k)*TERM_BITS+:TERM_BITS] = lifted[j*TERM_BITS+:TERM_BITS];
        end

        always @(posedge clk)
          if (advance) begin
            left <= number;
            right <= row[PER_DSP-1].so_far;
            product <= full[BITS-1:0];
            lifted <= product + HALVES;
          end
        wire unused = &full;
      end
    end
  endgenerate
endmodule
