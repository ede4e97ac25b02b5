// Divides unsigned numbers, a bit at a time, and gives {remainder, quotient}. A_BITS is at least 2.
// A pipeline takes A_BITS steps. Otherwise `step` starts a division, which ends A_BITS cycles later,
// and `b` must keep its value until then.
module rg_divide #(
    parameter A_BITS = 2,
    parameter B_BITS = 1,
    parameter IS_PIPELINE = 1
) (
    input wire clk,
    input wire step,
    input wire [A_BITS-1:0] a,
    input wire [B_BITS-1:0] b,
    output wire [A_BITS+B_BITS-1:0] y
);
  localparam BITS = A_BITS + B_BITS;

  // The dividend moves up into the remainder, and the quotient follows it.
  function [BITS-1:0] after_one_bit(input [BITS-1:0] so_far, input [B_BITS-1:0] by);
    reg [B_BITS:0] rest;
    begin
      rest = so_far[BITS-1:A_BITS-1] - {1'b0, by};
      after_one_bit = rest[B_BITS] ? so_far << 1 : {rest[B_BITS-1:0], so_far[A_BITS-2:0], 1'b1};
    end
  endfunction

  genvar k;
  generate
    if (IS_PIPELINE != 0) begin : pipeline
      for (k = 0; k < A_BITS; k = k + 1) begin : place
        reg [BITS-1:0] work;
        reg [B_BITS-1:0] divisor;
        if (k == 0) begin : first
          always @(posedge clk) if (step) {work, divisor} <= {after_one_bit({{B_BITS{1'b0}}, a}, b), b};
        end else begin : later
          always @(posedge clk)
            if (step)
              {work, divisor} <= {after_one_bit(place[k-1].work, place[k-1].divisor), place[k-1].divisor};
        end
      end
      assign y = place[A_BITS-1].work;
      wire unused = &place[A_BITS-1].divisor;
    end else begin : one_subtractor
      localparam [31:0] TURNS = A_BITS;
      reg [BITS-1:0] work;
      reg [$clog2(A_BITS + 1)-1:0] turns_left;
      always @(posedge clk)
        if (step) begin
          work <= {{B_BITS{1'b0}}, a};
          turns_left <= TURNS[$clog2(A_BITS+1)-1:0];
        end else if (turns_left != 0) begin
          work <= after_one_bit(work, b);
          turns_left <= turns_left - 1'b1;
        end
      assign y = work;
    end
  endgenerate
endmodule
