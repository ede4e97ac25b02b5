// A serial port with 8 data bits, no parity and one stop bit.

// `is_new` is high for one cycle, and `data` then keeps its byte until the next one starts.
module serial_receiver #(
    parameter BIT_CYCLES = 12
) (
    input wire clk,
    input wire rx,
    output reg [7:0] data,
    output reg is_new = 0
);
  // The pin changes at any time, so it passes two registers.
  reg [1:0] samples = 2'b11;
  wire level = samples[1];
  reg [3:0] bits_left = 0;
  reg [$clog2(BIT_CYCLES)-1:0] wait_cycles = 0;

  always @(posedge clk) begin
    samples <= {samples[0], rx};
    is_new  <= 0;
    if (bits_left == 0) begin
      if (!level) bits_left <= 10;
      wait_cycles <= BIT_CYCLES / 2 - 1;
    end else if (wait_cycles != 0) begin
      wait_cycles <= wait_cycles - 1'b1;
    end else begin
      // This is the middle of a bit. A start bit that has gone already was a glitch.
      wait_cycles <= BIT_CYCLES - 1;
      bits_left <= bits_left == 10 && level ? 4'd0 : bits_left - 1'b1;
      if (bits_left == 1) is_new <= level;
      else data <= {level, data[7:1]};
    end
  end
endmodule

module serial_sender #(
    parameter BIT_CYCLES = 12
) (
    input wire clk,
    input wire [7:0] data,
    input wire valid,
    output wire ready,
    output wire tx
);
  reg [8:0] bits = 9'h1ff;
  reg [3:0] bits_left = 0;
  reg [$clog2(BIT_CYCLES)-1:0] wait_cycles = 0;
  assign ready = bits_left == 0;
  assign tx = bits[0];

  always @(posedge clk)
    if (ready) begin
      wait_cycles <= BIT_CYCLES - 1;
      if (valid) {bits, bits_left} <= {data, 1'b0, 4'd10};
    end else if (wait_cycles != 0) begin
      wait_cycles <= wait_cycles - 1'b1;
    end else begin
      wait_cycles <= BIT_CYCLES - 1;
      bits <= {1'b1, bits[8:1]};
      bits_left <= bits_left - 1'b1;
    end
endmodule

// Holds up to 511 bytes, in one block RAM. The writer must not get further ahead than that.
module byte_queue (
    input wire clk,
    input wire rst,
    input wire [7:0] x_data,
    input wire x_valid,
    output reg [7:0] y_data,
    output reg y_valid,
    input wire y_ready
);
  reg [7:0] bytes[0:511];
  reg [8:0] head, tail;
  wire fetch = head != tail && !y_valid;

  always @(posedge clk) begin
    if (x_valid) bytes[tail] <= x_data;
    if (fetch) y_data <= bytes[head];
    tail <= rst ? 9'd0 : tail + {8'd0, x_valid};
    head <= rst ? 9'd0 : head + {8'd0, fetch};
    y_valid <= !rst && (fetch || (y_valid && !y_ready));
  end
endmodule
