"""Vela's .ini files, which describe a board's memories."""

import json
from importlib.resources import files

import pytest

from support.ethos_u.models import compile_and_compare, sandwich
from support.ethos_u.vela_peer import disassemble
from support.program import DIGITS, compile_model, folder_contents, regraft, write_files

ARM = files("ethosu") / "config_files/Arm/vela.ini"
MODEL = DIGITS / "digits.tflite"
U55, U65, U85 = "ethos-u55-128", "ethos-u65-256", "ethos-u85-256"
BOARD = """\
[System_Config.Base]
core_clock=400e6
axi0_port=Sram
axi1_port=Dram
Sram_burst_length=32
Sram_read_latency=32
Dram_clock_scale=0.25
Dram_burst_length=128
Dram_read_latency=200

[System_Config.Mine]
inherit=System_Config.Base
Dram_clock_scale=0.125

[Memory_Mode.Cached]
const_mem_area=Axi1
arena_mem_area=Axi1
cache_mem_area=Axi0
arena_cache_size=2048

[Memory_Mode.Shared]
inherit=Memory_Mode.Cached
arena_mem_area=Axi0
arena_cache_size=1000000
"""
# BOARD's Mine, by what Vela's manual says of the keys, for a port of 16 bytes.
AS_TARGET = """
format: 1
target: mine
extends: ethos-u65-256
settings:
  memories:
    sram: {bytes_per_cycle: 16, transfer_bytes: 16, latency_cycles: 32}
    external: {bytes_per_cycle: 2, transfer_bytes: 64, latency_cycles: 200}
"""


def options_for(folder, text=BOARD, system="Mine", mode="Cached"):
    (folder / "board.ini").write_bytes(text.encode())
    return ["--config", folder / "board.ini", "--system-config", system, "--memory-mode", mode]


def compiled(folder, target, *options):
    """Returns the .tflite file and the report."""
    compile_model(MODEL, target, folder, *options)
    contents = folder_contents(folder)
    return contents["net.tflite"], json.loads(contents["report.json"])


def test_a_file_means_what_a_target_with_its_figures_means(tmp_path):
    write_files(tmp_path, {"mine.yaml": AS_TARGET})
    by_hand = ["--memory-mode", "Dedicated_Sram", "--fast-ram-limit", 2048]
    expected, plain = compiled(tmp_path / "a", "mine", "--rules", tmp_path / "mine.yaml", *by_hand)
    options = options_for(tmp_path)
    file, report = compiled(tmp_path / "b", U65, *options)
    cycles = plain["estimated_npu_cycles"]
    assert (file, report["estimated_npu_cycles"]) == (expected, cycles)
    assert report["estimated_npu_microseconds"] == pytest.approx(cycles / 400, abs=0.5)
    assert disassemble(tmp_path / "b/net.tflite", *options)["estimate"]["cycles"] == cycles
    assert disassemble(tmp_path / "b/net.tflite")["estimate"]["cycles"] != cycles


@pytest.mark.parametrize(
    ("target", "system", "mode"),
    [
        (U55, "Ethos_U55_High_End_Embedded", "Shared_Sram"),
        (U55, "Ethos_U55_High_End_Embedded", "Sram_Only"),
        (U65, "Ethos_U65_Client_Server", "Dedicated_Sram_256KB"),
    ],
)
def test_arms_default_systems_and_its_modes_are_built_in(tmp_path, target, system, mode):
    expected, plain = compiled(tmp_path / "a", target, "--memory-mode", mode)
    options = ["--config", ARM, "--system-config", system, "--memory-mode", mode]
    file, report = compiled(tmp_path / "b", target, *options)
    assert (file, report["estimated_npu_cycles"]) == (expected, plain["estimated_npu_cycles"])


@pytest.mark.parametrize("system", ["Flash_Low", "DRAM_Low", "DRAM_High"])
def test_arms_systems_for_a_u85_change_no_result(tmp_path, system):
    mode = "Dedicated_Sram_512KB" if "DRAM" in system else "Shared_Sram"
    options = ["--config", ARM, "--system-config", f"Ethos_U85_SYS_{system}", "--memory-mode", mode]
    report = compile_and_compare(tmp_path, sandwich, *options, target=U85)
    assert report["estimated_npu_microseconds"] > 0


def test_a_u85_waits_for_a_memory_that_takes_few_reads(tmp_path):
    def cycles(reads):
        options = options_for(
            tmp_path, BOARD.replace("Dram_read", f"Dram_max_reads={reads}\nDram_read")
        )
        return disassemble(tmp_path / "net.tflite", *options)["estimate"]["cycles"]

    compile_model(MODEL, U85, tmp_path)
    assert cycles(1) > cycles(64) == cycles(999)


def deep_and_small(net):
    return net.model(net.conv(net.conv(net.conv(net.input(1, 12, 12, 32), 64), 64), 32))


def test_each_flash_gets_the_schedule_that_is_better_for_it(tmp_path):
    system = "[System_Config.{}]\naxi1_port=OffChipFlash\nOffChipFlash_clock_scale={}\n"
    text = system.format("slow", 1 / 64) + system.format("fast", 1)
    boards = {name: options_for(tmp_path, text, name, "Shared_Sram") for name in ("slow", "fast")}
    reports = {}
    for name, options in boards.items():
        (tmp_path / name).mkdir()
        reports[name] = compile_and_compare(tmp_path / name, deep_and_small, *options)

    def cycles(schedule, board):
        return disassemble(tmp_path / schedule / "net.tflite", *boards[board])["estimate"]["cycles"]

    # Slow flash is worth SRAM for copies of the weights. With fast flash they would gain nothing.
    assert cycles("slow", "slow") < 0.9 * cycles("fast", "slow")
    assert cycles("fast", "fast") <= cycles("slow", "fast")
    assert reports["fast"]["ram_bytes"] < reports["slow"]["ram_bytes"]


def test_the_size_of_a_shared_arena_is_an_aim(tmp_path):
    def within(size):
        options = options_for(tmp_path, BOARD.replace("1000000", str(size)), mode="Shared")
        return compile_and_compare(tmp_path, deep_and_small, *options)

    aim = within(1000000)["ram_bytes"] - 1000
    assert within(aim)["ram_bytes"] <= aim
    report = within(10)
    assert 10 < report["ram_bytes"] <= aim
    assert "arena_cache_size of 10 bytes" in " ".join(report["notes"])


def test_the_size_of_a_dedicated_sram_is_a_limit(tmp_path):
    def fast_bytes(*options):
        report = compile_and_compare(tmp_path, deep_and_small, *options, target=U65)
        return report.get("fast_ram_bytes", 0)

    assert fast_bytes("--memory-mode", "Dedicated_Sram_12KB") <= 12 * 1024
    assert fast_bytes(*options_for(tmp_path, BOARD.replace("2048", "0"))) == 0
    assert fast_bytes(*options_for(tmp_path), "--fast-ram-limit", "1M") > 12 * 1024


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + BOARD.replace("\n", "\r\n"),
        BOARD.upper().rstrip().replace("\n", "\r"),
        BOARD.replace("=", "\t= ").replace("\n", " \n    "),
        f"; {'é' * 999}\n" + BOARD.replace("\n", " ; was: x=1\n# more\n"),
        "\n\n".join(reversed(BOARD.split("\n\n"))) + "\n[Notes]\nby=me\n",
    ],
    ids=["windows", "capitals", "spaces", "comments", "order"],
)
def test_a_file_as_people_save_it_means_the_same(tmp_path, text):
    expected, plain = compiled(tmp_path / "a", U65, *options_for(tmp_path))
    file, report = compiled(tmp_path / "b", U65, *options_for(tmp_path, text))
    assert (file, report["notes"]) == (expected, plain["notes"])


def test_a_later_file_adds_to_an_earlier_one(tmp_path):
    text = "[System_Config.Mine]\ninherit=System_Config.Ethos_U55_Deep_Embedded\n"
    text += "[System_Config.Ethos_U55_Deep_Embedded]\ncore_clock=50e6\n"
    options = ["--config", ARM, *options_for(tmp_path, text, mode="Shared_Sram")]
    assert "at 50 MHz" in " ".join(compiled(tmp_path / "out", U55, *options)[1]["notes"])


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        (
            "=Dram",
            "=Ddr",
            "[System_Config.Base]: axi1_port cannot be 'Ddr'. Use one of: Sram, Dram,",
        ),
        (
            "=0.125",
            "=0,125",
            "[System_Config.Mine]: Dram_clock_scale cannot be '0,125'. Give a num",
        ),
        ("=2048", "=2K", "[Memory_Mode.Cached]: arena_cache_size cannot be '2K'. Give a whole num"),
        (
            "m_read_latency=2",
            "m_read_latancy=2",
            "'Dram_read_latancy'. Did you mean `Dram_read_lat",
        ),
        ("=System_Config.Base", "=System_Config.Bsae", "Did you mean `System_Config.Base`?"),
        ("core_clock=400e6", "inherit=System_Config.Mine", "would inherit from itself"),
        ("=Dram", "=OffChipFlash", "is OffChipFlash, and this area needs Sram or Dram."),
        ("cache_mem_area=Axi0", "cache_mem_area=Axi1", "cache_mem_area cannot be 'Axi1'"),
        ("=Sram", "=Dram", "One of the two ports must be Sram."),
        ("core_clock=", "core_clock ", "board.ini:2: '=' character not found"),
        ("axi0_port=Sram", "Core_Clock=1", "board.ini:3: duplicate key"),
        (BOARD, "", "has no section [System_Config.NAME]"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_in_a_file_is_named(tmp_path, old, new, complaint):
    options = ["--target", U65, *options_for(tmp_path, BOARD.replace(old, new))]
    said = regraft("compile", MODEL, *options, "-o", tmp_path / "out", status=1).stderr
    assert "board.ini" in said
    assert complaint in said
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("words", "status", "advice"),
    [
        ("--config board.ini", 2, "needs --system-config, with one of: Base, Mine."),
        ("--system-config Mine", 2, "needs --config"),
        ("--config board.ini --system-config Mien", 2, "Did you mean `Mine`?"),
        ("--config board.ini --system-config Mine --memory-mode Cache", 2, "mean `Cached`?"),
        ("--config board.ini --system-config Mine --memory-mode Cached", 2, "'Cached' amounts to"),
        ("--memory-mode sram_only", 2, "Did you mean `Sram_Only`?"),
        ("--config Arm/vela.ini --system-config X", 1, "ethosu/config_files"),
        ("--separate-io-regions --cop-format COP1", 2, "needs --cop-format COP2"),
    ],
)
def test_a_wrong_option_gets_advice(tmp_path, words, status, advice):
    options_for(tmp_path)
    arguments = ["compile", MODEL, "--target", U55, "-o", "out", *words.split()]
    assert advice in regraft(*arguments, status=status, cwd=tmp_path).stderr
