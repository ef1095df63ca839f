"""A study's results as pictures. Only this file needs matplotlib."""

from collections.abc import Callable
from pathlib import Path
from statistics import median

from matplotlib.figure import Figure
from model import GPU_COUNTS, Network, predict_ms
from results import APPLICATION, LIBRARY, PHASES, Results

SHARE = "Efficiency, %"


def draw_peers(figure: Figure, results: Results) -> None:
    axes = figure.subplots()
    cases = results.where(section="peers", solver=LIBRARY)
    cases = list({(row.shape, row["layout"]): row for row in reversed(cases)}.values())
    cases.sort(key=lambda row: (row["layout"], row.number("rows"), row.size), reverse=True)
    places = range(len(cases))
    own = [row.number("floor_pct") for row in cases]
    axes.bar_label(axes.barh([p + 0.2 for p in places], own, 0.4, label=LIBRARY), fmt=" %.0f")
    peers = [results.best_peer(row) for row in cases]
    shares = [peer.number("floor_pct") if peer else 0 for peer in peers]
    bars = axes.barh([p - 0.2 for p in places], shares, 0.4, label="Best peer in the same run")
    names = [f" {peer.number('floor_pct'):.0f}  {peer['solver']}" if peer else "" for peer in peers]
    axes.bar_label(bars, names, fontsize="x-small")
    axes.set_yticks(places, [f"{row.shape}, {row['layout']}" for row in cases])
    axes.set(xlabel=SHARE, ylabel="Lines x rows, fastest index", xlim=(0, 112))
    figure.legend(loc="outside upper center", ncols=2, frameon=False)


def draw_applications(figure: Figure, results: Results) -> None:
    """A bar to the median of each work's shapes, and a dot for each shape."""
    axes = figure.subplots()
    works: dict[str, list[float]] = {}
    for row in results.rows:
        if row["section"].startswith(APPLICATION):
            work = row["section"].removeprefix(APPLICATION)
            works.setdefault(work, []).append(row.number("floor_pct"))
    for work, shares in works.items():
        axes.barh(work, median(shares), 0.6, color="lightsteelblue")
        axes.scatter(shares, [work] * len(shares), s=12, color="C0", zorder=2)
    axes.invert_yaxis()
    axes.set(xlabel=SHARE, xlim=(0, None))
    axes.grid(axis="x", alpha=0.3)


def draw_sweep(figure: Figure, results: Results) -> None:
    by_length, by_size = figure.subplots(1, 2)
    for layout in ("line", "row"):
        shares = results.sweep_shares(layout)
        least = max(row.size for row, _ in shares) / 16
        large = [(row.number("rows"), share) for row, share in shares if row.size > least]
        by_length.scatter(*zip(*large, strict=True), s=14, label=f"{layout} fastest")
        times = [(row.size, row.number("median_ms")) for row, _ in shares]
        by_size.scatter(*zip(*times, strict=True), s=8)
    by_length.set(xscale="log", xlabel="Rows, in the large batches", ylabel=SHARE, ylim=(0, None))
    by_length.legend()
    by_size.set(xscale="log", yscale="log", xlabel="Cells, in all batches", ylabel="ms")


def draw_lengths(figure: Figure, results: Results) -> None:
    axes = figure.subplots()
    shares = results.sweep_shares("line", "lengths")
    axes.scatter([row.number("rows") for row, _ in shares], [share for _, share in shares], s=4)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:.0f}")
    axes.set(xlabel="Rows of a line", ylabel=SHARE, ylim=(0, None))
    axes.grid(alpha=0.3)


def draw_phases(figure: Figure, results: Results) -> None:
    axes = figure.subplots()
    rows = [row for row in reversed(results.where(section="phases")) if row["exchange"]]
    names = [f"{row.shape}, {row['exchange']}" for row in rows]
    left = [0.0] * len(rows)
    for phase in PHASES:
        widths = [1e9 * row.number(f"{phase}_ms") / row.size for row in rows]
        axes.barh(names, widths, left=left, label=phase.replace("_", " "))
        left = [start + width for start, width in zip(left, widths, strict=True)]
    axes.set_xlabel("ps per cell, on one rank that takes the distributed path")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))


def draw_scaling(figure: Figure, results: Results) -> None:
    for axes, section in zip(figure.subplots(1, 2), ("strong", "weak"), strict=True):
        for label, fixed, counted in (
            ("Ranks of one thread", "concurrency", "ranks"),
            ("Threads of one rank", "ranks", "concurrency"),
        ):
            rows = results.where(section=section, **{fixed: "1"})
            cores = [row[counted] for row in rows]
            axes.plot(cores, [row.number("median_ms") for row in rows], "o-", label=label)
        axes.set(title=f"{section.title()} scaling", xlabel="Cores", ylabel="ms", ylim=(0, None))
        axes.legend()


def draw_model(figure: Figure, results: Results, network: Network) -> None:
    rows = results.where(section="phases")
    shapes = list(dict.fromkeys(row.shape for row in rows))
    for axes, shape in zip(figure.subplots(1, len(shapes), squeeze=False)[0], shapes, strict=True):
        for row in (row for row in rows if row.shape == shape):
            times = [predict_ms(row, count, network) for count in GPU_COUNTS]
            axes.plot(GPU_COUNTS, times, "--", label=row["exchange"])
        axes.set(title=f"{shape} per GPU", xscale="log", xlabel="GPUs", ylabel="ms", ylim=(0, None))
    figure.axes[0].legend()
    figure.suptitle("A model: no run used more than one GPU")


def draw_all(results: Results, network: Network, folder: Path) -> None:
    pictures: dict[str, Callable[[Figure, Results], None]] = {
        "applications": draw_applications,
        "peers": draw_peers,
        "sweep": draw_sweep,
        "lengths": draw_lengths,
        "phases": draw_phases,
        "scaling": (lambda f, r: draw_model(f, r, network)) if results.on_gpu else draw_scaling,
    }
    for name, draw in pictures.items():
        tall = name == "peers" and results.on_gpu
        figure = Figure(figsize=(8, 5 if tall else 3.2), dpi=100, layout="constrained")
        draw(figure, results)
        figure.savefig(folder / f"{'gpu' if results.on_gpu else 'cpu'}_{name}.png")
