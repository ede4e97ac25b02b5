# Parts of patterns that any rule can call.
format: 1
pattern: activation
doc: A Relu, or a Clip whose limits are constants or absent. `activation_clamp` gives its range.
takes: [x, low, high]
match: (Relu | Clip)(x, optional const low, optional const high)
---
pattern: constant_pad
doc: A Pad with a constant `value`, which is `none` for zero. `border` is its `pads`.
takes: [x, value, border]
match: Pad(x, optional const value, pads=border, mode="constant")
