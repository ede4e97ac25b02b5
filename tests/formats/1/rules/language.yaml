# The expression language: its operators, statements, members and built-in functions.
format: 1
functions: |
  fn near(a: floats, b: numbers) { max(abs(a - b)) < 1e-6 }

  fn check_operators() {
    require [-7 / 2, -7 % 2, -7 >> 1, 3 << 2, ~5, 6 & 3, 6 | 3, 6 ^ 3, 0xff] == [-3, -1, -4, 12, -6, 2, 7, 5, 255], "integers"
    require 1 + 2 * 3 << 1 | 1 == 15 and not 1 > 2 and (false or 2 >= 2) and 1 != 2 and 1 <= 1, "precedence"
    require (none else 3) == 3 and (true ? 'a' : "b") == "a" and 2 in [1, 2] and 3 not in [1, 2], "choices"
    require float32(16777216.0) + 1 == 16777216 and float64(0.1) != float32(0.1) and float16(2049.0) == 2048, "widths"
    require [wrap<int8>(200), saturate<int8>(200), cast<uint8>(200), int(-2.9), int(true), int(nan)]
      == [-56, 127, 200, -2, 1, 0], "conversions"
  }

  fn check_lists(xs: ints) {
    require [xs[-1], xs[1:]..., xs[[2, 0]]..., (xs[3] else 0)] == [7, 6, 7, 7, 5, 0] and 2 * xs - 1 == [9, 11, 13], "indexing"
    require [10 * i + j for i < 2, j in [4, 5] if i + j != 5] == [4, 15], "comprehensions"
    require [len(xs), sum(xs), product(xs), min(xs), max(xs), index_of(xs, 7), index_of(xs, 0)] == [3, 18, 210, 5, 7, 2, -1], "folds"
    require range(5, 8) == xs and range(2) == [0, 1] and repeat(1, 2) == [1, 1] and sort(reverse(xs)) == xs, "making lists"
    require replace(xs, -1, 0) == [5, 6, 0] and all(xs > 4) and not any(xs < 5) and is_fixed(xs), "testing lists"
    require matches("conv_1", "conv_\d") and not matches("conv_1", "conv") and split("a,b", ",") == ["a", "b"], "text"
  }

  fn check_mathematics() {
    require [abs(-2), min(1, 2), max(1, 2), clamp(9, 0, 6), bit_length(8), exponent(8.0)] == [2, 1, 2, 6, 4, 4], "arithmetic"
    require [floor(-2.5), ceil(-2.5), trunc(-2.5), round(-2.5), round_even(-2.5)] == [-3, -2, -2, -3, -2], "rounding"
    require near([sqrt(9), pow(2, 3), exp(1), expm1(1), log(exp(2)), log1p(1), log2(8), erf(1), ldexp(3.0, -1)],
                 [3, 8, 2.7182818, 1.7182818, 2, 0.6931472, 3, 0.8427008, 1.5]), "powers"
    require near([sin(pi / 6), cos(pi / 3), tan(pi / 4), asin(1), acos(0), atan(1), atan2(1, -1)],
                 [0.5, 0.5, 1, pi / 2, pi / 2, pi / 4, 3 * pi / 4]), "angles"
    require near([sinh(log(2)), cosh(log(2)), tanh(log(2)), asinh(0.75), acosh(1.25), atanh(0.6)],
                 [0.75, 1.25, 0.6, repeat(log(2), 3)...]), "hyperbolas"
    require is_nan(nan) and is_inf(-inf), "special floats"
  }

  fn check_types(t: tensor, type: dtype, scales: quant) {
    require [t.rank, t.size, t.shape..., values(t)...] == [2, 2, 2, 1, 7, 8] and t.dtype == int8 and t.is_const, "tensors"
    require inside(t, [1, 0]) and (t[2, 0] else -1) == -1 and t.quant == none and not t.is_quantized, "reads"
    require type == uint4 and [type.bits, type.bytes, type.min, type.max, bipolar.min] == [4, 1, 0, 15, -1], "dtypes"
    require type.is_int and not type.is_signed and not type.is_float, "kinds of dtype"
    let each, whole = [with_quant(t, scales), with_quant(t, q(0.5, -3))]
    require [scales.axis, scales.scales..., scales.zero_points...] == [0, 0.5, 2, 1, 1], "scales"
    require each.scales == scales.scales and each.zero_points == [1, 1] and whole.quant.axis == none, "a tensor's scales"
    require [whole.scale, whole.zero_point, whole.quant.scale, whole.quant.zero_point] == [0.5, -3, 0.5, -3], "one scale"
  }

  fn collatz_steps(start: int) {
    var n: int32 = start
    var steps: int32 = 0
    for _ < 1000 while n != 1 {
      if n % 2 == 0 { n = n / 2 } else { n *= 3; n += 1 }
      steps -= -1
    }
    steps
  }

  fn check_loops() {
    require collatz_steps(27) == 111, "statements"
    require [sum<int8>(i < 100) { 2 }, product<int32>(2 <= i < 5) { i }, min<int32>(v in [4, 3]) { v },
             max<int32>(k... < [2, 3]) { k[0] + k[1] }] == [-56, 24, 3, 3], "reductions"
    require values({ var a: int8[3] = 1; a[1] = 5; a }) == [1, 5, 1], "arrays"
    require values(tensor<int8>(i < 2, j < 2) { [3, 9][i] - j }) == [3, 2, 9, 8], "tables"
  }
---
op: frozen.Language
doc: Passes its input on, if the language means what it did.
inputs: {x: any}
outputs: {y: like x}
compute: |
  check_operators()
  check_lists([5, 6, 7])
  check_mathematics()
  check_types(reshape(tensor<int8>([7, 8]), [2, 1]), int_type(4, false), q([0.5, 2], 1, 0))
  check_loops()
  y[i...] = x[i...]
tests:
  - given: {x: "bool[1] = [true]"}
    expect: {y: [true]}
