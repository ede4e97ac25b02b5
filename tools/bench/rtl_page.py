"""Sets the recorded syntheses beside the peers' figures."""

from typing import Any

from section import Section, table

# A design's options, the totals of its report.json, and what the placer found.
Result = dict[str, Any]
Row = list[str | float]

# For each of our rows: the peer's design, its tool, LUT, LUT RAM, FF, block RAM, DSP and latency.
PEERS: dict[str, Row] = {
    "tfc": ["FINN's core for the first layer alone", "Yosys 0.69", 9_031, "", 12_784, "", 98, ""],
    "unsw": [
        "FINN, as its tutorial reports it",
        "Vivado",
        8_667,
        "",
        9_063,
        22,
        "",
        "",
    ],
    "jet": ["da4ml 0.6.0", "Yosys 0.23", 36_202, "", 7_460, "", 0, 7],
}
RESOURCES = {
    "luts": "LUT",
    "ram_luts": "LUT RAM",
    "flip_flops": "FF",
    "brams": "block RAM",
    "dsps": "DSP",
}

INTRODUCTION = """\
## Verilog

These figures are from [`compile --synthesize`](synthesis.md), which says what each resource
counts, and from nextpnr. Cycles are the report's. Nothing here ran on an FPGA.

`./dev synthesis --models FOLDER --jobs 2` measures this section, which `./dev bench` leaves out.
Each design takes minutes, so you can name only some of them, from
{names}."""

BESIDE_PEERS = """\
The next table is for AMD's 7 series. Counts from different tools are only roughly comparable, and
an empty cell has no recorded figure. FINN's UNSW network has trained weights, and ours has random
ones. Its block RAMs may be of 36 Kib, and ours are of 18.
da4ml had the same weights and 14-bit inputs, but rounds ties upwards, where the model and
our design round them to even. Neither design has the last Softmax. Our designs leave the first
quantiser and the last scale to the host."""

PLACED = "These designs were placed and routed, with one seed, in a top module of three pins:"

ESTIMATES = "Each cell below has the report's estimate, and then the count from Yosys:"


def title(result: Result) -> str:
    cycles = result["cycles_per_frame"]
    return f"`{result['model']}` at {cycles:,} cycle{'s' * (cycles > 1)}"


def peers_table(results: dict[str, Result]) -> str:
    rows: list[Row] = []
    for name in filter(results.__contains__, PEERS):
        ours = results[name]
        cells = [ours[f"measured_{key}"] for key in RESOURCES]
        rows.append([f"**{title(ours)}**", ours["synthesized_by"], *cells, ours["latency_cycles"]])
        rows.append(PEERS[name])
    heading = ["design", "tool", *RESOURCES.values(), "latency in cycles"]
    return f"{BESIDE_PEERS}\n\n{table(heading, rows)}" if rows else ""


def placed_table(results: dict[str, Result]) -> str:
    rows: list[Row] = [
        [
            title(result),
            result["part"],
            "nextpnr " + result["placed_by"].removeprefix("nextpnr-"),
            "{used:,} of {available:,}".format(**result["logic_cells"]),
            result["measured_brams"],
            result["measured_dsps"],
            result["clock_mhz"],
            result["reached_mhz"],
        ]
        for result in results.values()
        if result["script"]
    ]
    heading = ["design", "part", "tool", "logic cells", "block RAM", "DSP", "MHz wanted", "reached"]
    return f"{PLACED}\n\n{table(heading, rows)}" if rows else ""


def estimates_table(results: dict[str, Result]) -> str:
    rows: list[Row] = [
        [
            title(result),
            result["part"],
            *(f"{result[f'estimated_{k}']:,} / {result[f'measured_{k}']:,}" for k in RESOURCES),
            result["estimated_luts"] / result["measured_luts"],
        ]
        for result in results.values()
    ]
    heading = ["design", "part", *RESOURCES.values(), "LUTs, estimate over count"]
    return f"{ESTIMATES}\n\n{table(heading, rows)}"


def section(results: dict[str, Result], names: list[str]) -> Section:
    introduction = INTRODUCTION.format(names=", ".join(f"`{name}`" for name in names))
    parts = [introduction, peers_table(results), placed_table(results), estimates_table(results)]
    return Section("\n\n".join(filter(None, parts)), {})
