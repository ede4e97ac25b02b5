// Gives LOWEST plus the number of its channel's thresholds that an element reaches. It searches them
// by halves, with a memory for each of the LEVELS. The first LOGIC_LEVELS are logic, and the rest block
// RAM. With one bank, all lanes have the same thresholds.
module rg_threshold #(
    parameter PE = 1,
    parameter BANKS = 1,
    parameter FOLDS = 1,
    parameter LEVELS = 1,
    parameter X_BITS = 1,
    parameter X_FORMAT = 0,
    parameter T_BITS = 2,
    parameter Y_BITS = 1,
    parameter LOWEST = 0,
    parameter LOGIC_LEVELS = 1,
    parameter THRESHOLDS = ""
) (
    input wire clk,
    input wire rst,
    input wire [PE*X_BITS-1:0] x_data,
    input wire x_valid,
    output wire x_ready,
    output wire [PE*Y_BITS-1:0] y_data,
    output wire y_valid,
    input wire y_ready
);
  localparam FOLD_BITS = FOLDS > 1 ? $clog2(FOLDS) : 1;
  localparam [31:0] OFFSET = LOWEST;

  wire advance;
  assign x_ready = advance;
  rg_pipeline #(.DEPTH(2 * LEVELS)) pipeline (
      .clk(clk), .rst(rst), .starts(x_valid), .advance(advance),
      .y_valid(y_valid), .y_ready(y_ready));

  wire [FOLD_BITS-1:0] fold;
  wire [1:0] unused;
  rg_counter #(.COUNT(FOLDS)) folds (
      .clk(clk), .rst(rst), .step(advance && x_valid),
      .value(fold), .is_first(unused[0]), .is_last(unused[1]));

  wire [PE*T_BITS-1:0] numbers;
  rg_widen #(.COUNT(PE), .BITS(X_BITS), .FORMAT(X_FORMAT), .TO(T_BITS)) widen (.x(x_data), .y(numbers));

  genvar p, h;
  generate
    for (p = 0; p < PE; p = p + 1) begin : lane
      for (h = 0; h <= LEVELS; h = h + 1) begin : level
        // The fold, and then the outcome of each comparison so far.
        wire [FOLD_BITS+h-1:0] path;
        wire [T_BITS-1:0] number;
        if (h == 0) begin : start
          assign path = fold;
          assign number = numbers[p*T_BITS+:T_BITS];
        end else begin : compare
          wire signed [T_BITS-1:0] threshold;
          rg_rom #(
              .FILE(THRESHOLDS), .PART(p % BANKS * LEVELS + h - 1), .LINES(FOLDS << (h - 1)),
              .BITS(T_BITS), .MEMORY(h <= LOGIC_LEVELS ? 1 : 2), .ADDRESS_BITS(FOLD_BITS + h - 1)
          ) memory (.clk(clk), .advance(advance), .address(level[h-1].path), .data(threshold));

          reg [FOLD_BITS+h-2:0] early_path;
          reg [FOLD_BITS+h-1:0] late_path;
          reg signed [T_BITS-1:0] early_number, late_number;
          always @(posedge clk)
            if (advance) begin
              early_path <= level[h-1].path;
              early_number <= level[h-1].number;
              late_path <= {early_path, early_number >= threshold};
              late_number <= early_number;
            end
          assign path = late_path;
          assign number = late_number;
        end
      end
      wire [FOLD_BITS+LEVELS-1:0] found = level[LEVELS].path;
      assign y_data[p*Y_BITS+:Y_BITS] =
          {{(Y_BITS - LEVELS) {1'b0}}, found[LEVELS-1:0]} + OFFSET[Y_BITS-1:0];
      wire unused_ends = &{found, level[LEVELS].number};
    end
  endgenerate
endmodule
