#!/usr/bin/env python3
"""Draws docs/images/performance.svg from the first table of docs/performance.md. Needs Matplotlib."""

import re
from pathlib import Path

from matplotlib import pyplot

DOCS = Path(__file__).resolve().parent.parent / "docs"
# A network's name, and then nine figures.
ROW = re.compile(r"^\| ([^|]+) \|((?: [\d.]+ \|){9})$", re.MULTILINE)


def main() -> None:
    table = ROW.findall((DOCS / "performance.md").read_text())
    rows = {name: [float(cell) for cell in cells.split("|")[:-1]] for name, cells in table}
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "fixed"})
    figure, axes = pyplot.subplots(figsize=(7.5, 4.4), layout="constrained")
    for precision, column, shift in (("FP32", 0, -0.2), ("FP16", 4, 0.2)):
        gains = [min(times[column + 1 : column + 3]) / times[column] for times in rows.values()]
        bars = axes.barh([place + shift for place in range(len(rows))], gains, height=0.4, label=precision)
        axes.bar_label(bars, fmt="%.1fx", padding=3)
    axes.set_yticks(range(len(rows)), list(rows))
    axes.axvline(1, color="black", linewidth=1)
    axes.invert_yaxis()
    axes.legend(frameon=False, loc="lower right")
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_xlabel("The time of the quicker of cuDNN and torch.compile over the engine's, on an H100")
    figure.savefig(DOCS / "images/performance.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
