#!/usr/bin/env python3
"""Draws docs/images/performance.svg from the first table of docs/performance.md. Needs Matplotlib."""

import re
from pathlib import Path

from matplotlib import pyplot

DOCS = Path(__file__).resolve().parent.parent / "docs"
ROW_WITH_BOTH_TIMES = re.compile(r"^\| ([^|]+) \| ([\d.]+) \| ([\d.]+) \|[^|]*\|[^|]*\|$", re.MULTILINE)


def main() -> None:
    rows = ROW_WITH_BOTH_TIMES.findall((DOCS / "performance.md").read_text())
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "fixed"})
    figure, axes = pyplot.subplots(figsize=(7.5, 3.6), layout="constrained")
    bars = axes.barh([name for name, _, _ in rows], [float(peer) / float(ours) for _, ours, peer in rows])
    axes.bar_label(bars, fmt="%.1fx", padding=3)
    axes.axvline(1, color="black", linewidth=1)
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_xlabel("cuDNN's time over the engine's, on an H100")
    figure.savefig(DOCS / "images/performance.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
