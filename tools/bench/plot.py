"""Draws one row for each comparison: how many times ours the peer's cost is."""

from pathlib import Path
from statistics import geometric_mean

import matplotlib.pyplot as plt

BAR_COLOUR, DOT_COLOUR, GRID_COLOUR = "#9dc3e6", "#1f3b57", "#dddddd"
TICKS = [0.25, 0.5, 1, 2, 4, 8, 16, 32, 64]


def draw(gains: dict[str, list[float]], path: Path) -> None:
    # With a fixed salt and no date, the same figures give the same file.
    plt.rcParams.update({"svg.hashsalt": "regraft", "svg.fonttype": "none", "font.size": 10})
    figure, axes = plt.subplots(figsize=(8.5, 1.1 + 0.33 * len(gains)), layout="constrained")
    for row, values in enumerate(gains.values()):
        mean = geometric_mean(values)
        axes.barh(row, mean - 1, left=1, height=0.65, color=BAR_COLOUR, zorder=2)
        if len(values) > 1:
            axes.plot(values, [row] * len(values), "o", color=DOT_COLOUR, markersize=3.5)
        axes.text(1.01, row, f"{mean:.2f}", va="center", transform=axes.get_yaxis_transform())
    everything = [1, *(value for values in gains.values() for value in values)]
    axes.set_xscale("log")
    axes.set_xticks(TICKS, [f"{tick:g}" for tick in TICKS])
    axes.set_xlim(min(everything) / 1.2, max(everything) * 1.2)
    axes.set_xlabel("the peer's cost over regraft's; above 1, regraft is ahead")
    axes.set_yticks(range(len(gains)), list(gains))
    axes.set_ylim(len(gains) - 0.4, -0.6)
    axes.minorticks_off()
    axes.tick_params(length=0)
    axes.grid(axis="x", color=GRID_COLOUR)
    axes.axvline(1, color=DOT_COLOUR, linewidth=1, zorder=3)
    axes.spines[:].set_visible(False)
    figure.savefig(path, metadata={"Date": None})
