"""Random operators on integers of every width, as a user's file defines them."""

import numpy as np
import onnx
from onnx import helper

from support.tflite.layers import pick

SHAPE = [3, 6]
DTYPES = ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64"]
CONSTANTS = [1, 2, 3, 7, 10, 64, 96, 255, 1000, 3 << 20, 1518500250, 2**40 + 12345, -1, -6, -128]
# `a` and `b` are any expressions, and `n` is a constant.
FORMS = [
    *["({a} + {b})", "({a} - {b})", "({a} * {b})", "({a} * {b})", "({a} * {n})", "(-{a})"],
    *["({a} / {n})", "({a} % {n})", "({a} / ({b} | 1))", "({a} % max({b}, 1))"],
    *["({a} & {b})", "({a} | {b})", "({a} ^ {b})", "min({a}, {b})", "max({a}, {n})", "abs({a})"],
    *["({a} << {small})", "({a} >> {small})", "({a} << ({b} & 15))", "({a} >> ({b} & 63))"],
    *["({a} < {b} ? {a} : {n})", "({a} == {b} or not ({a} >= {n}) ? {b} : {a})"],
    *["wrap<{dtype}>({a})", "saturate<{dtype}>({a})", "bit_length({a})"],
    "table[{a} & 7]",
    "sum<int32>(k < 3) {{ {a} * (k - 1) / (k + 2) }}",
]
UNSIGNED_FORMS = ["{a} / ({b} | 1)", "{a} % 10", "{a} * {b}", "max({a}, {b})", "{a} >> 7"]

OPERATOR = """\
format: 1
op: Random
doc: Random arithmetic.
inputs: {{p: int, q: int, table: int}}
outputs:
{outputs}
compute: |
  for i < {rows}, j < {columns} {{
{lines}
  }}
"""


def expression(rng, leaves, depth):
    if depth == 0:
        return pick(rng, leaves)
    return pick(rng, FORMS).format(
        a=expression(rng, leaves, depth - 1),
        b=expression(rng, leaves, rng.integers(depth)),
        n=f"({pick(rng, CONSTANTS)})",
        small=rng.integers(1, 24),
        dtype=pick(rng, ["int3", "uint5", "int19", "uint17", *DTYPES]),
    )


def integers(rng, shape, dtype):
    """Of every size, and with the ends of the range among them."""
    limits = np.iinfo(dtype)
    values = rng.integers(limits.min, limits.max, shape, dtype, endpoint=True)
    values >>= (rng.integers(0, limits.bits, shape) * rng.integers(0, 2, shape)).astype(dtype)
    values.flat[rng.choice(values.size, 4, replace=False)] = limits.min, limits.max, 0, 1
    return values


def random_operator(seed, folder):
    """Half of them read `q` backwards, and so become state machines."""
    rng = np.random.default_rng(seed)
    q = pick(rng, ["q[i, j]", f"q[i, {SHAPE[1] - 1} - j]"])
    leaves = ["p[i, j]", q] * 3 + ["i", "j", "table[j]"]
    a, b = (f"wrap<uint64>({expression(rng, leaves, 1)})" for _ in range(2))
    lines = [
        f"var v: int64 = {expression(rng, leaves, 1)} + p[i, j] + {q}",
        f"if p[i, j] < {q} {{ v = {expression(rng, [*leaves, 'v'], 2)} }}"
        + pick(rng, ["", f" else {{ v = {expression(rng, leaves, 1)} }}"]),
        *(
            f"y{k}[i, j] = wrap<int64>({value})"
            for k, value in enumerate(
                ["v", pick(rng, UNSIGNED_FORMS).format(a=a, b=b)]
                + [expression(rng, leaves, depth) for depth in (1, 1, 2, 2, 3)]
            )
        ),
    ]
    names = [line[:2] for line in lines[2:]]
    (folder / "random.yaml").write_text(
        OPERATOR.format(
            outputs="\n".join(f"  {name}: {{dtype: int64, shape: p.shape}}" for name in names),
            rows=SHAPE[0],
            columns=SHAPE[1],
            lines="\n".join(f"    {line}" for line in lines),
        )
    )
    inputs = [integers(rng, SHAPE, pick(rng, DTYPES)) for _ in range(2)]
    graph = helper.make_graph(
        [helper.make_node("Random", ["p", "q", "table"], names, "random")],
        "random",
        [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), SHAPE)
            for name, x in zip("pq", inputs, strict=True)
        ],
        [helper.make_tensor_value_info(name, onnx.TensorProto.INT64, SHAPE) for name in names],
        [onnx.numpy_helper.from_array(integers(rng, [8], pick(rng, DTYPES)), "table")],
    )
    onnx.save(helper.make_model(graph), folder / "model.onnx")
    return folder / "model.onnx", inputs, ["--rules", folder / "random.yaml"]
