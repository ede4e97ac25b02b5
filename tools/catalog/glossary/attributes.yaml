# What an attribute of this name means in the built-in operators. A comment above an attribute takes the place of this.
axis: The axis that it works along.
axes: The axes that it works along.
clamp: A fused activation, as the least and the greatest value of the result.
dilations: The distance between neighbouring taps of the window, along each spatial axis.
pads: The cells to add before each spatial axis, and then those to add after each.
strides: How far the window moves, along each spatial axis.
