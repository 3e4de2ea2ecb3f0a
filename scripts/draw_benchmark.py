"""Draws the reassembly times of a benchmark's one-thread rows, as docs/performance.md shows them.

Usage: draw_benchmark.py BENCHMARK.json PICTURE.png. It needs the package matplotlib.
"""

import json
import sys
from pathlib import Path

import matplotlib.pyplot as plt

BARS = {
    "Tenon": "reassembly",
    "Kokkos with atomics": "atomics",
    "DOLFINx": "dolfinx_reassembly",
    "MFEM": "mfem_reassembly",
}


def draw(figures: str, picture: str) -> None:
    rows = [
        row
        for row in json.loads(Path(figures).read_text())
        if all(name in row for name in BARS.values())
    ]
    figure, axes = plt.subplots(figsize=(8, 3.6), layout="constrained")
    width = 0.8 / len(BARS)
    for k, (label, name) in enumerate(BARS.items()):
        places = [i - 0.4 + (k + 0.5) * width for i in range(len(rows))]
        axes.bar(places, [row["nonzeros"] / row[name] / 1e3 for row in rows], width, label=label)
    axes.set_xticks(range(len(rows)), [row["case"] for row in rows])
    axes.set_ylabel("million nonzeros a second")
    axes.set_title("Reassembly on one core: more is better")
    axes.legend(ncols=2)
    axes.margins(y=0.25)
    figure.savefig(picture, dpi=100)


if __name__ == "__main__":
    draw(*sys.argv[1:])
