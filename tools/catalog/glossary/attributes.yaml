# What an attribute of each name means in the built-in operators. Where that depends on the operator, the first regular
# expression that matches its whole name counts. A comment above an attribute adds to this, or describes one that is not here.

# Axes and shapes.
axis: The axis that it works along.
axes: The axes that it works along.
keepdims: Whether the axes that it combines stay, with a size of 1.
keep_dims: Whether the result keeps the input's leading axes, in place of one axis of rows.
noop_with_empty_axes: Whether an empty `axes` means none of them, in place of all.
new_axis: Whether `axis` is a new one.
perm: For each axis of the result, the input's axis that it is.
shape:
  Reshape: The result's shape. One size may be -1, for what is left.
  Expand: The shape to broadcast with.
  CenterCropPad: The result's size along each of `axes`.
  .*: The result's shape.
allowzero: Whether a 0 in `shape` is a size of 0, in place of the input's size there.
size:
  LRN: How many neighbouring channels are summed.
  .*Window: The window's length.
  AffineGrid: The shape of the image that the grid is for.
  npu.(Slice|Assemble): The result's height, width and channels.
  tfl.Rfft2D: The rows and the columns of each transform.
  .*: The result's size along each spatial axis.
sizes:
  Resize: The result's sizes, in place of `scales`.
  tfl.GatherSlices: The size of a slice along each axis.
  tfl.Decode: The sizes of all the results, one after another.
  .*: The sizes of the result.
repeats: How often the input is repeated along each axis.
split: The size of each part.
start: {Shape: The first axis to give., .*: The first value.}
end: The axis before which to stop.
limit: The value before which to stop.
delta: The step from one value to the next.
starts: The first position along each axis.
ends: The position before which to stop along each axis.
steps: {npu.Interleave: The height and the width of a block., .*: The distance between the elements along each axis.}
dropped: The axes that keep only their start, and go.
added: Where the result gets axes of size 1.
lengths: The size of the part along each axis, or 0 for an axis that is not cut.
begin_mask: As in TFLite's STRIDED_SLICE, a bit for each axis whose start is ignored.
end_mask: As in TFLite's STRIDED_SLICE, a bit for each axis whose end is ignored.
ellipsis_mask: As in TFLite's STRIDED_SLICE, the bit of the entry that stands for all other axes.
new_axis_mask: As in TFLite's STRIDED_SLICE, a bit for each entry that adds an axis.
shrink_axis_mask: As in TFLite's STRIDED_SLICE, a bit for each axis that goes.
reversed: Whether the list starts at the back.
reverse: Whether it runs from the last element to the first.
exclusive: Whether each result leaves out its own element.
batch_axis: The axis of the batch.
time_axis: The axis of the steps.
batch_dims: How many leading axes the indices share with the input.
upper: Whether it keeps the upper triangle, in place of the lower.
k: {EyeLike: How far right of the main diagonal the ones are., .*: How many elements it picks.}
largest: Whether it picks the largest elements, in place of the smallest.
select_last_index: Whether the last of equal elements counts, in place of the first.
depth: {micro.Product: The number of terms in a sum., .*: The size of the new axis.}
count: {Unpack: How many codes there are along the axis., .*: The number of segments.}
reduction:
  .*Loss: How the losses of the samples are combined.
  .*: How values that go to the same place are combined.
equation: The subscripts of the operands and the result, as in NumPy's `einsum`.
boundaries: The edges of the buckets, in rising order.
dense_shape: The shape that `positions` index.
combiner: How the rows of a result are combined.
is_sparse: Whether a row of seeds gives one number, in place of a bit for each.
function: The function that combines two values.
before: {npu.Frame: Whether the first row and column are repeated too., .*: The fillers before each axis.}
after: The fillers after each axis.
gaps: The fillers between neighbouring elements, along each axis.
offset_axes: The axes of the result that run over a slice.
collapsed_axes: The axes of the input along which a slice has one element, and which go.
start_axes: For each number in a vector of starts, the input's axis that it is for.
vector_axis: The axis of the indices along which a vector of starts lies.
window_axes: The axes of `updates` that run over a slice.
inserted_axes: The axes of the input that `updates` lacks.
repeats_edge: Whether the mirror image starts with the edge itself.
value: {ConstantOfShape: The one element that fills the result., .*: What the padding holds.}

# Windows and images.
kernel: The window's size along each spatial axis.
kernel_shape: The window's size along each spatial axis.
kernel_size: The window's height and width.
window: The window's size along each axis.
strides: How far the window moves, along each spatial axis.
stride: How far the window moves.
dilations: The distance between neighbouring taps of the window, along each spatial axis.
dilation: The distance between neighbouring taps.
spread: The distance that is put between the input's elements, along each axis.
pads:
  npu\..*: The rows above the image and the columns left of it that are padding.
  Pad|tfl.MirrorPad: The cells to add before each axis, and then those to add after each.
  tfl.ReduceWindow: For each axis, the cells to add before it and then after it.
  ConvTranspose|MaxUnpool|Col2Im: The cells to drop from the result before each spatial axis, and then those to drop after each.
  .*: The cells to add before each spatial axis, and then those to add after each.
pad_amount: The padding, as [top, left, bottom, right].
pad_value: What the padding holds.
crops:
  tfl.BatchToSpace: The cells to drop before each spatial axis, and then those to drop after each.
  .*: The cells that are dropped at the start of each spatial axis.
output_padding: The cells to add at the end of each spatial axis of the result.
output_shape: The result's shape, if it is not the least that the windows cover.
group: Into how many groups the channels are split. A filter reads only its own.
offset_group: Into how many groups the channels are split, each with offsets of its own.
depthwise: Whether each channel is convolved on its own.
hard_swish: Whether the sums go through a hard swish.
ceil_mode: Whether a last window that reaches past the padding counts.
count_include_pad: Whether the padding counts among the elements of an average.
storage_order: How the indices number the spatial axes.
taps: How many elements a window has for each channel.
channels_last: Whether the channels are the last axis, in place of the second.
data_layout: The order of the input's axes.
image_shape: The result's size along each spatial axis.
block_shape: A block's size along each spatial axis.
block: A block's size.
blocksize: The height and the width of a block.
factors: How often each row and each column is repeated.
times: How many times the image is doubled.
scales: The factor by which each axis grows.
roi: For the mode tf_crop_and_resize, the part of the input to take, as shares of its size.
coordinate_transformation_mode: How a position in the result maps to one in the input.
nearest_mode: How a position is rounded to the nearest pixel.
keep_aspect_ratio_policy: How `sizes` are changed to keep the proportions.
antialias: Whether the filter widens when the image shrinks.
exclude_outside: Whether taps outside the input get no weight.
cubic_coeff_a: The coefficient of the cubic filter.
extrapolation_value: For the mode tf_crop_and_resize, the result outside the input.
padding_mode: What lies outside the input.
align_corners: Whether the centres of the corner pixels line up, in place of the image's edges.
half_pixel_centers: Whether a pixel's position is that of its centre.
output_height: The rows of each result.
output_width: The columns of each result.
sampling_ratio: How many samples are taken along each axis of a cell.
spatial_scale: What the coordinates of a region are multiplied by.
mode:
  .*(DepthToSpace|SpaceToDepth): The order of a block's pixels among the channels.
  Pad: What the added cells hold.
  Resize|GridSample: How values between the pixels are found.
  TensorScatter: Whether positions past the end wrap round.
  npu.Elementwise: The operation.
  .*: How the elements are combined.

# Arithmetic and activations.
clamp:
  npu\..*: The least and the greatest integer that it stores.
  .*: A fused activation, as the least and the greatest value of the result. They are real values, also if it is quantised.
activation:
  npu\..*: The function that the output stage applies.
  tfl\..*: The activation, by its number in TFLite's ActivationFunctionType.
  .*: The name of the activation.
activation_params: The activation's attributes or bounds, in order.
activation_alpha: {ms.FusedGemm: The activation's `alpha`., .*: The `alpha` of each activation that has one.}
activation_beta: {ms.FusedGemm: The activation's `beta`., .*: The `beta` of each activation that has one.}
activation_gamma: The activation's `gamma`.
parameters: The function's parameters, in order.
alpha:
  .*LeakyRelu: The slope below zero.
  ThresholdedRelu: The value above which an element is kept.
  HardSigmoid: The slope.
  .*(Gemm|MatMul): The factor of the product.
  LRN|tfl.LocalResponseNormalization: The factor of the squares.
  Elu|Selu|Celu: The factor of the exponential part.
  HammingWindow: The constant term.
  .*: The factor of the sigmoid's argument.
beta:
  HardSigmoid: The value at zero.
  .*Gemm: The factor of the addend.
  LRN|tfl.LocalResponseNormalization: The power of the divisor.
  HammingWindow: The factor of the cosine.
  .*: The factor of the input.
gamma: The factor of the whole result.
bias: {Shrink: How far an element moves towards zero., .*: What is added to the scaled sum of squares.}
lambd: The magnitude up to which an element becomes zero.
approximate: Whether a tanh takes the place of the error function.
curve: The function.
relation: The comparison.
part: The part to give.
fmod: Whether the remainder has the sign of the dividend, in place of the divisor's.
direction: {BitShift: Which way the bits move., .*: In which order the steps are taken.}
detect_negative: Whether the negative infinity counts.
detect_positive: Whether the positive infinity counts.
epsilon: What is added under the root, so that the divisor is never zero.
p: The order of the norm.
radius: How many neighbours on each side are summed.
centred: Whether the mean is taken away first.
num_groups: Into how many groups the channels are split.
stash_type: The dtype of the mean and the inverse deviation.
spans_rest: Whether it works on `axis` and all the axes after it together.
ignore_index: The label whose samples do not count.
transA: Whether the first matrix is transposed.
transB: Whether the second matrix is transposed.
transpose_a: Whether the first matrix is transposed.
transpose_b: Whether the second matrix is transposed.
transBatchA: Whether the first factor's first axis moves behind its batch axes.
transBatchB: Whether the second factor's first axis moves behind its batch axes.
rows: The number of lines in `x`.
columns: The number of lines in `w`.
x_steps: In `x`, the distance to the next line and to the next term.
w_steps: In `w`, the distance to the next line and to the next term.
sums: The dtype of the sums.

# Types and quantisation.
to: The dtype of the result.
dtype: The dtype of the result.
output_dtype: The dtype of the result.
output_datatype: The dtype of the result.
output_type: The dtype of the words.
types: The element type of each result.
ranks: The rank of each result.
precision: The dtype in which it divides.
rounding:
  npu\..*: How a scaled total is rounded. "double" rounds twice as TFLite does, and "natural" once, with ties going up.
  integer\..*: How a value is rounded to an integer, by QONNX's name for that.
  hls.Average|tfl.AveragePool2D: Where the ties of a quantised average go. "away" is TFLite's way, and "even" is ONNX's.
  .*: >
    How a quantised result is rounded, as the function `rescale` says. TFLite's layers have "twice", and those that come from ONNX
    have "once", or "even" if they have ties.
rounding_mode: How a value is rounded to an integer.
rounding_modes: The rounding mode of each grid.
signed: Whether the integers can be negative.
narrow: Whether the range leaves out one integer at its end.
narrow_range: Whether the lowest step is left out.
low: The least value of the result.
high: The greatest value of the result.
lowest: The result below the first threshold.
bits:
  BlendLayer|SlopeLayer: The number of fraction bits.
  .*: The width of a code.
radix: How many values a code can have.
group_size: How many codes are packed together.
block_size: How many neighbouring elements share a scale.
K: The number of terms in a sum.
N: The number of columns.
accuracy_level: The least accuracy that the product may have.
quant_type: The format of the weights.
gather_axis: The axis along which slices are picked.
quantize_axis: The axis along which the blocks lie.
asymmetric: Whether the inputs get a zero point when they are quantised.
saturation: Whether a value that is too large becomes the largest one.
has_inf: Whether the type has infinities.
has_nan: Whether the type has a NaN.
out_scale: What the count is multiplied by.
out_bias: What is added to the scaled count.
ibits: The width of the input's integers.
obits: The width of the result's integers.
multiplier: The factor of the result, before the shift.
shift: How many bits a product is shifted right.
x_zero_point: What is taken from each element of the input.
x2_zero_point: What is taken from each element of the second input.
w_zero_point: What is taken from each weight.
y_zero_point: What is added to each scaled result.
zero: What is taken from each tap.
fraction: The numerator and the denominator of the scale.
scaled: Which operands of a sum or a difference are scaled first.
operand_scales: The multipliers and the shift with which those are scaled.
upscale: How the input is doubled in size before the windows see it.
extent: The height and the width of the input after any upscaling.
table: The table for the activation "table".
x_width: The elements in a word of the input's stream.
y_width: The elements in a word of the result's stream.
opset: The opset whose meaning of `axis` holds.

# Recurrent layers and attention.
hidden_size: The number of units.
layout: Whether the batch is the first axis, in place of the steps.
time_major: Whether the steps are the first axis, in place of the batch.
batch_first: Whether the batch is the first axis, in place of the steps.
backwards: Whether the steps are taken from the last to the first.
reverse_input: Whether the steps are taken from the last to the first.
activations: The names of the activations, for each direction.
clip: The largest magnitude of an activation's argument.
cell_clip: The largest magnitude of the cell's state, or 0 for no limit.
projection_clip: The largest magnitude of the projection, or 0 for no limit.
input_forget: Whether the input gate and the forget gate are coupled.
cifg: Whether the input gate and the forget gate are coupled.
linear_before_reset: Whether the reset gate applies after the recurrent weights.
merge_outputs: Whether one output has the results of both directions.
rank: How many filters a unit adds up.
num_heads: The number of heads.
q_num_heads: The number of heads of the queries.
kv_num_heads: The number of heads of the keys and the values.
v_num_heads: The number of heads of the values.
widths: The sizes of the queries, the keys and the values.
qkv_hidden_sizes: The sizes of the queries, the keys and the values.
scale: {ml.Scaler: The factor of each feature., .*: The factor of the products of queries and keys.}
is_causal: Whether a query sees no later key.
unidirectional: Whether a query sees no later key.
mask_filter_value: What is added to a product that is masked.
hidden: What is added to a product that is masked.
softcap: If it is not 0, the limit to which a tanh keeps the products.
right_window_size: How far after its own position a query sees. -1 means no limit.
softmax_precision: The dtype in which the softmax is worked out.
update_rule: How each step changes the state.

# Signals.
inverse: Whether it is the inverse transform.
onesided: Whether it leaves out the frequencies that mirror others.
dft_length: The length of the transform.
fft_length: The length of the transform.
frame_step: The distance between the starts of neighbouring frames.
frame_length: The samples in a frame.
frame_size: The samples in a frame.
periodic: Whether the window is one period, in place of symmetric.
num_mel_bins: The number of bands.
sample_rate: The samples in a second.
lower_edge_hertz: Where the lowest band starts.
upper_edge_hertz: Where the highest band ends.
start_index: The first frequency.
end_index: The frequency before which to stop.
num_channels: The number of channels.
smoothing: The weight of a new value in the noise of an even channel.
one_minus_smoothing: The weight of the old noise of an even channel.
alternate_smoothing: The weight of a new value in the noise of an odd channel.
alternate_one_minus_smoothing: The weight of the old noise of an odd channel.
min_signal_remaining: The share of the signal that is always kept.
smoothing_bits: The fraction bits of the noise.
spectral_subtraction_bits: The fraction bits of the factors.
snr_shift: How many bits the product of an energy and its gain is shifted right.
output_scale: The factor of the logarithm.
input_correction_bits: How many bits the input is shifted left.
stacker_right_context: How many rows follow the first one before a result is valid.
stacker_step: How many rows there are from one valid result to the next.

# Detection.
max_output_boxes_per_class: The most boxes that a class gets.
most_boxes: The most boxes that are picked.
boxes_per_class: With `by_class`, the most boxes that a class gets.
classes_per_box: Without `by_class`, how many classes are given for a box.
class_count: The number of classes.
least_score: The score below which a box is dropped.
most_overlap: The intersection over union above which a box is dropped.
by_class: Whether each class is searched alone.

# Classical models.
post_transform: What is applied to each row of scores.
coefficients: The weights of the sums.
intercepts: What is added to each sum.
targets: The number of results for each sample.
n_targets: The number of results for each sample.
classes: The number of classes.
labels: The label of each class.
classlabels_ints: The label of each class.
classlabels_int64s: The label of each class.
classlabels_strings: The label of each class, as text.
threshold: {ml.Binarizer: The value above which an element gives 1.}
offset: What is taken from each feature.
norm: What each row is divided by.
imputed_value_floats: What takes the place of a missing float, for each feature or for all.
imputed_value_int64s: What takes the place of a missing integer, for each feature or for all.
replaced_value_float: The float that marks a missing feature.
replaced_value_int64: The integer that marks a missing feature.
inputdimensions: The length of each input's rows in the result.
keys_tensor: The keys.
values_tensor: The value of each key.
default_tensor: The value for a number that is no key.
cats_int64s: The categories.
zeros: Whether a number in no category gives zeros, in place of an error.
support_vectors: The support vectors, one after another.
n_supports: The number of support vectors.
vectors_per_class: The number of support vectors of each class.
rho: What is added to each decision.
kernel_type: The kernel function.
kind: The kernel function.
kernel_params: The kernel function's gamma, coef0 and degree.
one_class: Whether the result is only the decision's sign.
prob_a: For each pair of classes, the slope in Platt's scaling.
prob_b: For each pair of classes, the offset in Platt's scaling.
roots: Where each tree starts.
tree_roots: Where each tree starts.
features: The feature that each split reads.
thresholds: What each split compares its feature with.
tests: The comparison of each split.
children: Where each split leads.
leaves: The weights of each leaf.
leaf_count: The number of leaves.
weight_targets: The target of each weight.
weights: The weights of the leaves.
aggregate: How the trees' results are combined.
aggregate_function: How the trees' results are combined.
combine: How the trees' results are combined.
base_values: What is added to each result.
nodes_treeids: The tree of each node.
nodes_nodeids: The number of each node in its tree.
nodes_featureids: The feature that each node reads.
nodes_modes: The comparison of each node.
nodes_values: What each node compares its feature with.
nodes_splits: What each node compares its feature with.
nodes_truenodeids: Where each node leads if its comparison holds.
nodes_falsenodeids: Where each node leads if its comparison fails.
nodes_trueleafs: For each node, whether it leads to a leaf if its comparison holds.
nodes_falseleafs: For each node, whether it leads to a leaf if its comparison fails.
nodes_missing_value_tracks_true: For each node, whether a NaN passes its comparison.
target_treeids: The tree of each weight.
target_nodeids: The leaf of each weight.
target_ids: The target of each weight.
target_weights: The weights of the leaves.
class_treeids: The tree of each weight.
class_nodeids: The leaf of each weight.
class_ids: The class of each weight.
class_weights: The weights of the leaves.
leaf_targetids: The target of each leaf.
leaf_weights: The weight of each leaf.
