"""The program as users run it. Takes gramsci_kokkos and the launcher, less its ranks."""

import importlib.util
import itertools
import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
import unittest
from collections import defaultdict
from pathlib import Path

PROGRAM, *LAUNCHER = sys.argv[1:]
PLOT = Path(__file__).resolve().parents[2] / "solvers" / "npcf" / "gramsci_plot.py"
INPUTS = ["-gal", "gal", "-ran", "ran", "-rmin", "1", "-rmax", "9", "-nbins", "2"]
MODES = ["2pcf", "3pcf", "equi", "4pcf", "4pcfp"]

Point = tuple[list[float], float]
Bins = tuple[int, ...]


def brute_force(points: list[Point], size: int) -> dict[Bins, list[float]]:
    """N and R of each cell, for the bins of INPUTS."""
    cells: dict[Bins, list[float]] = defaultdict(lambda: [0.0, 0.0])
    for own in itertools.combinations(points, size):
        if not all(1 < math.dist(p[0], q[0]) < 9 for p, q in itertools.combinations(own, 2)):
            continue
        cell = min(
            tuple(int(math.dist(p[0], q[0]) >= 5) for p, q in itertools.combinations(order, 2))
            for order in itertools.permutations(own)
        )
        product = math.prod(weight for _, weight in own)
        cells[cell][0] += product
        cells[cell][1] += abs(product) * all(weight < 0 for _, weight in own)
    return cells


def ratio(sums: list[float]) -> float:
    return sums[0] / sums[1] if sums[1] else 0.0


def bins_of(row: list[float], edges: int) -> Bins:
    return tuple(int(row[2 * edge] == 5) for edge in range(edges))


class ProgramTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.points = self.write("gal", 14, 1) + self.write("ran", 22, -1)

    def write(self, name: str, count: int, sign: int) -> list[Point]:
        generator = random.Random(count)
        rows = [[generator.uniform(20, 31) for _ in range(4)] for _ in range(count)]
        (self.folder / name).write_text("".join(" ".join(map(repr, row)) + "\n" for row in rows))
        return [(row[:3], sign * row[3] / sum(other[3] for other in rows)) for row in rows]

    def run_program(
        self, *flags: str, status: int = 0, ranks: int = 0, threads: int = 2
    ) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            [*([*LAUNCHER, str(ranks)] if ranks else []), PROGRAM, *flags],
            cwd=self.folder,
            env=os.environ | {"OMP_NUM_THREADS": str(threads)},
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def rows(self, name: str) -> list[list[float]]:
        lines = (self.folder / name).read_text().splitlines()
        return [[float(word) for word in line.split()] for line in lines if line[0] != "#"]

    def assert_printed(self, printed: list[float], expected: list[float]) -> None:
        for own, other in zip(printed, expected, strict=True):
            self.assertTrue(math.isclose(own, other, rel_tol=1e-6), (printed, expected))

    def test_estimates_match_a_brute_force(self) -> None:
        self.run_program(*INPUTS, "-2pcf", "-3pcf", "-equi", "-4pcf", "-out", "all")
        pairs, triangles, tetrahedra = (brute_force(self.points, size) for size in (2, 3, 4))
        counts = [len(self.rows(f"all.{mode}")) for mode in MODES[:4]]
        self.assertEqual(counts, [2, 4, 2, 11])
        for row in self.rows("all.2pcf"):
            sums = pairs[bins_of(row, 1)]
            self.assert_printed(row[2:], [-1, 1, *sums, ratio(sums)])
        for row in self.rows("all.3pcf"):
            sums = triangles[bins_of(row, 3)]
            self.assert_printed(row[6:], [*sums, ratio(sums)])
        for row in self.rows("all.equi"):
            sums = triangles[bins_of(row, 1) * 3]
            self.assert_printed(row[2:], [0, 1, *sums, ratio(sums)])
        for row in self.rows("all.4pcf"):
            bins = bins_of(row, 6)
            xi = [ratio(pairs[(own,)]) for own in bins]
            sums = tetrahedra[bins]
            part = xi[0] * xi[5] + xi[1] * xi[4] + xi[2] * xi[3] if sums[1] else 0
            self.assert_printed(row[12:], [*sums, ratio(sums), part, ratio(sums) - part])

    def test_a_realisation_is_a_run_without_its_region(self) -> None:
        flags = [*INPUTS[4:], "-nmu", "2", *(f"-{mode}" for mode in MODES)]
        self.run_program(*INPUTS[:4], *flags, "-njk", "3", "-out", "jk")
        for gone in (1, 2, 3):
            for name in ("gal", "ran"):
                lines = (self.folder / name).read_text().splitlines(keepends=True)
                pairs = zip(lines, self.rows(f"jk.jk{name}"), strict=True)
                kept = [line for line, label in pairs if label != [gone]]
                self.assertLess(len(kept), len(lines) + (name == "gal"))
                (self.folder / f"rest.{name}").write_text("".join(kept))
            self.run_program("-gal", "rest.gal", "-ran", "rest.ran", *flags, "-out", "rest")
            for mode, bins in zip(MODES, (4, 8, 4, 12, 12), strict=True):
                realisation = self.rows(f"jk.{mode}.jk")[gone - 1 :: 3]
                for own, rest in zip(realisation, self.rows(f"rest.{mode}"), strict=True):
                    if mode == "4pcfp":
                        del rest[16]
                    self.assert_printed(own, [*rest[:bins], gone, *rest[bins:]])

    def test_errors_and_covariances_follow_from_the_realisations(self) -> None:
        self.write("ran", 40, -1)
        self.run_program(*INPUTS[:-1], "3", "-4pcfp", "-njk", "4", "-out", "r")
        rows, errors = self.rows("r.jk"), self.rows("r.jkerr")
        cells = [rows[first : first + 4] for first in range(0, len(rows), 4)]
        whole = [k for k, cell in enumerate(cells) if all(row[14] > 0 for row in cell)]
        emptied = [k for k, cell in enumerate(cells) if any(row[14] > 0 for row in cell)]
        self.assertTrue(1 < len(whole) < len(emptied))
        for place, column, ending in ((12, 15, ""), (14, 17, "_odd"), (16, 19, "_conn")):
            matrix = self.rows(f"r.jkcov{ending}")
            values = [[row[column] for row in cell] for cell in cells]
            for a, b in itertools.product(range(len(cells)), repeat=2):
                if a not in whole or b not in whole:
                    self.assertTrue(math.isnan(matrix[a][b]))
                    continue
                size = math.hypot(*values[a]) * math.hypot(*values[b])
                expected = 9 / 4 * statistics.covariance(values[a], values[b])
                self.assertAlmostEqual(matrix[a][b], expected, delta=1e-5 * size)
            for k, row in enumerate(errors):
                mean, sigma = row[place : place + 2]
                if k in whole:
                    size = math.hypot(*values[k])
                    self.assertAlmostEqual(mean, sum(values[k]) / 4, delta=1e-6 * size)
                    self.assert_printed([sigma], [math.sqrt(matrix[k][k])])
                else:
                    self.assertTrue(math.isnan(mean) and math.isnan(sigma))

    def test_a_covariance_past_the_limit_is_left_out(self) -> None:
        done = self.run_program(*INPUTS[:-1], "24", "-2pcf", "-3pcf", "-njk", "2", "-out", "r")
        self.assertIn("-3pcf has 2600 cells", done.stderr)
        self.assertEqual(len(self.rows("r.3pcf.jkerr")), 2600)
        self.assertEqual([path.name for path in self.folder.glob("*cov")], ["r.2pcf.jkcov"])
        (self.folder / "r.3pcf.jkcov").write_text("1 0\n0 1\n")
        self.run_program(*INPUTS[:-1], "24", "-2pcf", "-3pcf", "-njk", "2", "-out", "r")
        self.assertEqual(self.rows("r.3pcf.jkcov"), [])

    def test_a_box_of_uniform_points_has_no_correlation(self) -> None:
        self.write("uniform", 6000, 1)
        flags = ["-gal", "uniform", "-box", "11", "-rmin", "0.3", "-rmax", "1.2", "-nbins", "1"]
        self.run_program(*flags, "-2pcf", "-3pcf", "-4pcf", "-out", "box")
        self.assertIn("analytic randoms", (self.folder / "box.2pcf").read_text())
        for mode, column in (("2pcf", 4), ("3pcf", 6), ("4pcf", 12)):
            counted, expected, estimate = self.rows(f"box.{mode}")[0][column : column + 3]
            self.assertAlmostEqual(counted / expected, 1, delta=0.05)
            self.assertAlmostEqual(estimate, 0, delta=0.02)

    def test_ranks_and_threads_give_the_same_numbers(self) -> None:
        flags = [*INPUTS, "-nmu", "3", *(f"-{mode}" for mode in MODES)]
        self.run_program(*flags, "-out", "one", threads=1)
        self.run_program(*flags, "-out", "threads", threads=3)
        self.run_program(*flags, "-out", "ranks", ranks=3, threads=1)
        for mode, other in itertools.product(MODES, ("threads", "ranks")):
            self.assertEqual(self.rows(f"one.{mode}"), self.rows(f"{other}.{mode}"))

    def test_validate_passes_and_can_fail(self) -> None:
        self.assertEqual(self.run_program("-validate").stdout.count(" ok\n"), 25)
        self.assertIn("MISMATCH", self.run_program(*INPUTS, "-validate", "0", status=1).stdout)

    def test_a_failed_run_leaves_earlier_results_whole(self) -> None:
        self.run_program(*INPUTS, "-2pcf", "-3pcf")
        before = {path: path.read_bytes() for path in self.folder.iterdir()}
        (self.folder / "result.txt.equi").mkdir()
        for flags, message in (
            (["-3pcf", "-equi"], "it is a folder"),
            (["-out", "none/result"], "cannot write none/result"),
            (["-out", "gal"], "an input of this run"),
            (["-3pcf", "-ran", "none"], "cannot read none"),
        ):
            self.assertIn(message, self.run_program(*INPUTS, "-2pcf", *flags, status=1).stderr)
        done = self.run_program(*INPUTS, "-2pcf", "-out", "gal", status=1, ranks=2, threads=1)
        self.assertEqual(done.stderr.count("an input of this run"), 1)
        after = {path: path.read_bytes() for path in self.folder.iterdir() if path.is_file()}
        self.assertEqual(after, before)

    def test_the_order_of_rows_and_the_flags_of_pixels_change_nothing(self) -> None:
        flags = [*INPUTS, "-nmu", "3", "-njk", "2", *(f"-{mode}" for mode in MODES)]
        self.assertEqual(self.run_program(*flags, "-out", "one").stderr, "")
        for path in (self.folder / "gal", self.folder / "ran"):
            path.write_text("".join(sorted(path.read_text().splitlines(keepends=True))))
        idle = ["-invariant", "-exactparity", "-ntheta", "2", "-nphi", "3"]
        self.run_program(*flags, *idle, "-out", "other")
        for mode, ending in itertools.product(MODES, ("", ".jk")):
            one, other = (self.rows(f"{name}.{mode}{ending}") for name in ("one", "other"))
            for own, expected in zip(other, one, strict=True):
                self.assert_printed(own, expected)

    def test_without_randoms_there_are_counts_but_no_estimates(self) -> None:
        done = self.run_program("-gal", "gal", *INPUTS[4:], "-4pcf")
        self.assertIn("estimates are NaN", done.stderr)
        tetrahedra = brute_force(self.points[:14], 4)
        for row in self.rows("result.txt"):
            self.assert_printed(row[12:14], tetrahedra[bins_of(row, 6)])
            self.assertTrue(all(map(math.isnan, row[14:])))

    @unittest.skipUnless(importlib.util.find_spec("matplotlib"), "needs matplotlib")
    def test_plots_have_the_jackknife_errors(self) -> None:
        self.run_program(*INPUTS, "-njk", "3", "-out", "r", *(f"-{mode}" for mode in MODES))

        def plot(*names: str) -> subprocess.CompletedProcess[bytes]:
            command = [sys.executable, "-B", PLOT, *names]
            return subprocess.run(command, cwd=self.folder, capture_output=True, check=False)

        def picture() -> bytes:
            self.assertEqual(plot(*(f"r.{mode}" for mode in MODES)).stderr, b"")
            return (self.folder / "gramsci.png").read_bytes()

        with_errors = picture()
        self.assertIn(b"is not a result", plot("r.2pcf.jk").stderr)
        (self.folder / "r.2pcf.jkerr").unlink()
        self.assertNotEqual(picture(), with_errors)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
