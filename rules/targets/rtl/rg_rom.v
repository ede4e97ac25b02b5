// A constant memory, which gives a line 1 or 2 STEPS after its address. It holds FILE.hex, or if PART
// is 12, for example, FILE_00012.hex. MEMORY is 1 for logic, 2 for block RAM, and 0 for either.
module rg_rom #(
    parameter FILE = "",
    parameter PART = -1,
    parameter LINES = 2,
    parameter BITS = 1,
    parameter MEMORY = 0,
    parameter STEPS = 1,
    parameter ADDRESS_BITS = LINES > 1 ? $clog2(LINES) : 1
) (
    input wire clk,
    input wire advance,
    input wire [ADDRESS_BITS-1:0] address,
    output wire [BITS-1:0] data
);
  localparam USED_BITS = LINES > 1 ? $clog2(LINES) : 1;
  localparam [31:0] LOW_DIGITS =
      "0000" + (PART / 1000 % 10 << 24) + (PART / 100 % 10 << 16) + (PART / 10 % 10 << 8) + PART % 10;
  localparam [31:0] HIGH_DIGIT = 48 + PART / 10000;

  // Yosys goes by the first attribute, and Vivado by the second.
  localparam BLOCK = MEMORY == 2 ? "block" : MEMORY == 1 ? "logic" : "auto";
  localparam STYLE = MEMORY == 1 ? "distributed" : MEMORY == 2 ? "block" : "auto";
  (* rom_block = BLOCK, rom_style = STYLE *) reg [BITS-1:0] lines[0:LINES-1];
  generate
    // Yosys also reads each module with its defaults.
    if (FILE == 0) begin : empty
    end else if (PART < 0) begin : whole
      initial $readmemh({FILE, ".hex"}, lines);
    end else begin : part
      initial $readmemh({FILE, "_", HIGH_DIGIT[7:0], LOW_DIGITS, ".hex"}, lines);
    end
  endgenerate

  // A block RAM gives its line late in the cycle, so a second step follows it. Logic has it first.
  localparam LATE_DATA = STEPS == 2 && MEMORY == 2;
  localparam LATE_ADDRESS = STEPS == 2 && MEMORY != 2;
  reg [USED_BITS-1:0] late_address;
  reg [BITS-1:0] line, late_line;
  wire [USED_BITS-1:0] place = LINES == 1 ? 0 : LATE_ADDRESS ? late_address : address[USED_BITS-1:0];
  always @(posedge clk)
    if (advance) begin
      late_address <= address[USED_BITS-1:0];
      line <= lines[place];
      late_line <= line;
    end
  assign data = LATE_DATA ? late_line : line;
  wire unused = &{address, BLOCK, STYLE};
endmodule
