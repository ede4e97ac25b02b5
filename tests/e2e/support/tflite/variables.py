"""The operators of resource variables."""

from dataclasses import replace

from tflite_builder import Model, Operator, Options, Tensor, serialize_signatures


def handle(name):
    options = Options("VarHandleOptions", container="", shared_name=name)
    return Operator("VAR_HANDLE", [], [Tensor([], is_handle=True)], options)


def read(variable, y):
    return Operator("READ_VARIABLE", variable.outputs, [y])


def assign(variable, x):
    return Operator("ASSIGN_VARIABLE", [*variable.outputs, x], [])


def write_with_variables(folder, main, **first_values):
    """Saves the model with a CALL_ONCE, which gives those variables those constant tensors."""
    operators = []
    for name, first in first_values.items():
        variable = handle(name)
        operators += [variable, assign(variable, first)]
    call = Operator("CALL_ONCE", [], [], Options("CallOnceOptions", init_subgraph_index=1))
    main = replace(main, operators=[call, *main.operators])
    path = folder / "model.tflite"
    path.write_bytes(
        serialize_signatures({"serving_default": main, "first": Model(operators, [], [])})
    )
    return path
