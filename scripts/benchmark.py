#!/usr/bin/env python3
"""Runs assembly_benchmark on each case, beside the peers. Prints tables and writes JSON."""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# Cubes a side at the size "large".
CASES = {
    "Q1": 128,
    "Q2": 64,
    "Q3": 40,
    "Q4": 24,
    "P1": 128,
    "P2": 64,
    "P1-elasticity": 80,
    "P2-elasticity": 40,
    "Q1-elasticity": 80,
    "Q2-elasticity": 32,
}
DIVISORS = {"large": 1, "small": 2, "quarter": 4, "tiny": 8}
JOBS = ["plan", "reassembly", "atomics", "apply", "forms", "newton"]

# Each table's columns: a heading and the figure under it. A table shows the rows that have a
# figure after its first column.
TABLES = {
    "Pattern and fill, ms": {
        "Nonzeros": "nonzeros",
        "Pattern": "pattern",
        "DOLFINx": "dolfinx_pattern",
        "Fill": "fill",
        "Floor": "floor",
        "Fill ÷ floor": "fill_over_floor",
    },
    "Reassembly, ms": {
        "Cells": "cells",
        "Tenon": "reassembly",
        "Atomics": "atomics",
        "DOLFINx": "dolfinx_reassembly",
        "MFEM": "mfem_reassembly",
        "First matrix": "first_matrix",
    },
    "Jacobians, ms": {
        "Cells": "cells",
        "Number": "jacobian",
        "Flux": "jacobian_flux",
        "Energy": "jacobian_energy",
        "Atomics": "jacobian_atomics",
        "DOLFINx": "dolfinx_jacobian",
        "With a root": "jacobian_root",
        "DOLFINx, with a root": "dolfinx_jacobian_root",
    },
    "Vectors and varying forms, ms": {
        "Cells": "cells",
        "Residual": "residual",
        "Residual as a flux": "residual_flux",
        "Load": "load",
        "Field as coefficient": "field",
        "Mass + 0.1 Diffusion": "sum",
    },
    "Matrix-free product, ms": {"Cells": "cells", "Tenon": "apply", "MFEM": "mfem_apply"},
    "Memory, MiB": {
        "Cells": "cells",
        "Matrix": "matrix_mib",
        "Peak": "peak_mib",
        "Matrix-free": "matrix_free_mib",
        "Plan, bytes an entry": "plan_bytes_an_entry",
    },
}

Row = dict[str, float | str]


def figures(command: list[str], threads: int | None = None, prefix: str = "") -> Row:
    """What a program prints, as a name and a value on each line."""
    print("Running", *command, file=sys.stderr, flush=True)
    environment = {"OMP_PROC_BIND": "spread", "OMP_PLACES": "threads", **os.environ}
    if threads:
        environment["OMP_NUM_THREADS"] = str(threads)
    output = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True)
    lines = (line.split(maxsplit=1) for line in output.stdout.splitlines())
    return {
        prefix + name: value if name in ("backend", "version") else float(value)
        for name, value in lines
    }


def tenon(options: argparse.Namespace, case: str, mesh: str, threads: int, jobs: list[str]) -> Row:
    row = {"case": case, "mesh": mesh, **figures([options.program, case, mesh, *jobs], threads)}
    if "fill" in row:
        row["fill_over_floor"] = float(row["fill"]) / float(row["floor"])
    return row


def peers(options: argparse.Namespace, case: str, n: str) -> Row:
    row: Row = {}
    if options.dolfinx:
        script = str(ROOT / "benchmarks/peers/dolfinx_peer.py")
        command = ["micromamba", "run", "--prefix", options.dolfinx, "python", script, case, n]
        row |= figures(command + ["newton"] * ("newton" in options.jobs), 1, "dolfinx_")
    if options.mfem:
        row |= figures([options.mfem, case, n], 1, "mfem_")
    return row


def measure(options: argparse.Namespace) -> Iterator[Row]:
    """The peers have one core, so they share the rows of the fewest threads."""
    for threads in options.threads:
        for case in options.cases:
            n = CASES[case] // DIVISORS[options.size]
            row = tenon(options, case, str(n), threads, options.jobs)
            yield row | (peers(options, case, str(n)) if threads == min(options.threads) else {})
            if case == "P1" and "plan" in options.jobs and n > 6:
                yield tenon(options, case, str(n), threads, ["hub"]) | {"case": "P1 with a hub"}
            if options.ten_times:
                yield tenon(options, case, str(round(n * 10 ** (1 / 3))), threads, ["reassembly"])
            for mesh in options.mesh if case.startswith("P") else []:
                yield tenon(options, case, mesh, threads, options.jobs)


def cell(value: float | str) -> str:
    if isinstance(value, str):
        return Path(value).name
    if value >= 100 or value.is_integer():
        return f"{value:,.0f}"
    return f"{value:#.3g}".rstrip(".")


def table(rows: list[Row], columns: dict[str, str]) -> list[str]:
    """In Markdown, without the columns that are empty."""
    rows = [row for row in rows if any(name in row for name in list(columns.values())[1:])]
    columns = {"Case": "case", "Mesh": "mesh", "Threads": "threads", **columns}
    columns = {title: name for title, name in columns.items() if any(name in row for row in rows)}
    lines = [list(columns), ["---"] * len(columns)]
    lines += [[cell(row.get(name, "")) for name in columns.values()] for row in rows]
    return [f"| {' | '.join(line)} |" for line in lines] if rows else []


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--size", choices=DIVISORS, default="small", help="large is for a GPU (default: small)")
    add("--cases", nargs="+", choices=CASES, default=list(CASES))
    add("--jobs", nargs="+", choices=JOBS, default=JOBS)
    add("--threads", nargs="+", type=int, default=[0], help="OpenMP threads (default: all)")
    add("--mesh", nargs="+", default=[], help="Gmsh files of straight tetrahedra, to add")
    add("--ten-times", action="store_true", help="add each box with ten times its cells")
    add("--dolfinx", metavar="PREFIX", help="a micromamba environment that has fenics-dolfinx")
    add("--mfem", metavar="PROGRAM", help="build-interop/mfem_peer, from scripts/interop")
    add("--program", default=str(ROOT / "build/bin/assembly_benchmark"))
    add("--output", type=Path, default=ROOT / "build/benchmark.json")
    return parser.parse_args()


def main() -> None:
    options = parse()
    rows: list[Row] = []
    try:
        for row in measure(options):
            rows.append(row)
            options.output.write_text(json.dumps(rows, indent=1) + "\n")
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"{sys.argv[0]}: {error}")
    finally:
        for title, columns in TABLES.items():
            if lines := table(rows, columns):
                print(f"{title} ({rows[0]['backend']})", "", *lines, "", sep="\n")


if __name__ == "__main__":
    main()
