format: 1
rule: cast-like-as-cast
doc: The other tensor's dtype is known, so the tensor is not needed.
phase: simplify
match: CastLike(x, model)
rewrite: Cast(x, to=model.dtype)
tests:
  - given: {x: "int8[2]", model: "float32[3]"}
    graph: CastLike(x, model)
    becomes: Cast(x, to=float32)
---
rule: drop-idle-cast
doc: A tensor that already has the dtype needs no conversion.
phase: simplify
priority: 1
match: (Cast | BitCast)(x, to=to)
where:
  - require: to == x.dtype
    because: The dtype must stay as it is.
rewrite: x
tests:
  - given: {x: "int32[2]"}
    graph: Cast(x, to=int32)
    becomes: x
  - given: {x: "int32[2]"}
    graph: Cast(x, to=uint32)
    refused: must stay as it is
---
rule: merge-casts
doc: A conversion that keeps every value makes no difference to the next one.
phase: simplify
match: Cast(shared Cast(x, to=between), to=to)
where:
  - require: not x.is_quantized and holds_every_value(between, x.dtype)
    because: The first conversion must keep every value.
rewrite: Cast(x, to=to)
tests:
  - given: {x: "uint8[4]"}
    graph: Cast(Cast(x, to=int32), to=float32)
    becomes: Cast(x, to=float32)
  - given: {x: "int32[4]"}
    graph: Cast(Cast(x, to=float32), to=int32)
    refused: must keep every value
  - given: {x: "int8[4]"}
    graph: Cast(Cast(x, to=uint32), to=int64)
    refused: must keep every value
---
functions: |
  # Whether `wide` has every value of `narrow`. A float's fraction has half its bits or more.
  fn holds_every_value(wide: dtype, narrow: dtype) {
    narrow.is_float ? wide.is_float and wide.bits >= narrow.bits
      : wide.is_float ? wide.bits >= 2 * narrow.bits
      : wide.bits > narrow.bits and (wide.is_signed or not narrow.is_signed)
  }
