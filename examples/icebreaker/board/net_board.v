// The iCEBreaker's top module. Bytes from the serial port are the words of the design's input, and
// the words of its output go back the same way.
module net_board (
    input wire clk,
    input wire rx,
    output wire tx
);
  // 1,000,000 baud at 12 MHz.
  localparam BIT_CYCLES = 12;

  wire [7:0] byte_in, pixel, score;
  wire has_byte, pixel_valid, pixel_ready, score_valid, score_ready;

  // The design is reset at power-on, and whenever the port has been quiet for 87 ms. So half an
  // image does not put the next ones out of step. Block RAM gives zeros for the first few
  // microseconds, so the first reset is a long one.
  reg [8:0] age = 0;
  reg [20:0] quiet = 0;
  reg rst = 1;
  always @(posedge clk) begin
    if (!age[8]) age <= age + 1'b1;
    quiet <= has_byte ? 21'd0 : quiet + {20'd0, !quiet[20]};
    rst <= !age[8] || (quiet[20] && !has_byte);
  end

  serial_receiver #(.BIT_CYCLES(BIT_CYCLES)) receiver (
      .clk(clk), .rx(rx), .data(byte_in), .is_new(has_byte));

  // The host does not wait for the design, so the bytes do. They come a cycle after the reset ends.
  reg push = 0;
  always @(posedge clk) push <= has_byte;
  byte_queue queue (
      .clk(clk), .rst(rst), .x_data(byte_in), .x_valid(push),
      .y_data(pixel), .y_valid(pixel_valid), .y_ready(pixel_ready));

  net classifier (
      .aclk(clk), .aresetn(!rst),
      .input_0_tdata(pixel), .input_0_tvalid(pixel_valid), .input_0_tready(pixel_ready),
      .output_0_tdata(score), .output_0_tvalid(score_valid), .output_0_tready(score_ready),
      .output_0_tlast());

  serial_sender #(.BIT_CYCLES(BIT_CYCLES)) sender (
      .clk(clk), .data(score), .valid(score_valid && !rst), .ready(score_ready), .tx(tx));
endmodule
