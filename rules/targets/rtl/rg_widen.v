// Turns COUNT elements into signed numbers of TO bits, which must hold them. FORMAT is 0 for
// unsigned elements, 1 for signed ones and 2 for bipolar ones.
module rg_widen #(
    parameter COUNT = 1,
    parameter BITS = 1,
    parameter FORMAT = 0,
    parameter TO = BITS + 1
) (
    input wire [COUNT*BITS-1:0] x,
    output reg [COUNT*TO-1:0] y
);
  integer k;
  always @*
    for (k = 0; k < COUNT; k = k + 1)
      y[k*TO+:TO] = FORMAT == 2 ? {{(TO - 1) {!x[k*BITS]}}, 1'b1}
                                : {{(TO - BITS) {FORMAT == 1 && x[k*BITS+BITS-1]}}, x[k*BITS+:BITS]};
endmodule
