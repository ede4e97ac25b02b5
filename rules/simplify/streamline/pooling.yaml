format: 1
rule: streamline-max-pool
doc: The largest value belongs to the largest integer, or with a negative scale to the least.
phase: simplify
targets: [device]
match: y = (MaxPool | GlobalMaxPool)(shared integer.Scale(x, const scale, const offset), **_)
let:
  order: with_axis_last(1, x.rank)
  kernel: node.kernel_shape else x.shape[2:]
  dilations: node.dilations else repeat(1, x.rank - 2)
  pads: covering_pads(y)
where:
  - require: x.rank > 2 and varies_only_along(scale, 1, x.rank) and varies_only_along(offset, 1, x.rank)
    because: Each channel must have one scale and one offset.
  - require: windows_meet_input(kernel, dilations, pads)
    because: Each window must hold some of the input, since integers have no -inf.
rewrite: |
  let signs = compacted(tensor<int2>(i... < scale.shape) { scale[i...] < 0 ? -1 : 1 })
  let zero = scalar_of(0, uint1)
  let rising = is_all(signs, 1) ? x : integer.Rescale(x, signs, zero, to=rescaled_dtype(x, signs, zero))
  let largest = integer.MaxPool(Transpose(rising, perm=order), kernel=kernel, strides=node.strides, dilations=dilations, pads=pads)
  integer.Scale(Transpose(largest, perm=inverse_permutation(order)), tensor<float64>(i... < scale.shape) { abs(scale[i...]) }, offset)
tests:
  - given: {x: "int4[1,3,4,5]", s: "const float64[3,1,1] = [0.5, -2, 0]"}
    graph: MaxPool(integer.Scale(x, s, s), kernel_shape=[2, 2], strides=[2, 2], pads=[1, 0, 0, 0], ceil_mode=true)
    becomes: integer.Scale(Transpose(integer.MaxPool(_, pads=[1, 0, 1, 1])), _, _)
  - given: {x: "bipolar[1,2,3]", s: "const float64[] = 2"}
    graph: GlobalMaxPool(integer.Scale(x, s, s))
    becomes: integer.Scale(Transpose(integer.MaxPool(Transpose(x), kernel=[3])), _, _)
  - given: {x: "int4[1,1,2]", s: "const float64[2] = [1, 9]"}
    graph: GlobalMaxPool(integer.Scale(x, s, s))
    refused: one scale and one offset
  - given: {x: "int4[1,1,2]", s: "const float64[] = 1"}
    graph: MaxPool(integer.Scale(x, s, s), kernel_shape=[1], pads=[1, 0])
    refused: must hold some of the input
---
rule: pool-before-activation
doc: A function that never falls keeps the largest value the largest, so the pool can reach the integers.
phase: simplify
targets: [device]
match: |
  activated = @elementwise(x, const limits..., **settings)
  y = (MaxPool | GlobalMaxPool)(activated, **attrs)
where:
  - require: is_increasing(activated.node) and stems_from_integers(x)
    because: The function must never fall, and its input must be worked out from scaled integers.
  - require: y.op == "GlobalMaxPool" or windows_meet_input(node.kernel_shape, node.dilations, covering_pads(y))
    because: No window may hold only padding.
rewrite: apply(activated.node, apply(y.node, x, **attrs), limits..., **settings)
tests:
  - given: {x: "int4[1,2,4]", s: "const float64[] = 0.5"}
    graph: MaxPool(Relu(integer.Scale(x, s, s)), kernel_shape=[2])
    becomes: Relu(_)
  - given: {x: "int4[1,2,4]", s: "const float64[] = 0.5"}
    graph: GlobalMaxPool(Abs(integer.Scale(x, s, s)))
    refused: must never fall
  - given: {x: "int4[1,1,2]", s: "const float64[] = 1"}
    graph: MaxPool(Relu(integer.Scale(x, s, s)), kernel_shape=[1], pads=[1, 0])
    refused: only padding
---
rule: streamline-average-pool
doc: An average is a sum of the integers, with a smaller scale.
phase: simplify
targets: [device]
priority: 3
match: y = (AveragePool | GlobalAveragePool)(shared integer.Scale(x, const scale, const offset), **_)
let:
  order: with_axis_last(1, x.rank)
  kernel: node.kernel_shape else x.shape[2:]
  pads: covering_pads(y)
where:
  - require: x.rank > 2 and (y.op == "GlobalAveragePool" or (max(node.dilations) == 1 and pads == node.pads))
    because: The windows must not be dilated, nor reach past the pads.
  - require: is_even_input(x, scale, offset, true, max(pads) > 0)
    because: Each channel must have one scale, and if it is padded, its zero must be the integer 0.
rewrite: |
  let image = Transpose(x, perm=order)
  let sums = integer.SumPool(image, to=dtype_within(pooled_bounds(image, kernel, pads)), kernel=kernel, strides=node.strides, pads=pads)
  let counts = cells_counted(y, kernel, pads)
  let scales = tensor<float64>(i... < common_shape([scale, counts])) { broadcast_at(scale, i) / broadcast_at(counts, i) }
  integer.Scale(Transpose(sums, perm=inverse_permutation(order)), scales, offset)
tolerance: 1e-6
tests:
  - given: {x: "uint4[1,2,4,4]", s: "const float64[2,1,1]"}
    graph: GlobalAveragePool(integer.Scale(x, s, s))
    becomes: integer.Scale(Transpose(integer.SumPool(_, to=uint8, kernel=[4, 4])), _, _)
  - given: {x: "int4[1,2,3,4]", s: "const float64[] = 0.3", o: "const float64[] = 0"}
    graph: AveragePool(integer.Scale(x, s, o), kernel_shape=[2, 3], pads=[1, 1, 0, 1])
  - given: {x: "int4[1,1,3]", s: "const float64[] = 0.3", o: "const float64[] = 0"}
    graph: AveragePool(integer.Scale(x, s, o), kernel_shape=[2], strides=[2], ceil_mode=true)
    refused: nor reach past the pads
  - given: {x: "int4[1,1,3]", s: "const float64[] = 0.3"}
    graph: AveragePool(integer.Scale(x, s, s), kernel_shape=[2], pads=[1, 0], count_include_pad=true)
    refused: must be the integer 0
---
rule: mean-as-average-pool
doc: The mean over all of an image is a global average pool, which can be streamlined.
phase: simplify
targets: [device]
match: y = ReduceMean(x, axes=axes, keepdims=keeps)
where:
  - require: is_scaled(x) and x.rank > 2 and sort(axes) == range(2, x.rank)
    because: It must average scaled integers over the axes after the channels.
rewrite: "keeps ? GlobalAveragePool(x) : Flatten(GlobalAveragePool(x))"
tolerance: 1e-6
tests:
  - given: {x: "uint4[1,2,3,3]", s: "const float64[] = 0.3"}
    graph: ReduceMean(integer.Scale(x, s, s), axes=[2, 3], keepdims=false)
    becomes: Flatten(GlobalAveragePool(_))
  - given: {x: "uint4[1,2,3,3]", s: "const float64[] = 0.3"}
    graph: ReduceMean(integer.Scale(x, s, s), axes=[1])
    refused: over the axes after the channels
---
functions: |
  # The pads of the pool that makes `y`, with the cells that ceil_mode adds at the end.
  fn covering_pads(y: tensor) {
    let pool = y.node
    let size = pool.inputs[0].shape[2:]
    pool.pads == none ? repeat(0, 2 * len(size)) : {
      let starts = pool.pads[:len(size)]
      let covered = spread_size(y.shape[2:], pool.kernel_shape, pool.strides, pool.dilations)
      [starts..., max(pool.pads[len(size):], covered - size - starts)...]
    }
  }

  # What each sum of the average pool that makes `y` is divided by.
  fn cells_counted(y: tensor, kernel: ints, pads: ints) {
    max(pads) == 0 or y.node.count_include_pad ? scalar_of(product(kernel), int64) : tensor<int64>(p... < y.shape[2:]) {
      let from = p * y.node.strides - pads[:len(kernel)]
      let cells = min(from + kernel, y.node.inputs[0].shape[2:]) - max(from, 0)
      require all(cells > 0), "No window may hold only padding."
      product(cells)
    }
  }
