"""The two things that an Ethos-U target writes: C for Arm's driver, and a .tflite file."""

import json
import re

import numpy as np
import onnx
import pytest
from tflite_micro import runtime

from support.corpus import CORPUS
from support.ethos_u.models import MODELS, Net, sandwich, skip_connections, write_model
from support.ethos_u.vela_peer import compile_with_vela, disassemble
from support.oracles import ARENA_BYTES, assert_same_outputs, run_oracle, run_tflite_micro
from support.program import DIGITS, ROOT, call, compile_model, folder_contents, regraft, run_model
from support.tflite.draws import Draw
from support.tflite.file import File, listed
from support.tflite.shapes import MOVEMENTS
from support.tflite.typed_layers import STATEFUL_LAYERS, TYPED_LAYERS
from tflite_builder import Model, serialize

TARGET = "ethos-u55-128"
STAND_IN = ROOT / "backends/ethos_u/stand_in"
STRICT = ["-std=c99", "-Wall", "-Wextra", "-Werror", "-O2", f"-I{STAND_IN}"]
CORTEX_M55 = ["-mcpu=cortex-m55", "-mfloat-abi=hard"]
COMPILERS = {
    "gcc": ["arm-none-eabi-gcc", *CORTEX_M55],
    "clang": ["clang-19", "--target=arm-none-eabi", *CORTEX_M55, "-isystem/usr/include/newlib"],
}
# TensorFlow Lite Micro on a PC has no NPU, so it can run only a file that needs none.
NO_NPU = """
format: 1
target: no-npu
doc: An Ethos-U that takes no node.
extends: ethos-u55-128
constraints:
  - {require: false, because: It is switched off.}
"""
EDITED = """
format: 1
target: edited
doc: A processor with another compiler.
extends: c
settings:
  compiler: [{compiler}]
---
format: 1
target: npu
doc: An Ethos-U beside that processor.
extends: ethos-u55-128
fallback: edited
"""


def report_in(folder):
    return json.loads((folder / "report.json").read_text())


@pytest.mark.slow
@pytest.mark.parametrize("make", MODELS)
def test_both_outputs_compute_the_model(tmp_path, make):
    model, inputs, expected = write_model(tmp_path, make)
    assert_same_outputs(run_model(model, inputs, TARGET), expected)
    compile_model(model, TARGET, tmp_path / "out")
    compiled = tmp_path / "out/net.tflite"
    assert_same_outputs(run_model(compiled, inputs, "reference"), expected)
    assert File(compiled).operator_names() == MODELS[make]
    assert File(compiled).ports() == File(model).ports()
    notes = " ".join(report_in(tmp_path / "out")["notes"])
    assert all(name in notes for name in set(MODELS[make]) - {"ethos-u"})


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["Sram_Only", "Dedicated_Sram"])
def test_the_other_memory_modes(tmp_path, mode):
    model, inputs, expected = write_model(tmp_path, skip_connections)
    target, options = "ethos-u65-256", ["--memory-mode", mode]
    assert_same_outputs(run_model(model, inputs, target, *options), expected)
    sources = compile_model(model, target, tmp_path / "out", *options)
    assert_same_outputs(run_model(tmp_path / "out/net.tflite", inputs, "reference"), expected)
    assert ("fast_ram_bytes" in report_in(tmp_path / "out")) == (mode == "Dedicated_Sram")
    call(*COMPILERS["gcc"], *STRICT, "-c", sources[-1], cwd=tmp_path)


def test_the_report_counts_what_the_files_hold(tmp_path):
    compile_model(DIGITS / "digits.tflite", TARGET, tmp_path)
    report = report_in(tmp_path)
    listing = disassemble(tmp_path / "net.tflite")
    assert report["ram_bytes"] == listing["sram_bytes"]
    assert report["constant_bytes"] == listing["constant_bytes"]
    assert report["command_bytes"] == listing["command_bytes"]
    assert report["estimated_npu_cycles"] == listing["estimate"]["cycles"]
    assert f"NET_ARENA_BYTES {report['ram_bytes']}\n" in (tmp_path / "net.h").read_text()
    assert report["ram_bytes"] % 32 == 0


def test_the_files_depend_only_on_the_model(tmp_path):
    model, _, _ = write_model(tmp_path, skip_connections)
    for folder in ("first", "second"):
        compile_model(model, TARGET, tmp_path / folder)
    assert folder_contents(tmp_path / "first") == folder_contents(tmp_path / "second")


@pytest.mark.parametrize("compiler", COMPILERS)
def test_the_c_builds_for_a_cortex_m55(tmp_path, compiler):
    model, _, _ = write_model(tmp_path, sandwich)
    sources = compile_model(model, TARGET, tmp_path / "out", name="kws")
    section = '-DKWS_NPU_SECTION=".npu_flash"'
    call(*COMPILERS[compiler], *STRICT, section, "-c", *sources, cwd=tmp_path)
    call("arm-none-eabi-ld", "-r", "kws.o", "kws_npu.o", "-o", "both.o", cwd=tmp_path)
    symbols = call("arm-none-eabi-nm", "both.o", cwd=tmp_path).stdout
    assert set(re.findall(r" U ((?:ethosu|kws|regraft)\w*)", symbols)) == {
        "ethosu_reserve_driver",
        "ethosu_invoke_v3",
        "ethosu_release_driver",
    }
    assert not re.search(" [bBdDC] ", symbols), "it has mutable globals"
    sections = call("arm-none-eabi-objdump", "-h", "both.o", cwd=tmp_path).stdout
    assert re.search(r"\.npu_flash .* 2\*\*5\n", sections)


def run_with_edited_c(folder, edit):
    """Whether the result is right, from a C compiler that first edits the driver's calls by sed."""
    wrapper = folder / "cc"
    wrapper.write_text(
        f'#!/bin/sh\nfor word; do case $word in *_npu.c) sed -i "{edit}" "$word";; esac; done\n'
        'exec cc "$@"\n'
    )
    wrapper.chmod(0o755)
    (folder / "targets.yaml").write_text(EDITED.format(compiler=wrapper))
    model, inputs, expected = write_model(folder, sandwich)
    outputs = run_model(model, inputs, "npu", "--rules", folder / "targets.yaml")
    return np.array_equal(outputs, expected)


@pytest.mark.slow
def test_the_stand_in_notices_missing_cache_maintenance(tmp_path):
    assert run_with_edited_c(tmp_path, "")
    assert not run_with_edited_c(tmp_path, "/regraft_invalidate_dcache(arena/d")
    with pytest.raises(AssertionError, match="the arena was not cleaned"):
        run_with_edited_c(tmp_path, "/regraft_clean_dcache(arena/d")


def test_a_failed_simulation_says_why(tmp_path):
    with pytest.raises(AssertionError, match=r"regraft: .*payload"):
        run_with_edited_c(tmp_path, "s/(int)command_bytes/(int)command_bytes - 4/")


@pytest.mark.parametrize(("base", "alignment"), [("c", 2), ("c", 24), ("c", 128), (TARGET, 8)])
def test_an_alignment_that_the_code_cannot_rely_on_is_refused(tmp_path, base, alignment):
    target = {"format": 1, "target": "odd", "extends": base, "settings": {"alignment": alignment}}
    (tmp_path / "target.yaml").write_text(json.dumps(target))
    options = ["--target", "odd", "--rules", tmp_path / "target.yaml", "-o", tmp_path / "out"]
    said = regraft("compile", DIGITS / "digits.tflite", *options, status=1).stderr
    assert "`alignment` must be a power of two" in said


def custom_operator_facts(file):
    op = file.operators[0]
    code = file.model.OperatorCodes(op.OpcodeIndex())
    tensors = [file.graph.Tensors(index) for index in listed(op, "Inputs")[:4]]
    starts = [file.bytes.index(file.data(tensor)) for tensor in tensors[:2]]
    return {
        "code": (
            code.DeprecatedBuiltinCode(),
            code.BuiltinCode(),
            code.CustomCode(),
            code.Version(),
        ),
        "options": (listed(op, "CustomOptions"), op.CustomOptionsFormat()),
        "blocks": [(t.Type(), t.ShapeLength(), bool(file.data(t))) for t in tensors],
        "offsets": [file.plan()[3 + index] for index in listed(op, "Inputs")[:4]],
        "misalignment": [start % 16 for start in starts],
        "header": file.data(tensors[0])[:28],
        "ports": (file.ports(op)[0][4:], file.ports(op)[1], file.ports()),
        "plan": (
            file.plan()[:2],
            file.plan()[2] == file.graph.TensorsLength() == len(file.plan()) - 3,
        ),
    }


def test_the_file_has_the_form_of_velas(tmp_path):
    model = DIGITS / "digits.tflite"
    compile_model(model, TARGET, tmp_path)
    ours, velas = File(tmp_path / "net.tflite"), File(compile_with_vela(model, tmp_path, TARGET))
    assert ours.operator_names() == velas.operator_names() == ["ethos-u"]
    assert custom_operator_facts(ours) == custom_operator_facts(velas)


@pytest.mark.corpus
def test_signatures_and_metadata_are_kept(tmp_path):
    model = CORPUS / "wakeword_int8/model.tflite"
    compile_model(model, TARGET, tmp_path)
    source, compiled = File(model), File(tmp_path / "net.tflite")
    assert source.signatures() and source.metadata
    assert compiled.signatures() == source.signatures()
    assert source.metadata.items() < compiled.metadata.items()


def compile_without_npu(folder, model):
    (folder / "model.tflite").write_bytes(serialize(model))
    (folder / "no_npu.yaml").write_text(NO_NPU)
    compile_model(
        folder / "model.tflite", "no-npu", folder / "out", "--rules", folder / "no_npu.yaml"
    )
    return File(folder / "out/net.tflite")


@pytest.mark.parametrize("layers", [MOVEMENTS, TYPED_LAYERS, STATEFUL_LAYERS])
def test_tflite_micro_runs_the_kept_operators(tmp_path, layers):
    draw = Draw("kept", "int8", 0)
    operators = [make(draw) for make, dtypes in layers.values() if "int8" in dtypes.split()]
    outputs = [output for op in operators for output in op.outputs]
    model = Model(operators, list(draw.inputs), outputs)
    files = [compile_without_npu(tmp_path, model).bytes, serialize(model)]
    interpreters = [runtime.Interpreter.from_bytes(file, arena_size=ARENA_BYTES) for file in files]
    # The second run starts from the first one's state.
    for _ in range(2):
        for interpreter in interpreters:
            for k, values in enumerate(draw.inputs.values()):
                interpreter.set_input(values, k)
            interpreter.invoke()
        assert_same_outputs(*([i.get_output(k) for k in range(len(outputs))] for i in interpreters))


@pytest.mark.parametrize("make", MODELS)
def test_tflite_micro_can_follow_the_plan(tmp_path, make):
    _, inputs, expected = write_model(tmp_path, make)
    file = compile_without_npu(tmp_path, make(Net()))
    assert max(file.plan()[3:]) > 0
    assert_same_outputs(run_tflite_micro(file.bytes, inputs, len(expected)), expected)


def write_quantized_onnx(path, dtype):
    """A quantised convolution, whose input is int8 already or float."""
    weights = np.random.default_rng(0).integers(-127, 128, (4, 3, 3, 3)).flatten()
    is_float = dtype == "float"
    text = f"""
        <ir_version: 8, opset_import: ["" : 17]>
        test ({dtype}[1, 3, 6, 5] x) => (int8[1, 4, 4, 3] y)
        <float s = {{0.0078125}}, float t = {{0.0625}}, int8 z = {{0}},
         int8[4, 3, 3, 3] w = {{{", ".join(map(str, weights))}}}>
        {{
            {"q = QuantizeLinear(x, s, z)" if is_float else ""}
            y = QLinearConv({"q" if is_float else "x"}, s, z, w, s, z, t, z)
        }}"""
    onnx.save(onnx.parser.parse_model(text), path)
    return path


def test_an_onnx_model_on_the_npu_gets_a_tflite_file(tmp_path):
    model = write_quantized_onnx(tmp_path / "model.onnx", "int8")
    compile_model(model, TARGET, tmp_path / "out")
    compiled = tmp_path / "out/net.tflite"
    assert [side[0][0] for side in File(compiled).ports()] == [b"x", b"y"]
    inputs = [np.random.default_rng(1).integers(-128, 128, (1, 3, 6, 5), np.int8)]
    assert_same_outputs(run_model(compiled, inputs, "reference"), run_oracle(model, inputs))


def test_a_note_says_why_there_is_no_tflite_file(tmp_path):
    model = write_quantized_onnx(tmp_path / "model.onnx", "float")
    compile_model(DIGITS / "digits.tflite", TARGET, tmp_path / "out")
    said = regraft("compile", model, "--target", TARGET, "-o", tmp_path / "out").stdout
    assert re.search(r"no net\.tflite.*Quantize.*left to the processor", " ".join(said.split()))
    assert not (tmp_path / "out/net.tflite").exists()
    assert (tmp_path / "out/net_npu.c").exists()


def test_a_disabled_rule_is_the_reason_for_a_fallback(tmp_path):
    compile_model(DIGITS / "digits.tflite", TARGET, tmp_path, "--disable", "npu-softmax")
    assert report_in(tmp_path)["nodes"][-1]["reason"] == "The rule npu-softmax is disabled."
