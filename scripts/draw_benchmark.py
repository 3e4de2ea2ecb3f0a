"""Draws the assembly times of a benchmark's one-thread rows, as docs/performance.md shows them.

Usage: draw_benchmark.py BENCHMARK.json PICTURE.png. It needs the package matplotlib.
"""

import json
import sys
from pathlib import Path

import matplotlib.pyplot as plt

CHARTS = {
    "A Jacobian": {"Tenon": "jacobian", "DOLFINx": "dolfinx_jacobian"},
    "A constant form": {
        "Tenon": "reassembly",
        "DOLFINx": "dolfinx_reassembly",
        "MFEM": "mfem_reassembly",
    },
}


def draw(figures: str, picture: str) -> None:
    rows = [row for row in json.loads(Path(figures).read_text()) if "dolfinx_jacobian" in row]
    figure, charts = plt.subplots(len(CHARTS), figsize=(8, 5.4), layout="constrained")
    for axes, (title, bars) in zip(charts, CHARTS.items(), strict=True):
        width = 0.8 / len(bars)
        for k, (label, name) in enumerate(bars.items()):
            places = [i - 0.4 + (k + 0.5) * width for i in range(len(rows))]
            rates = [row["nonzeros"] / row[name] / 1e3 for row in rows]
            axes.bar(places, rates, width, label=label)
        axes.set_xticks(range(len(rows)), [row["case"].replace("-", "\n") for row in rows])
        axes.set_ylabel("million nonzeros a second")
        axes.set_title(f"{title} on one core: more is better")
        axes.legend(ncols=len(bars))
        axes.margins(y=0.25)
    figure.savefig(picture, dpi=100)


if __name__ == "__main__":
    draw(*sys.argv[1:])
