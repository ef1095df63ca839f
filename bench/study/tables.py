"""A study's results as Markdown tables."""

from collections.abc import Iterable, Iterator

from model import GPU_COUNTS, Network, predict_ms
from results import APPLICATION, LIBRARY, Results, Row

Table = Iterator[list[str]]


def milliseconds(value: float) -> str:
    return f"{value:.3g}" if value < 100 else f"{value:.0f}"


def time_of(row: Row) -> str:
    return milliseconds(row.number("median_ms"))


def share_of(row: Row) -> str:
    return f"{row.number('kernels_floor_pct') or row.number('floor_pct'):.0f}%"


def variants(results: Results, row: Row) -> list[str]:
    """The shares with 1,-2,1, cyclic and float."""
    kinds = ({"matrix": "laplace"}, {"cyclic": "true"}, {"type": "float"})
    found = [results.like(row, section="variants", exchange=row["exchange"], **k) for k in kinds]
    return [share_of(rows[0]) if rows else "" for rows in found]


def peers(results: Results) -> Table:
    yield "Lines x rows|Fastest index|ms|Share|1,-2,1|Cyclic|Float|Best peer|Its ms".split("|")
    for row in results.where(section="peers", solver=LIBRARY):
        peer = results.best_peer(row)
        rival = [peer["solver"], time_of(peer)] if peer else ["", ""]
        own = [row.shape, row["layout"], time_of(row), share_of(row)]
        yield own + variants(results, row) + rival


def applications(results: Results) -> Table:
    yield ["Work", "Flags", "Lowest share", "Highest", "Lowest at"]
    for section in dict.fromkeys(row["section"] for row in results.rows):
        if section.startswith(APPLICATION):
            rows = sorted(results.where(section=section), key=lambda row: row.number("floor_pct"))
            low, high = rows[0], rows[-1]
            work = [section.removeprefix(APPLICATION), low["flags"]]
            yield [*work, share_of(low), share_of(high), f"{low.shape}, {low['layout']}"]


def phases(results: Results) -> Table:
    head = "Lines x local rows|Exchange|Reduce|Reduced solve|Reconstruct|Share|1,-2,1|Cyclic|Float"
    yield f"{head}|To one rank|Workspace, MiB".split("|")
    for row in results.where(section="phases"):
        if not row["exchange"]:
            continue
        alone = results.like(row, solver=LIBRARY, exchange="", section="phases") or results.like(
            row, solver=LIBRARY, section="peers"
        )
        ratio = f"{row.kernels_ms / alone[0].number('median_ms'):.2f}" if alone else ""
        steps = ("reduce", "reduced_solve", "reconstruct")
        times = [milliseconds(row.number(f"{step}_ms")) for step in steps]
        # The floor of two passes does not hold for the neighbour exchange.
        share = "" if row["exchange_taken"] == "neighbour" else share_of(row)
        memory = f"{row.number('workspace_mib'):.0f}"
        yield [row.shape, row["exchange"], *times, share, *variants(results, row), ratio, memory]


def sweep(results: Results) -> Table:
    yield "Fastest index|Shapes|Lowest share above 2^24 cells|Time for 10 x lines|Workspace".split(
        "|"
    )
    for layout in ("line", "row"):
        shares = results.sweep_shares(layout)
        large = [(share, row.shape) for row, share in shares if row.size > 2**24]
        pairs = [
            (small, big)
            for small, _ in shares
            for big, _ in shares
            if small["rows"] == big["rows"] and big.size == 10 * small.size
        ]
        growth = [
            max(
                (b.number(key) / s.number(key) for s, b in pairs if s.number(key) >= least),
                default=0,
            )
            for key, least in (("median_ms", 1e-3), ("workspace_mib", 1))
        ]
        lowest = "{:.0f}% at {}".format(*min(large)) if large else ""
        yield [layout, str(len(shares)), lowest, *(f"{factor:.1f} x" for factor in growth)]


def listing(results: Results, *sections: str) -> Table:
    case = ("layout", "halo", "form", "system", "method")
    columns = ("section", "solver", *case, "ranks", "concurrency", "flags")
    yield ["shape", *columns, "ms", "share", "empty kernel, ms"]
    for row in results.rows:
        if row["section"] in sections:
            cells = [row[column] for column in columns]
            yield [row.shape, *cells, time_of(row), share_of(row), row["empty_kernel_ms"]]


def options(results: Results) -> Table:
    columns = ("solver", "layout", "type", "matrix", "form", "pivoting", "precision")
    yield ["shape", *columns, "ms", "workspace, MiB"]
    for row in results.where(section="options"):
        yield [row.shape, *(row[column] for column in columns), time_of(row), row["workspace_mib"]]


def structures(results: Results) -> Table:
    columns = ("solver", "structure", "block", "layout", "form", "cyclic", "exchange")
    yield ["shape", *columns, "ms", "share", "workspace, MiB"]
    for row in results.where(section="structures"):
        time = milliseconds(row.kernels_ms) if row["exchange"] else time_of(row)
        cells = [row[column] for column in columns]
        yield [row.shape, *cells, time, share_of(row), row["workspace_mib"]]


def predictions(results: Results, network: Network) -> Table:
    counts = GPU_COUNTS[::3]
    yield ["Lines x local rows", "Exchange", *(f"{count} GPUs" for count in counts)]
    for row in results.where(section="phases") if results.on_gpu else []:
        times = [milliseconds(predict_ms(row, count, network)) for count in counts]
        yield [row.shape, row["exchange"], *times]


def markdown(title: str, table: Iterable[list[str]]) -> str:
    head, *body = table
    lines = [f"| {' | '.join(cells)} |\n" for cells in (head, ["---"] * len(head), *body)]
    return f"## {title}\n\n{''.join(lines)}\n" if body else ""


def all_tables(results: Results, network: Network) -> str:
    return (
        markdown("One rank", peers(results))
        + markdown("What applications bring", applications(results))
        + markdown("On one thread", listing(results, "one thread"))
        + markdown("A rank's kernels, ms", phases(results))
        + markdown("Shape sweep", sweep(results))
        + markdown("Small solves and other forms", listing(results, "small", "forms"))
        + markdown("The other interfaces", listing(results, "bindings"))
        + markdown("Pivoting and precision", options(results))
        + markdown("Five diagonals and blocks", structures(results))
        + markdown("Across ranks", listing(results, "strong", "weak", "scalapack"))
        + markdown(f"A model, not a measurement: ms with {network}", predictions(results, network))
    )
