# Where the largest or the least element is.
format: 1
rule: npu-position-by-keys
doc: |
  A key has an element in its high bits and the element's position in its low bits. So the extreme key is that of the
  extreme element, and the position settles a tie. Comparing one half of the keys with the other, again and again, finds it.
phase: legalize
targets: [ethos-u]
priority: -1
match: y = (tfl.ArgMax | tfl.ArgMin | ArgMax | ArgMin)(x, axis=axis, **_)
let:
  parts: around_axes(x.shape, axis, 1)
  count: parts[1]
  is_largest: y.op in ["tfl.ArgMax", "ArgMax"]
  # Whether the key that should win a tie is the one to which its position is added.
  adds: is_largest == (node.select_last_index else false)
  bits: max(bit_length(count - 1), 1)
  place: "parts[2] == 1 ? 3 : 2"
  image: "place == 3 ? image_shape(x.shape[:axis + 1]) : [1, parts...]"
where:
  - require: x.dtype in quantized_dtypes and len(npu_scales(x)) <= 1 and is_fixed(x.size) and x.size > 0
    because: The input must be one of {quantized_dtypes} with at most one scale, have a fixed shape, and not be empty.
  - require: count <= 16384
    because: The axis must have at most 16384 elements.
rewrite: |
  let type = x.dtype.bits + bits < 16 ? int16 : int32
  let stored = Reshape(x, shape=image)
  let elements = x.dtype.bits == 8 and count > 256 ? npu.Pool(stored, dtype=int16) : stored
  let zero = elements.dtype == int8 ? int8.min : 0
  let positions = reshape(tensor<elements.dtype>(range(count) + zero), replace([1, 1, 1, 1], place, count))
  let keys = npu.Elementwise(elements, positions, mode=adds ? "add" : "sub", x2_zero_point=zero,
                             operand_scales=[1 << bits, 0, 1], dtype=type)
  let best = fold(rest = keys, _ < bit_length(count - 1)) {
    let size = replace(rest.shape, place, ceil_div(rest.shape[place], 2))[1:]
    npu.Elementwise(npu.Slice(rest, starts=[0, 0, 0], size=size), npu.Slice(rest, starts=rest.shape[1:] - size, size=size),
                    mode=is_largest ? "max" : "min")
  }
  # The NPU takes many channels at a time, so a column of keys becomes channels.
  let key = place == 3 ? Reshape(best, shape=[1, image[:3]...]) : best
  # Within half a step of its element, a key rounds to that.
  let half = 1 << (bits - 1)
  let element = npu.Elementwise(key, npu_number(adds ? -half : half - 1, type), mode="add", shift=bits, rounding="natural")
  let high = npu.Elementwise(element, npu_number(1 << bits, type), mode="mul")
  let position = npu.Elementwise((adds ? [key, high] : [high, key])..., mode="sub", dtype=y.dtype == int32 ? int32 : int16)
  y.dtype == int32 ? Reshape(position, shape=y.shape) : {
    let size = [product(position.shape[:3]), position.shape[3]]
    let quarters = npu.Conv(Reshape(position, shape=[1, size..., 1]), reshape(tensor<int8>([1, 0, 0, 0]), [4, 1, 1, 1]),
                            npu_uniform_records(4, 1, 0)..., size=size)
    npu.View(quarters, to=int64, shape=y.shape)
  }
tests:
  - given: {x: "int8[2,5] q(0.5, 9) in [-2, 2]"}
    graph: tfl.ArgMax(x, axis=1)
    becomes: Reshape(npu.Elementwise(_, _, mode="sub", dtype=int32))
  - given: {x: "int16[4,3]"}
    graph: ArgMin(x, select_last_index=true)
    becomes: npu.View(npu.Conv(_, _, _, _, _))
  - given: {x: "int32[4]"}
    graph: tfl.ArgMax(x, axis=0)
    refused: must be one of
  - given: {x: "int8[16385]"}
    graph: ArgMin(x)
    refused: at most 16384
