format: 1
functions: |
  # Rounds up; `a` must not be negative.
  fn ceil_div(a: int, b: int) { (a + b - 1) / b }

  fn round_up(a: int, multiple: int) { ceil_div(a, multiple) * multiple }

  # An axis counted from the front. A negative one counts from the back.
  fn axis_of(axis: int, rank: int) {
    require axis >= -rank and axis < rank, "The axis is {axis}, but there are {rank} dimensions."
    axis < 0 ? axis + rank : axis
  }

  fn axes_of(axes: ints, rank: int) {
    let counted = [axis_of(axis, rank) for axis in axes]
    require all([index_of(counted, counted[k]) == k for k < len(counted)]),
      "The axes {axes} name one dimension twice."
    counted
  }

  fn with_rank(shape: ints, rank: int) { [repeat(1, rank - len(shape))..., shape...] }

  # NumPy's broadcasting: shapes align at the back, and a 1 stretches.
  fn broadcast_shape(a: ints, b: ints) {
    let rank = max(len(a), len(b))
    let left = with_rank(a, rank)
    let right = with_rank(b, rank)
    require all([left[d] == right[d] or left[d] == 1 or right[d] == 1 for d < rank]),
      "The shapes {a} and {b} do not broadcast."
    [broadcast_size(left[d], right[d]) for d < rank]
  }

  # A fixed size other than 1 decides the result, whatever an open one turns out to be.
  fn broadcast_size(a: int, b: int) { is_fixed(b) ? (b == 1 ? a : b) : (a == 1 ? b : a) }

  # The element of `x` that broadcasting puts at the index `i` of a result.
  fn broadcast_at(x: tensor, i: ints) {
    let skipped = len(i) - x.rank
    x[[x.shape[d] == 1 ? 0 : i[skipped + d] for d < x.rank]...]
  }

  # The element of a tensor that has just one, whatever its rank.
  fn only_element(x: tensor) { x[repeat(0, x.rank)...] }

  # A shape in three parts: before, within and after `count` axes that start at `axis`.
  fn around_axes(shape: ints, axis: int, count: int) {
    [product(shape[:axis]), product(shape[axis:axis + count]), product(shape[axis + count:])]
  }

  fn inverse_permutation(perm: ints) { [index_of(perm, d) for d < len(perm)] }

  # Where the element at `index` lies in a dense tensor of this shape.
  fn offset_of(index: ints, shape: ints) {
    sum([index[d] * product(shape[d + 1:]) for d < len(shape)])
  }
