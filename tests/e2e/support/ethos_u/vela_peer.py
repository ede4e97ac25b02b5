"""Runs Vela, Arm's compiler for the Ethos-U, and reads what it writes."""

import json
import multiprocessing
import os
import sys
from contextlib import redirect_stdout

import numpy as np
import tflite
from ethosu.vela import vela

from support.oracles import assert_same_outputs, run_tflite_micro
from support.program import MOST_SECONDS, regraft, run_model
from tflite_builder import serialize

CHIPS = [f"ethos-u55-{macs}" for macs in (32, 64, 128, 256)] + ["ethos-u65-256", "ethos-u65-512"]
U85_CHIPS = [f"ethos-u85-{macs}" for macs in (128, 256, 512, 1024, 2048)]
SYSTEMS = {"u55": "U55_High_End_Embedded", "u65": "U65_High_End", "u85": "U85_SYS_DRAM_Mid"}
STRATEGIES = ["Performance", "Size"]
MEMORY_MODES = ["Shared_Sram", "Sram_Only", "Dedicated_Sram"]


def run_vela(arguments, log):
    with log.open("w") as file, redirect_stdout(file):
        os.dup2(file.fileno(), 1)  # Its C++ part prints too.
        sys.exit(vela.main(arguments))


def compile_with_vela(model, folder, chip, strategy="Performance", memory_mode=None, options=()):
    """Returns the compiled file. Without a memory mode, Vela takes the chip's usual one."""
    arguments = [
        model,
        "--output-dir",
        folder,
        "--accelerator-config",
        chip,
        "--optimise",
        strategy,
        *options,
    ]
    if memory_mode:
        system = "Ethos_" + SYSTEMS[chip.split("-")[1]]
        arguments += ["--config", "Arm/vela.ini", "--system-config", system]
        arguments += ["--memory-mode", memory_mode]
    log = folder / "vela.log"
    # A fork saves importing it each time, and keeps a crash out of this process.
    child = multiprocessing.get_context("fork").Process(
        target=run_vela, args=([str(word) for word in arguments], log)
    )
    child.start()
    child.join(MOST_SECONDS)
    child.kill()
    assert child.exitcode == 0, log.read_text()
    return folder / f"{model.stem}_vela.{'npz' if 'raw' in options else 'tflite'}"


def disassemble(path, *options, status=0):
    return json.loads(regraft("disassemble", path, "--json", *options, status=status).stdout)


def operations_of(listing):
    return [operation for stream in listing["streams"] for operation in stream["operations"]]


def findings_of(listing):
    return [finding for stream in listing["streams"] for finding in stream["findings"]]


class EditableModel:
    """A compiled file, with NumPy views through which its bytes can be changed."""

    def __init__(self, path):
        self.contents = bytearray(path.read_bytes())
        self.model = tflite.Model.GetRootAs(self.contents)
        self.graph = self.model.Subgraphs(0)

    def npu_input(self, index):
        """That input of the first operator for the NPU."""
        operators = map(self.graph.Operators, range(self.graph.OperatorsLength()))
        codes = self.model.OperatorCodes
        first = next(op for op in operators if codes(op.OpcodeIndex()).CustomCode() == b"ethos-u")
        return self.graph.Tensors(first.Inputs(index))

    def words(self, buffer):
        return self.model.Buffers(buffer).DataAsNumpy().view("<u4")

    @property
    def payload(self):
        return self.words(self.npu_input(0).Buffer())

    @property
    def offsets(self):
        """Of each tensor in the arena."""
        entries = map(self.model.Metadata, range(self.model.MetadataLength()))
        plan = next(entry for entry in entries if entry.Name() == b"OfflineMemoryAllocation")
        return self.words(plan.Buffer()).view("<i4")[3:]

    def commands(self, code):
        """Where in the payload the commands with that code are."""
        payload, position, found = self.payload, 8, []
        while position < len(payload):
            if payload[position] & 0xFFFF == code:
                found.append(position)
            position += 2 if payload[position] & 0x4000 else 1
        return found

    def save(self, path):
        path.write_bytes(self.contents)
        return path


class VelaCase:
    """A model that Vela has compiled, with inputs and the oracle's outputs for them."""

    def __init__(self, folder, model, inputs, *vela_options):
        self.source, self.inputs = folder / "model.tflite", inputs
        self.source.write_bytes(serialize(model))
        self.expected = run_tflite_micro(self.source.read_bytes(), inputs, len(model.outputs))
        self.compiled = compile_with_vela(self.source, folder, *vela_options)

    def check(self, cpu_operators=0):
        listing = disassemble(self.compiled)
        assert listing["cpu_operators"] == cpu_operators
        assert_same_outputs(run_model(self.compiled, self.inputs, "reference"), self.expected)
        return listing

    def run(self, path, status):
        arguments = ["run", path, "-o", path.parent / "out"]
        for index, array in enumerate(self.inputs):
            np.save(path.parent / f"input_{index}.npy", array)
            arguments += ["--input", path.parent / f"input_{index}.npy"]
        return regraft(*arguments, status=status)


def kinds_found(model, folder):
    listing = disassemble(model.save(folder / "changed.tflite"), status=1)
    return {finding["code"] for finding in findings_of(listing)}
