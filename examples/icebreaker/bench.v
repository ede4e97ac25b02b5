// Stands for the USB bridge. It sends each 64 bytes of its standard input down the board's serial
// line, and writes the 10 bytes that come back.
module bench;
  localparam STDIN = 32'h8000_0000, STDOUT = 32'h8000_0001;
  // The bridge has a clock of its own, and here it is 2% fast.
  localparam HALF_CYCLE = 25, BIT = 588;

  reg clk = 0, rx = 1;
  wire tx;
  net_board board (.clk(clk), .rx(rx), .tx(tx));
  always #HALF_CYCLE clk = !clk;

  task send(input [7:0] data);
    reg [9:0] bits;
    begin
      bits = {1'b1, data, 1'b0};
      repeat (10) begin
        {bits, rx} = {1'b1, bits};
        #BIT;
      end
    end
  endtask

  task receive;
    reg [7:0] data;
    begin
      wait (!tx) #(BIT / 2);
      repeat (8) #BIT data = {tx, data[7:1]};
      #BIT if (tx === 1 && ^data !== 1'bx) $fwrite(STDOUT, "%c", data);
    end
  endtask

  integer next;
  initial begin
    // The board is in reset at first.
    repeat (300) @(posedge clk);
    forever begin
      repeat (64) begin
        next = $fgetc(STDIN);
        if (next < 0) $finish;
        send(next[7:0]);
      end
      repeat (10) receive;
      $fflush(STDOUT);
    end
  end
endmodule
