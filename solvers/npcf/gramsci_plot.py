#!/usr/bin/env python3
"""Plots results of gramsci_kokkos, with their jackknife errors where a .jkerr file lies beside."""

import argparse
import sys
from dataclasses import dataclass
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

# The columns that are plotted, each with its column in a .jkerr file.
ESTIMATES = {
    "2pcf (xi)": "xi_sigma_jk",
    "3pcf (zeta)": "zeta_sigma_jk",
    "equilateral 3pcf (zeta)": "zeta_sigma_jk",
    "zeta": "zeta_sigma_jk",
    "zeta_conn": "zeta_conn_sigma_jk",
    "zeta_even": "zeta_even_sigma_jk",
    "zeta_conn_even": "zeta_conn_even_sigma_jk",
    "zeta_odd": "zeta_odd_sigma_jk",
}


@dataclass(frozen=True)
class Table:
    """The columns of a file, and the header lines that identify its run."""

    run: list[str]
    columns: dict[str, list[float]]


def read_table(path: Path) -> Table:
    lines = path.read_text(encoding="utf-8-sig", errors="replace").split("\n")
    header = [line[1:].strip() for line in lines if line.startswith("#")]
    if not header:
        raise ValueError(f"{path} has no line of column names")
    names = header[-1].split(", ") if "," in header[-1] else header[-1].split()
    columns: dict[str, list[float]] = {name: [] for name in names}
    for number, line in enumerate(lines, 1):
        if line.startswith("#") or not line.strip():
            continue
        try:
            for name, word in zip(names, line.split(), strict=True):
                columns[name].append(float(word))
        except ValueError:
            raise ValueError(f"{path}, line {number}: it needs {len(names)} numbers") from None
    return Table(header[:3], columns)


def read_errors(path: Path, result: Table) -> dict[str, list[float]]:
    beside = Path(f"{path}.jkerr")
    if not beside.exists():
        return {}
    errors = read_table(beside)
    if errors.run != result.run:
        print(f"gramsci_plot: {beside} is from another run, and is left out", file=sys.stderr)
        return {}
    return errors.columns


def plot_result(axes: Axes, path: Path) -> None:
    """Against r if a cell has one length, and else against its row. Each mu bin is a series."""
    result = read_table(path)
    columns, errors = result.columns, read_errors(path, result)
    names = [name for name in ESTIMATES if columns.get(name)]
    if not names or "ireal" in columns:
        raise ValueError(f"{path} is not a result; pass the file without .jk or .jkerr")
    rows = range(len(columns[names[0]]))
    if "r min" in columns:
        places = [(columns["r min"][row] + columns["r max"][row]) / 2 for row in rows]
    else:
        places = [row + 1.0 for row in rows]
    angles = list(zip(columns.get("mu min", []), columns.get("mu max", []), strict=True))
    for name in names:
        sigma = errors.get(ESTIMATES[name])
        for angle in sorted(set(angles)) or [(0.0, 1.0)]:
            own = [row for row in rows if not angles or angles[row] == angle]
            axes.errorbar(
                [places[row] for row in own],
                [columns[name][row] for row in own],
                yerr=[sigma[row] for row in own] if sigma else None,
                fmt="o-" if "r min" in columns else ".",
                markersize=4,
                linewidth=1,
                label=name
                if len(own) == len(rows)
                else f"mu from {angle[0]:.2f} to {angle[1]:.2f}",
            )
    axes.axhline(0, color="grey", linewidth=0.5)
    axes.set_title(path.name, parse_math=False)
    axes.set_xlabel("r" if "r min" in columns else "cell, by its row in the file")
    axes.set_ylabel("xi" if "NN" in columns else "zeta")
    axes.legend(fontsize="small")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="+", type=Path, help="files such as result.txt.2pcf")
    parser.add_argument("-o", "--out", default="gramsci.png", help="the picture (gramsci.png)")
    arguments = parser.parse_args()
    count = len(arguments.results)
    figure = Figure(figsize=(7, 3 * count), layout="constrained")
    try:
        for index, path in enumerate(arguments.results, 1):
            plot_result(figure.add_subplot(count, 1, index), path)
        figure.savefig(arguments.out)
    except (OSError, ValueError) as error:
        print(f"gramsci_plot: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
