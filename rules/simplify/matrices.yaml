format: 1
rule: matmul-and-add-as-gemm
doc: A product of two matrices plus an addend is what Gemm computes.
phase: simplify
match: |
  product = MatMul(a, b)
  y = Add(product, c)
where:
  - require: a.rank == 2 and b.rank == 2 and y.dtype.is_float
    because: Both factors must be matrices of floats.
  - require: y.shape == product.shape
    because: The addend must not make the product larger.
rewrite: Gemm(a, b, c)
tolerance: 1e-6
tests:
  - given: {a: "float32[N,3]", b: "const float32[3,4]", c: "const float32[4]"}
    graph: Add(c, MatMul(a, b))
    becomes: Gemm(a, b, c)
  - given: {a: "float32[2,2,3]", b: "float32[3,4]", c: "float32[4]"}
    graph: Add(MatMul(a, b), c)
    refused: must be matrices
  - given: {a: "float32[1,3]", b: "float32[3,4]", c: "float32[2,4]"}
    graph: Add(MatMul(a, b), c)
    refused: must not make the product larger
