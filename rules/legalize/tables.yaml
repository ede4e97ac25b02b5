# An 8-bit tensor has 256 values, so whatever is computed from it alone, element by element, is a table.
format: 1
functions: |
  fn is_byte(x: tensor) { x.dtype in [int8, uint8] }

  shared fn chain_source(chain: list) { variables_of(chain[0])[0] }

  # Whether the node does the same to each element, wherever it is.
  shared fn is_uniform(node: node) {
    let constants = node.op == "Lookup" ? [] : [t for t in node.inputs if t != none and t.is_const]
    let has_channels = any([t != none and t.is_quantized and t.quant.axis != none for t in [node.inputs..., node.outputs...]])
    let has_table = node.op != "Lookup" or node.inputs[1].is_const
    len(variables_of(node)) > 0 and all([t.size == 1 for t in constants]) and has_table and not has_channels
  }

  # The longest chain of such nodes from 8 bits to `y`, or else an empty list. No other node reads its inner results.
  shared fn byte_chain(y: tensor) {
    let chains = private_chains_to(y, ["elementwise", "unary", "Quantize", "Dequantize"], 8)
    let usable = [chain for chain in chains if all([is_uniform(node) for node in chain]) and is_byte(chain_source(chain))]
    len(usable) == 0 ? [] : usable[-1]
  }

  shared fn chain_table(chain: list, y: tensor) {
    let x = chain_source(chain)
    with_quant(reshape(evaluate(y, x, every_value(x)), [256]), y.quant)
  }

  shared fn only_clamps(table: tensor) {
    let entries = values(table)
    is_byte(table) and entries == clamp(range(256) + table.dtype.min, min(entries), max(entries))
  }

  # Whether it takes an instruction or two, which a compiler can also vectorise.
  fn is_light(node: node) {
    let y = node.outputs[0]
    let rounds = not y.dtype.is_float and any([t.dtype.is_float for t in variables_of(node)])
    not y.is_quantized and not rounds and node.op in [
      "Abs", "Add", "And", "BitCast", "BitShift", "BitwiseAnd", "BitwiseNot", "BitwiseOr", "BitwiseXor", "Cast", "Clip",
      "Dequantize", "Div", "Equal", "FlipSign", "Greater", "GreaterOrEqual", "Less", "LessOrEqual", "Max", "Min", "Mul", "Neg",
      "Not", "Or", "Relu", "Sub", "Where", "Xor", "tfl.Dequantize"]
  }

  # Whether its own code has a table, or is as large as one.
  fn is_bulky(node: node) {
    is_byte(node.outputs[0]) and node.op in [
      "Lookup", "tfl.Abs", "tfl.Add", "tfl.Curve", "tfl.Elu", "tfl.HardSwish", "tfl.LeakyRelu", "tfl.Logistic", "tfl.Mul",
      "tfl.Sqrt", "tfl.Sub", "tfl.Tanh"]
  }
---
rule: byte-chain-as-table
doc: One look-up takes the place of all the nodes, and gives the very bytes that they would.
phase: legalize
targets: [c]
priority: -2
match: y = (@elementwise | @unary | Quantize)(_operands..., **_)
let:
  chain: byte_chain(y)
  table: chain_table(chain, y)
where:
  - require: len(chain) > 1 or (len(chain) == 1 and node.op != "Lookup" and is_byte(y))
    because: It must end a chain from one 8-bit tensor, whose constants are single numbers, and not be a table already.
  - require: not all([is_light(step) for step in chain])
    because: Plain arithmetic is as fast as a table.
  - require: y.size >= 64 * y.dtype.bytes or (is_byte(y) and any([is_bulky(step) for step in chain]))
    because: The tensor is too small to be worth a table.
  - require: len(chain) > 1 or not only_clamps(table)
    because: A clamp needs no table.
rewrite: |
  let result = Lookup(chain_source(chain), table, quant=y.quant)
  result.shape == y.shape ? result : Reshape(result, shape=y.shape)
tests:
  # SiLU.
  - given: {x: "int8[3,7] q(0.05, 10)"}
    graph: tfl.Mul(x, tfl.Logistic(x, quant=q(1.0 / 256, -128)), quant=q(0.03, -110))
    becomes: Lookup(x, _)
  # The chain starts where the operands meet.
  - given: {a: "int8[3,7] q(0.05, 10)", b: "int8[3,7] q(0.1, 0)"}
    graph: |
      let sum = tfl.Add(a, b, quant=q(0.1, 3))
      tfl.Mul(sum, tfl.Tanh(sum, quant=q(1.0 / 128, 0)), quant=q(0.07, -110))
    becomes: Lookup(tfl.Add(a, b), _)
  - given: {x: "uint8[300] q(0.05, 100)", gain: "const float32[1]"}
    graph: |
      let real = tfl.Dequantize(x)
      tfl.Quantize(Mul(Add(Erf(real), real), gain), quant=q(0.05, 0))
    becomes: Lookup(x, _)
  - given: {x: "int8[5] q(0.05, 10)", offset: "const int8[1,1] q(0.1, 0)"}
    graph: tfl.Sub(offset, x, quant=q(0.1, 0))
    becomes: Reshape(Lookup(x, _))
  - given: {x: "int8[300] q(0.05, 10)"}
    graph: Sin(tfl.Dequantize(x))
    becomes: Lookup(x, _)
  # What is needed anyway is where the next table starts.
  - given: {x: "int8[64] q(0.05, 10)", z: "int8[64] q(0.1, 0)"}
    graph: |
      let gate = tfl.Logistic(x, quant=q(1.0 / 256, -128))
      tfl.Add(tfl.Mul(gate, z, quant=z.quant), tfl.Tanh(gate, quant=q(1.0 / 128, 0)), quant=z.quant)
    becomes: tfl.Add(tfl.Mul(Lookup(x, _), z), Lookup(Lookup(x, _), _))
  - given: {x: "int8[64] q(0.1, 0)", gains: "const int8[64] q(0.01, 0)"}
    graph: tfl.Mul(x, gains, quant=x.quant)
    refused: single numbers
  - given: {x: "int8[2,64] q([0.1, 0.2], 0, 0)"}
    graph: Sin(x, quant=q(0.01, 0))
    refused: single numbers
  - given: {x: "uint8[300]"}
    graph: Mul(Cast(x, to=float32), 0.5)
    refused: as fast as a table
  - given: {x: "int8[8] q(0.1, 0)"}
    graph: Sin(x, quant=q(0.01, 0))
    refused: too small
  - given: {x: "int8[64] q(0.1, -20)"}
    graph: tfl.Relu6(x, quant=x.quant)
    refused: needs no table
---
rule: rtl-chain-as-table
doc: A table needs no floats, and takes less logic than the multipliers that rescale quantised values.
phase: legalize
targets: [rtl]
priority: -2
match: y = (@elementwise | @unary | Quantize)(_operands..., **_)
let:
  chain: byte_chain(y)
where:
  - require: y.dtype.is_int and (len(chain) > 1 or (len(chain) == 1 and node.op != "Lookup"))
    because: It must end a chain from one 8-bit tensor to integers, whose constants are single numbers, and not be a table already.
  - require: any([t.is_quantized or t.dtype.is_float for step in chain, t in variables_of(step)])
    because: Plain integers need no table.
rewrite: |
  let result = Lookup(chain_source(chain), chain_table(chain, y), quant=y.quant)
  result.shape == y.shape ? result : Reshape(result, shape=y.shape)
tests:
  - given: {x: "int8[3,7] q(0.05, 10)"}
    graph: Sin(x, quant=q(0.01, 0))
    becomes: Lookup(x, _)
  - given: {x: "uint8[5]", gain: "const float32[1,1]"}
    graph: Cast(Mul(Sqrt(Cast(x, to=float32)), Abs(gain)), to=int16)
    becomes: Reshape(Lookup(x, _))
  - given: {x: "int8[4] q(0.05, 10)"}
    graph: tfl.Dequantize(x)
    refused: to integers
  - given: {x: "int8[4]"}
    graph: Abs(x)
    refused: Plain integers
