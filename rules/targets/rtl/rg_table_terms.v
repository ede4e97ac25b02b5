// Looks up the sum of each GROUP of narrow products, in one step of a pipeline. A term is that sum less
// GROUP * LEAST, and is halved if both factors are bipolar. Zero bits fill the last group.
module rg_table_terms #(
    parameter COUNT = 1,
    parameter X_BITS = 1,
    parameter X_FORMAT = 0,
    parameter W_BITS = 1,
    parameter W_FORMAT = 0,
    parameter GROUP = 1,
    parameter LEAST = 0,
    parameter TERM_BITS = 1,
    parameter TERMS = (COUNT + GROUP - 1) / GROUP
) (
    input wire clk,
    input wire advance,
    input wire [COUNT*X_BITS-1:0] x,
    input wire [COUNT*W_BITS-1:0] w,
    output wire [TERMS*TERM_BITS-1:0] terms
);
  localparam XS = GROUP * X_BITS;
  localparam WS = GROUP * W_BITS;
  localparam ENTRIES = 1 << (XS + WS);
  localparam HALVED = X_FORMAT == 2 && W_FORMAT == 2 ? 1 : 0;

  // The value of the lowest element in `code`.
  function integer number(input integer code, input integer bits, input integer format);
    begin
      number = code % (1 << bits);
      if (format == 1) number = number - (number >> (bits - 1) << bits);
      if (format == 2) number = 2 * number - 1;
    end
  endfunction

  // One bit of the term, for each value of {x, w}.
  function [ENTRIES-1:0] truth_table(input integer place);
    integer entry, k, sum;
    for (entry = 0; entry < ENTRIES; entry = entry + 1) begin
      sum = 0;
      for (k = 0; k < GROUP; k = k + 1)
        sum = sum - LEAST + number(entry >> (WS + k * X_BITS), X_BITS, X_FORMAT)
            * number(entry >> (k * W_BITS), W_BITS, W_FORMAT);
      truth_table[entry] = (sum & 1 << (place + HALVED)) != 0;
    end
  endfunction

  wire [TERMS*XS-1:0] xs = {{(TERMS * XS - COUNT * X_BITS) {1'b0}}, x};
  wire [TERMS*WS-1:0] ws = {{(TERMS * WS - COUNT * W_BITS) {1'b0}}, w};
  genvar b, t;
  generate
    for (b = 0; b < TERM_BITS; b = b + 1) begin : table_bit
      wire [ENTRIES-1:0] truth = truth_table(b);
    end

    for (t = 0; t < TERMS; t = t + 1) begin : term
      // Such a table comes after its register, since it fits in the LUTs of the adder that takes it.
      localparam IS_LATE = t % 2 == 1 && XS + WS <= 5;
      wire [XS+WS-1:0] entry = {xs[t*XS+:XS], ws[t*WS+:WS]};
      wire [TERM_BITS-1:0] value;
      reg [XS+WS-1:0] late_entry;
      reg [TERM_BITS-1:0] late_value;
      for (b = 0; b < TERM_BITS; b = b + 1) begin : value_bit
        assign value[b] = table_bit[b].truth[IS_LATE ? late_entry : entry];
      end
      always @(posedge clk)
        if (advance) begin
          late_entry <= entry;
          late_value <= value;
        end
      assign terms[t*TERM_BITS+:TERM_BITS] = IS_LATE ? value : late_value;
    end
  endgenerate
endmodule
