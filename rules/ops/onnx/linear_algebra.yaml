format: 1
op: Einsum
doc: Sums products of elements over the axes that an equation, such as "ij,jk->ik", leaves out of its result.
inputs: {xs: variadic number}
attrs:
  equation: string
let:
  sides: split(equation, "->")
  terms: split(sides[0], ",")
  labels: "[einsum_labels(terms[k], xs[k].rank) for k < len(xs)]"
  used: "[label for each in labels, label in each]"
  sizes: "[size for x in xs, size in x.shape]"
  distinct: sort([used[k] for k < len(used) if index_of(used, used[k]) == k])
  spread: "[label for label in distinct if label < 0]"
  # Without "->", the result has the axes of "..." and then the letters that occur once.
  kept: |
    len(sides) == 1 ? [label for label in distinct if label < 0 or label not in used[index_of(used, label) + 1:]]
      : einsum_labels(sides[1], len(einsum_letters(sides[1])) + (matches(sides[1], ".*[.].*") ? len(spread) : 0))
  summed: "[label for label in distinct if label not in kept]"
where:
  - require: len(sides) <= 2 and len(terms) == len(xs)
    because: The equation {equation} must have one term for each of the {len(xs)} inputs.
  - require: all([x.dtype == xs[0].dtype for x in xs])
    because: The inputs must have the same type.
  - require: all([kept[k] in used and index_of(kept, kept[k]) == k for k < len(kept)])
    because: Each letter of the result must occur there once, and in an input too.
  - require: all([sizes[k] == 1 or sizes[k] == einsum_size(used[k], used, sizes) for k < len(used)])
    because: Axes with the same letter in {equation} must have the same size, or 1.
outputs:
  y: {dtype: "xs[0].dtype", shape: "[einsum_size(label, used, sizes) for label in kept]"}
compute: |
  y[i...] = sum<y.dtype>(j... < [einsum_size(label, used, sizes) for label in summed]) {
    product([broadcast_at(xs[k], [[i..., j...][index_of([kept..., summed...], label)] for label in labels[k]])
             for k < len(xs)])
  }
onnx: {since: 12}
tests:
  - given: {xs: ["float32[2,1,2] = [1, 2, 3, 4]", "float32[2,2] = [1, 10, 100, 1000]"]}
    attrs: {equation: "...ij, jk -> k...i"}
    expect: {y: "float32[2,2,1] = [201, 403, 2010, 4030]"}
  - given: {xs: ["int32[2,2] = [1, 2, 3, 4]"]}
    attrs: {equation: ii}
    expect: {y: "int32[] = 5"}
  - given: {xs: ["int32[2,2] = [1, 2, 3, 4]"]}
    attrs: {equation: aB}
    expect: {y: [1, 3, 2, 4]}
---
op: Det
doc: Gives the determinant of each square matrix, by elimination with row pivoting.
inputs: {x: float}
let:
  size: x.shape[-1]
where:
  - require: x.rank >= 2 and x.shape[-2] == size
    because: The last two axes of {x.shape} must form square matrices.
outputs:
  y: {dtype: x.dtype, shape: "x.shape[:-2]"}
compute: |
  y[n...] = {
    var m: working_type(x)[size, size] = 0
    var determinant: working_type(x) = 1
    m[i, j] = x[n..., i, j]
    for k < size while determinant != 0 {
      var pivot: int32 = k
      for k + 1 <= i < size {
        if abs(m[i, k]) > abs(m[pivot, k]) { pivot = i }
      }
      for j < size {
        let held = m[k, j]
        m[k, j] = m[pivot, j]
        m[pivot, j] = held
      }
      determinant *= pivot == k ? m[k, k] : -m[k, k]
      for k + 1 <= i < size, k + 1 <= j < size { m[i, j] -= m[i, k] / m[k, k] * m[k, j] }
    }
    determinant
  }
onnx: {since: 11}
tests:
  - given: {x: "float32[3,2,2] = [0, 1, 2, 3,  1, 2, 2, 4,  0, 1, 0, 2]"}
    expect: {y: [-2, 0, 0]}
---
functions: |
  # Numbers the letters of a term in alphabetical order, capitals first.
  fn einsum_letters(term: string) {
    let alphabet = split("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz", "")
    [index_of(alphabet, letter) for letter in split(term, "") if letter in alphabet]
  }

  # A label for each axis of a term. Those that "..." stands for count up to -1, so that they align at the back.
  fn einsum_labels(term: string, rank: int) {
    require matches(term, "[a-zA-Z ]*([.]{3})?[a-zA-Z ]*"), "The term {term} may have only letters and one ellipsis."
    let parts = split(term, "...")
    let letters = einsum_letters(term)
    let before = len(einsum_letters(parts[0]))
    require len(parts) == 2 ? len(letters) <= rank : len(letters) == rank, "The term {term} does not name {rank} axes."
    [letters[:before]..., range(len(letters) - rank, 0)..., letters[before:]...]
  }

  # The size of a label's axes, of which those of size 1 stretch.
  fn einsum_size(label: int, used: ints, sizes: ints) {
    [[sizes[k] for k < len(used) if used[k] == label and (not is_fixed(sizes[k]) or sizes[k] != 1)]..., 1][0]
  }
