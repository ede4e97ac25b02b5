// The sum or the largest of COUNT unsigned numbers, in $clog2(COUNT) steps of a pipeline. In a sum,
// number k is shifted left by k * SHIFT. The result wraps at TO bits.
module rg_tree #(
    parameter COUNT = 2,
    parameter BITS = 1,
    parameter TO = BITS,
    parameter IS_MAX = 0,
    parameter SHIFT = 0
) (
    input wire clk,
    input wire advance,
    input wire [COUNT*BITS-1:0] x,
    output wire [TO-1:0] y
);
  localparam LEVELS = $clog2(COUNT);

  function integer count_at(input integer height);
    count_at = (COUNT + (1 << height) - 1) >> height;
  endfunction

  function integer bits_at(input integer height);
    begin
      bits_at = BITS + height + SHIFT * ((1 << height) - 1);
      if (bits_at > TO) bits_at = TO;
      if (bits_at < BITS || IS_MAX != 0) bits_at = BITS;
    end
  endfunction

  genvar h, k;
  generate
    for (h = 0; h <= LEVELS; h = h + 1) begin : level
      localparam WIDE = bits_at(h);
      for (k = 0; k < count_at(h); k = k + 1) begin : node
        wire [WIDE-1:0] value;
        if (h == 0) begin : leaf
          assign value = x[k*BITS+:BITS];
        end else begin : pair
          localparam NARROW = bits_at(h - 1);
          localparam OTHER = 2 * k + 1 < count_at(h - 1) ? 2 * k + 1 : 2 * k;
          wire [WIDE-1:0] a = {{(WIDE - NARROW) {1'b0}}, level[h-1].node[2*k].value};
          wire [WIDE-1:0] b = {{(WIDE - NARROW) {1'b0}}, level[h-1].node[OTHER].value};
          // This is a + b. A synthesiser keeps the operands of a difference in order, so that the logic
          // which makes a leaf b can share the adder's LUTs.
          wire [WIDE:0] difference = {a, 1'b0} - {~b, 1'b1};
          wire [WIDE-1:0] sum = h == 1 && SHIFT == 0 ? difference[WIDE:1] : a + (b << (SHIFT << (h - 1)));
          wire unused_bit = difference[0];
          reg [WIDE-1:0] result;
          always @(posedge clk) if (advance) result <= OTHER == 2 * k ? a : IS_MAX == 0 ? sum : a < b ? b : a;
          assign value = result;
        end
      end
    end
  endgenerate

  wire [TO+bits_at(LEVELS)-1:0] root = {{TO{1'b0}}, level[LEVELS].node[0].value};
  assign y = root[TO-1:0];
  wire unused = &{clk, advance, root};
endmodule
