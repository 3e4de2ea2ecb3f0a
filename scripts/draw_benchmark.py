"""Draws the README's chart, from the tables of docs/performance.md.

Usage: draw_benchmark.py docs/performance.md PICTURE.png. It needs the package matplotlib.
"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt

CASES = {
    "tet P1": "Heat, tet P1",
    "hex Q1": "Heat, hex Q1",
    "hex Q2": "Heat, hex Q2",
    "tet P1 elasticity": "Rubber, tet P1",
    "tet P2 elasticity": "Rubber, tet P2",
}
SOLVES = {
    "Heat, fine bracket, P1": "Heat, tet P1",
    "Heat, hex Q2": "Heat, hex Q2",
    "Steel, fine bracket, P1": "Steel, tet P1",
    "Steel, bracket, P2": "Steel, tet P2",
    "Steel, hex Q2": "Steel, hex Q2",
}
# The title, the unit, the rows, and each bar's label and column.
CHARTS = [
    ("A Jacobian on an H200", "ms", CASES, {"Tenon": "Jacobian", "Atomics": "Atomics"}),
    ("A Jacobian on one core", "ms", CASES, {"Tenon": "Jacobian", "DOLFINx": "DOLFINx"}),
    ("A solve on one core", "s", SOLVES, {name: name for name in ("Tenon", "GAMG", "BoomerAMG")}),
]
COLOURS = ["#1f6fb2", "#9a9a9a", "#cfcfcf"]


def cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.strip("|").split("|")]


def table_with(page: str, columns: list[str]) -> dict[str, dict[str, str]]:
    """The first table that has these columns, by row and column."""
    for block in page.split("\n\n"):
        header, *lines = block.strip().splitlines() or [""]
        if header.startswith("|") and set(columns) <= set(cells(header)):
            rows = [cells(line) for line in lines[1:]]
            return {row[0]: dict(zip(cells(header), row, strict=True)) for row in rows}
    raise LookupError(f"no table has the columns {columns}")


def draw(manual: str, picture: str) -> None:
    page = Path(manual).read_text(encoding="utf-8")
    figure, charts = plt.subplots(ncols=len(CHARTS), figsize=(10, 2.9), layout="constrained")
    for axes, (title, unit, rows, bars) in zip(charts, CHARTS, strict=True):
        table = table_with(page, list(bars.values()))
        height = 0.8 / len(bars)
        for k, (label, column) in enumerate(bars.items()):
            places = [i - 0.4 + (k + 0.5) * height for i in range(len(rows))]
            # The page has a second, faster kernel with atomics for some cases.
            faster = "Specialised" if column == "Atomics" else column
            times = [table[row][faster] or table[row][column] for row in rows]
            drawn = axes.barh(
                places, list(map(float, times)), height, label=label, color=COLOURS[k]
            )
            axes.bar_label(drawn, times, padding=2, fontsize=7)
        axes.set_yticks(range(len(rows)), rows.values(), fontsize=9)
        axes.invert_yaxis()
        axes.set_title(f"{title}, in {unit}", fontsize=10)
        axes.set_xticks([])
        axes.margins(x=0.2)
        axes.spines[["top", "right", "bottom"]].set_visible(False)
        axes.legend(fontsize=8, frameon=False, loc="upper right")
    figure.savefig(picture, dpi=100)


if __name__ == "__main__":
    draw(*sys.argv[1:])
