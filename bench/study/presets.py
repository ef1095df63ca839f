"""The benchmark runs that make up a study."""

from collections.abc import Iterable
from dataclasses import dataclass

from results import APPLICATION

Shape = tuple[int, int]

EXCHANGES = ("alltoallv", "tree", "neighbour")


@dataclass(frozen=True)
class Run:
    """One start of pascal_tdma_bench."""

    section: str
    shapes: tuple[Shape, ...]
    flags: str = ""
    peers: str = "none"
    repeats: int = 9
    ranks: int = 1
    threads: int | None = None  # all cores

    def arguments(self) -> list[str]:
        shapes = ",".join(f"{lines}x{rows}" for lines, rows in self.shapes)
        common = f"--peers {self.peers} --repeats {self.repeats} --format csv"
        return f"--shape {shapes} {self.flags} {common}".split()


def sweep_shapes(lengths: list[int], cells: int) -> tuple[Shape, ...]:
    """For each length: a few lines, an odd number that exceeds `cells`, and ten times that."""
    shapes: set[Shape] = set()
    for rows in lengths:
        large = (cells // rows + 1) | 1
        few = [lines for lines in (1, 33, 1023) if lines < large]
        shapes |= {(min(lines, 2**22), rows) for lines in [*few, large, 10 * large]}
    return tuple(sorted(shapes, key=lambda shape: shape[0] * shape[1]))


def filled(lengths: Iterable[int], cells: int) -> tuple[Shape, ...]:
    """For each length, as many lines as make about `cells`."""
    return tuple((max(round(cells / rows / 256), 1) * 256, rows) for rows in lengths)


def application_runs(cells: int, full: bool, step: int) -> list[Run]:
    """What flow codes solve, each in a section that names the work, and every step-th length."""
    works = {
        "Poisson, up to 512 rows": ("--form shifted", (64, 137, 200, 256, 300, 400, 512)),
        "Poisson, 600 to 1,024 rows": ("--form shifted", (600, 768, 1024)),
        "Poisson with a complex x": ("--form shifted --type complex-double", (137, 256, 512)),
        "Diffusion": ("--form diffusion --halo 2 --layout line,middle,row", (256, 300, 400, 512)),
        "Per cell, 130 to 160 rows": ("", (130, 137, 160)),
        "The same in float": ("--type float", (130, 137, 160)),
        "Per cell, 300 to 512 rows": ("", (300, 400, 512)),
        "Per cell, 513 to 1,100 rows": ("", (513, 520, 768, 1024, 1100)),
        "Per cell, 2,000 to 4,096 rows": ("", (2000, 3000, 4096)),
        "Halo 3, accumulated output": ("--halo 3 --output accumulate", (256, 400)),
        "Complex matrix": ("--type complex-double --matrix complex", (128, 256)),
    }
    runs = [
        Run(APPLICATION + work, filled(lengths if full else lengths[:1], cells), flags, repeats=5)
        for work, (flags, lengths) in works.items()
    ]
    every = [*range(2, 1101, step), *range(1101, 4200, 20 * step)] if full else range(2, 1101, 150)
    if full:
        compact = "--form compact --cyclic --halo 0,2 --layout line,middle,row"
        systems = "--layout line,row --system tridiagonal,ragged,transposed,mass,ragged-mass"
        runs.append(Run("forms", filled((256, 300, 400, 512), cells), compact, repeats=5))
        runs.append(Run("forms", filled((75, 256, 400, 512), cells), systems, repeats=5))
    return [*runs, Run("lengths", filled(every, cells // 2), repeats=3)]


def structure_runs(cells: int, full: bool) -> list[Run]:
    """Pentadiagonal and block lines beside their peers."""
    five = "--structure pentadiagonal --layout line,row"
    blocks = "--structure block --layout line,row --block " + ("1,2,3,4,5,8" if full else "2")
    runs = [
        Run("structures", filled((64, 256) if full else (64,), cells), five, "all", 5),
        Run("structures", filled((128,), cells // 8), blocks, "all", 5),
    ]
    if not full:
        return runs
    longer = (*filled((512,), 2 * cells), *filled((2048,), cells // 2))
    shared = f"{five} --form row --cyclic"
    across_ranks = "--structure block --block 2,5,8 --distributed"
    return [
        *runs,
        Run("structures", longer, five, "all", 5),
        Run("structures", filled((137, 300, 400, 1000), cells), five, repeats=5),
        Run("structures", filled((256, 300, 400, 512), 2 * cells), shared, repeats=5),
        Run("structures", filled((128,), cells // 8), f"{blocks} --cyclic", repeats=5),
        Run("structures", filled((1024,), cells // 16), across_ranks, repeats=5),
    ]


def one_thread_runs(repeats: int) -> list[Run]:
    """Small problems, beside the loop that a user would write."""
    small = ((1, 64), (64, 64), (1024, 32), (65536, 2))
    return [
        Run("one thread", small, "", "baseline", repeats, threads=1),
        Run("one thread", ((4096, 64),), "--form shifted", "baseline", repeats, threads=1),
        Run("one thread", ((4096, 64),), "--method solve,factored", "none", repeats, threads=1),
    ]


def gpu_runs(full: bool) -> list[Run]:
    across = [(4096, 2048), (256, 65536), (16384, 2048), (1048576, 64), (262144, 256)]
    across += [(65536, 1024), (262144, 512)]
    along = [(4096, 2048), (1, 16777216), (1048576, 64), (262144, 512)]
    local = ((4096, 2048), (16384, 2048), (262144, 512))
    lengths = [2, 5, 9, 17, 33, 64, 100, 255, 300, 512, 513, 1000, 1025, 2049, 4097, 8193]
    lengths += [20000, 65537, 262145, 2**20]
    if not full:
        across, along, lengths = across[::3], along[::3], lengths[::5]
    runs = [
        Run("small", ((1024, 64),), "--layout line,row", repeats=101),
        Run("peers", tuple(across), "--layout line", peers="cusparse"),
        Run("peers", tuple(along), "--layout row", peers="cusparse"),
        Run("phases", local, f"--distributed --exchange {','.join(EXCHANGES)}"),
        Run("bindings", ((1024, 64), *local[::2]), peers="bindings", repeats=51),
        Run("sweep", sweep_shapes(lengths, 2**24), "--layout line,row", repeats=3),
        *application_runs(2**26, full, step=1),
        *structure_runs(2**26, full),
    ]
    if full:
        for flags in ("--matrix laplace", "--cyclic", "--type float"):
            runs.append(Run("variants", tuple(across), f"--layout line {flags}"))
            runs.append(Run("variants", tuple(along), f"--layout row {flags}"))
            runs.append(Run("variants", local, f"--distributed {flags}"))
        runs += form_runs((262144, 512), repeats=9)
        runs += option_runs((262144, 256), ((16384, 8192), (262144, 256)), repeats=9)
    return runs


def cpu_runs(full: bool, cores: int) -> list[Run]:
    lines, repeats = (65536, 15) if full else (2048, 3)
    usual = ((lines, 256), (lines * 60000 // 65536, 250))
    local = ((lines // 2, 512),)
    lengths = [2, 5, 17, 64, 255, 1000, 2049, 20000, 2**20] if full else [5, 255, 2049]
    both = "--layout line,row"
    runs = [
        Run("small", ((1024, 64),), both, repeats=repeats),
        Run("peers", usual, both, peers="all", repeats=repeats),
        Run("phases", local, f"--distributed --exchange {','.join(EXCHANGES)}", repeats=repeats),
        Run("phases", local, repeats=repeats),
        Run("bindings", ((1024, 64), usual[0]), peers="bindings", repeats=repeats),
        Run("sweep", sweep_shapes(lengths, lines * 48), both, repeats=3),
        *application_runs(2**25 if full else 2**17, full, step=13),
        *structure_runs(2**24 if full else 2**15, full),
        *one_thread_runs(51 if full else 3),
    ]
    counts = sorted({2**k for k in range(cores.bit_length())} | {cores})
    for count in counts:
        for section, rows in (("strong", 512), ("weak", 256 * count)):
            shape = ((lines // 2, rows),)
            runs.append(Run(section, shape, "--distributed", "none", repeats, count, 1))
            if count > 1:
                runs.append(Run(section, shape, "--distributed", "none", repeats, 1, count))
    if cores > 1:
        flags = "--layout row --form cell,row --method solve,factored"
        runs.append(Run("scalapack", local, flags, "scalapack", repeats, ranks=2, threads=1))
    if full:
        for flags in ("--matrix laplace", "--cyclic", "--type float"):
            runs.append(Run("variants", usual, f"{both} {flags}"))
        runs += form_runs(usual[0], repeats=9)
        runs += option_runs(usual[0], usual[:1], repeats=3)
    return runs


def form_runs(shape: Shape, repeats: int) -> list[Run]:
    forms = (
        "--halo 1",
        "--output accumulate",
        "--form number,row",
        "--form row --method factored",
        "--form row --method factored --cyclic",
        "--method factored,refactor,team,thread",
    )
    runs = [Run("forms", (shape,), f"--layout line,row {form}", repeats=repeats) for form in forms]
    return [*runs, Run("forms", (shape,), "--layout middle --halo 0,1", repeats=repeats)]


def option_runs(pivoted: Shape, extended: tuple[Shape, ...], repeats: int) -> list[Run]:
    pivoting = "--layout line,row --matrix random,mixed,swapped"
    precision = "--layout line,row --type float --matrix laplace --form cell,number"
    return [
        Run("options", (pivoted,), pivoting, "all", repeats),
        Run("options", extended, f"{precision} --precision native,extended", repeats=repeats),
    ]
