# What can follow a dot, for each type that has members.
tensor:
  "shape: ints": The size of each axis.
  "rank: int": The number of axes.
  "size: int": The number of elements.
  "dtype: dtype": The type of the stored elements.
  "is_const: bool": Whether the elements are known at compile time.
  "is_quantized: bool": Whether it has a quantisation.
  "quant: quant": The quantisation, or `none`.
  "scale: float": The scale, if there is just one.
  "zero_point: int": The zero point, if there is just one.
  "scales: floats": The one scale, or that of each channel.
  "zero_points: ints": The one zero point, or that of each channel.
  "name: string": In a rule, its name in the graph.
  "node: node": In a rule, the node that made it, or `none`.
  "op: string": In a rule, the name of the operator that made it, or `none`.
  "users: list": In a rule, the nodes that read it, in any order.
  "uses: int": In a rule, how often it is used, as a graph's output too.
  "grid_dtype: dtype": In a rule, the integer type of an input's declared grid, or `none`.
  "grid_step: float": In a rule, the step of an input's declared grid, or `none`.
quant:
  "scale: float": The scale, if there is just one.
  "zero_point: int": The zero point, if there is just one.
  "scales: floats": The one scale, or that of each channel.
  "zero_points: ints": The one zero point, or that of each channel.
  "axis: int": The axis of the channels, or `none` if there is one scale.
dtype:
  "bits: int": The width of an element.
  "bytes: int": How many bytes an element takes in memory.
  "is_float: bool": Whether it is a float type.
  "is_int: bool": Whether it is an integer type.
  "is_signed: bool": Whether it has negative values.
  "min: number": The least finite value.
  "max: number": The greatest finite value.
node:
  "name: string": Its name in the graph.
  "op: string": The name of its operator.
  "inputs: tensors": Its operands. An absent one is `none`.
  "outputs: tensors": Its results.
  "tags: strings": Its operator's tags. In a rule, the claims that fail at this node are left out.
  "gives_list: bool": Whether `apply` returns a list of tensors for it.
