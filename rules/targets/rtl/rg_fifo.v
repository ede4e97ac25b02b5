// Holds DEPTH words, which is at least 2. A word can leave in the cycle after it came. x_ready and
// y_valid are registers, so no path of logic leads through a FIFO. MEMORY is as for rg_ram.
module rg_fifo #(
    parameter BITS = 1,
    parameter DEPTH = 2,
    parameter MEMORY = 0
) (
    input wire clk,
    input wire rst,
    input wire [BITS-1:0] x_data,
    input wire x_valid,
    output reg x_ready,
    output wire [BITS-1:0] y_data,
    output reg y_valid,
    input wire y_ready
);
  localparam PLACE_BITS = $clog2(DEPTH);
  localparam [31:0] LAST = DEPTH - 1;

  wire push = x_valid && x_ready;
  wire pop = y_valid && y_ready;
  // It may wrap when the FIFO is full, which x_ready then says.
  reg [PLACE_BITS-1:0] count;
  wire has_one = count == 1;
  always @(posedge clk)
    if (rst) begin
      count <= 0;
      x_ready <= 1;
      y_valid <= 0;
    end else if (push != pop) begin
      count <= count + {{(PLACE_BITS - 1) {pop}}, 1'b1};
      x_ready <= pop || count != LAST[PLACE_BITS-1:0];
      y_valid <= push || !has_one;
    end

  // A block RAM is read a cycle ahead, so a word that is needed at once goes round it.
  localparam IS_BLOCK = MEMORY == 2;
  wire goes_round = IS_BLOCK && (!y_valid || (pop && has_one));
  wire stores = push && !goes_round;
  wire fetches = pop && !goes_round;
  wire [PLACE_BITS-1:0] head, tail;
  wire [3:0] unused;
  rg_counter #(.COUNT(DEPTH)) heads (
      .clk(clk), .rst(rst), .step(fetches), .value(head), .is_first(unused[0]), .is_last(unused[1]));
  rg_counter #(.COUNT(DEPTH)) tails (
      .clk(clk), .rst(rst), .step(stores), .value(tail), .is_first(unused[2]), .is_last(unused[3]));

  localparam STYLE = MEMORY == 1 ? "registers" : "auto";
  wire unused_style = &STYLE;
  generate
    if (IS_BLOCK) begin : deep
      wire [BITS-1:0] fetched;
      rg_ram #(.LINES(DEPTH), .BITS(BITS), .MEMORY(MEMORY)) words (
          .clk(clk), .write(stores), .write_address(tail), .write_data(x_data),
          .read(fetches), .read_address(head), .read_data(fetched));
      reg [BITS-1:0] newest;
      reg is_newest;
      always @(posedge clk) begin
        if (goes_round) newest <= x_data;
        if (goes_round || pop) is_newest <= goes_round;
      end
      assign y_data = is_newest ? newest : fetched;
    end else begin : shallow
      (* ram_style = STYLE *) reg [BITS-1:0] words[0:DEPTH-1];
      always @(posedge clk) if (stores) words[tail] <= x_data;
      assign y_data = words[head];
    end
  endgenerate
endmodule
