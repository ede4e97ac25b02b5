# The tags of the built-in operators.
commutative: Its two inputs can be swapped, so patterns match them in either order.
converts: It may read a bfloat16 or float8 constant.
convolution: It slides filters over its first input.
dense: It multiplies rows by a matrix.
dynamic_range: It takes the TFLite nodes that have quantised weights and float results.
elementwise: Each output element is the same function of the input elements at its position.
loop: It starts or ends the body of a loop.
micro_kernel: The C back end makes it for one tile of a sum of products.
monotonic: It is elementwise, and only rises or only falls as its first input grows.
movement: It only moves elements or adds zeros.
npu_addressing: An Ethos-U does it by the choice of addresses, or else by a copy.
npu_kernel: It is one operation of an Ethos-U.
npu_plain_kernel: It is one operation of an Ethos-U, which neither scales nor activates its result.
npu_u85: Only an Ethos-U85 has it.
npu_window: It is an operation of an Ethos-U that slides a window.
permutable: A permutation of the axes can pass through it.
pooling: It combines the elements in each window of a channel.
quantizer: It is not folded into a constant until the legalize phase ends.
reads_grid: With it, `--io integer` reads an input that has a grid.
reduction: It combines the elements along some axes.
relabels: With it, `--io integer` gives integers their quantisation.
resize: It changes the height and the width of an image.
shorthand: It is expanded in the simplify phase.
slice: It takes evenly spaced elements along its axes.
transposes: With it, `--io channels-last` reorders axes.
unary: It is elementwise and has one input, so it can become a lookup table.
unfolded: It is never folded into a constant.
