"""Files in and out. Takes gramsci_kokkos, ON if it has CFITSIO, and the launcher less its ranks."""

import gzip
import math
import os
import random
import signal
import struct
import subprocess
import sys
import tempfile
import time
import unittest
from collections.abc import Sequence
from pathlib import Path

PROGRAM, HAS_FITS, *LAUNCHER = sys.argv[1:]
BINS = ["-rmax", "60", "-nbins", "3", "-2pcf"]
SKY = ["-omegam", "1", "-columns", "ra,dec,z,weight_fkp*weight_sys"]
ENVIRONMENT = os.environ | {"OMP_NUM_THREADS": "1"}
# The name, the FITS format and the format of struct.
COLUMNS = [
    ("MAG", "2E", "8s"),
    ("Z", "D", "d"),
    ("Ra", "D", "d"),
    ("DEC", "D", "d"),
    ("WEIGHT_FKP", "E", "f"),
    ("WEIGHT_SYS", "J", "i"),
]
NULL = -99


def header(**cards: object) -> bytes:
    lines = [
        f"{key:8}= " + (f"'{value:8}'" if isinstance(value, str) else f"{value!s:>20}")
        for key, value in cards.items()
    ]
    text = "".join(f"{line.replace('True', '   T'):80}" for line in [*lines, "END"]).encode()
    return text + b" " * (-len(text) % 2880)


PRIMARY = header(SIMPLE=True, BITPIX=8, NAXIS=0, EXTEND=True)


def fits(rows: list[list[float]]) -> bytes:
    """An empty image, and then a binary table."""
    row = struct.Struct(">" + "".join(code for _, _, code in COLUMNS))
    cards: dict[str, object] = {"NAXIS1": row.size, "NAXIS2": len(rows), "PCOUNT": 0, "GCOUNT": 1}
    cards["TFIELDS"] = len(COLUMNS)
    for number, (name, form, _) in enumerate(COLUMNS, 1):
        cards |= {f"TTYPE{number}": name, f"TFORM{number}": form}
    image = header(XTENSION="IMAGE", BITPIX=8, NAXIS=0, PCOUNT=0, GCOUNT=1)
    table = header(XTENSION="BINTABLE", BITPIX=8, NAXIS=2, **cards, TNULL6=NULL)
    data = b"".join(row.pack(b"", *own) for own in rows)
    return PRIMARY + image + table + data + bytes(-len(data) % 2880)


def cartesian(row: list[float]) -> list[float]:
    """For Omega_m = 1, where the distance has a closed form."""
    redshift, ra, dec = row[0], math.radians(row[1]), math.radians(row[2])
    distance = 2 * 2997.92458 * (1 - 1 / math.sqrt(1 + redshift))
    unit = (math.cos(dec) * math.cos(ra), math.cos(dec) * math.sin(ra), math.sin(dec))
    return [*(distance * own for own in unit), row[3] * row[4]]


def as_text(rows: list[list[float]]) -> str:
    return "".join(" ".join(map(repr, row)) + "\n" for row in rows)


class InputTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        draw = random.Random(1)
        # More rows than CFITSIO's buffers hold.
        self.rows = [
            [draw.uniform(0.1, 0.2), draw.uniform(-20, 20), draw.uniform(0, 30), k % 7 / 4, k % 3]
            for k in range(5000)
        ]
        (self.folder / "xyz").write_text(as_text([cartesian(row) for row in self.rows]))
        self.randoms = self.rows[:2000]
        (self.folder / "xyz.ran").write_text(as_text([cartesian(row) for row in self.randoms]))

    def run_program(
        self, *flags: str, status: int = 0, launcher: Sequence[str] = (), **options: object
    ) -> str:
        done = subprocess.run(
            [*launcher, PROGRAM, *BINS, *flags],
            cwd=self.folder,
            env=ENVIRONMENT,
            text=True,
            check=False,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options,
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return str(done.stderr if status else done.stdout)

    def assert_counts_of_xyz(self, *flags: str, **options: object) -> str:
        def numbers(text: str) -> list[str]:
            return [line for line in text.splitlines() if line[0] != "#"]

        expected = numbers(
            self.run_program("-gal", "xyz", "-ran", "xyz.ran", "-out", "/dev/stdout")
        )
        self.assertEqual(len(expected), 3)
        text = self.run_program(*flags, "-out", "/dev/stdout", **options)
        self.assertEqual(numbers(text), expected)
        return text

    def test_several_files_do_not_go_to_a_device(self) -> None:
        flags = ["-gal", "xyz", "-ran", "xyz.ran", "-njk", "2", "-out", "/dev/stdout"]
        self.assertIn("-out must name a file", self.run_program(*flags, status=1))

    def test_a_survey_in_text_equals_its_cartesian_copy(self) -> None:
        (self.folder / "gal").write_text("# Z RA DEC WEIGHT_FKP WEIGHT_SYS\n" + as_text(self.rows))
        (self.folder / "ran").write_text(as_text([[*r[:3], r[3] * r[4]] for r in self.randoms]))
        flags = ["-gal", "gal", "-ran", "ran", *SKY, "-rancolumns", "2,3,1,4"]
        self.assertIn(
            "# columns of the galaxies: ra = 2 (RA), dec = 3 (DEC), redshift = 1 (Z), "
            "weight = 4 (WEIGHT_FKP) * 5 (WEIGHT_SYS)\n"
            "# columns of the randoms: ra = 2, dec = 3, redshift = 1, weight = 4\n"
            "# flat Lambda-CDM with Omega_m = 1;",
            self.assert_counts_of_xyz(*flags),
        )

    def test_a_catalogue_may_come_through_a_pipe(self) -> None:
        text = (self.folder / "xyz").read_text()
        self.assert_counts_of_xyz("-gal", "/dev/stdin", "-ran", "xyz.ran", input=text)

    @unittest.skipUnless(HAS_FITS == "ON", "needs CFITSIO")
    def test_a_fits_table_equals_its_cartesian_copy(self) -> None:
        # CFITSIO's extended syntax would read the brackets as an extension.
        (self.folder / "~gal.fits[7]").write_bytes(fits(self.rows))
        (self.folder / "ran.fits.gz").write_bytes(gzip.compress(fits(self.randoms)))
        self.assert_counts_of_xyz("-gal", "~gal.fits[7]", "-ran", "ran.fits.gz", *SKY)

    @unittest.skipUnless(HAS_FITS == "ON", "needs CFITSIO")
    def test_a_bad_fits_table_is_refused_with_the_cause(self) -> None:
        whole = fits(self.rows)
        for content, flags, message in (
            (whole, [], "give -omegam"),
            (whole, SKY[:2], "give -columns Ra,DEC,Z,WEIGHT_FKP"),
            (whole, [*SKY, "-columns", "ra,dec,mag"], "MAG must hold one number"),
            (whole[:20000], SKY, "damaged or incomplete"),
            (PRIMARY, SKY, "it has no table"),
            (fits([]), SKY, "has no rows"),
            (fits([*self.rows, [0.1, 1, 2, 1, NULL]]), SKY, "row 5001: WEIGHT_SYS is null"),
            (fits([[math.nan, 1, 2, 1, 1]]), SKY, "row 1: Z is null"),
            (fits([[0.1, 1, 91, 1, 1]]), SKY, "row 1: the declination is 91"),
        ):
            (self.folder / "bad.fits").write_bytes(content)
            error = self.run_program("-gal", "bad.fits", *flags, status=1)
            self.assertRegex(error, f"bad.fits: .*{message}")

    @unittest.skipIf(HAS_FITS == "ON", "has CFITSIO")
    def test_a_fits_table_asks_for_cfitsio(self) -> None:
        (self.folder / "gal").write_bytes(fits(self.rows))
        self.assertIn("without CFITSIO", self.run_program("-gal", "gal", status=1))

    def test_standard_output_keeps_its_log(self) -> None:
        for mode in ("w", "a"):
            with (self.folder / mode).open(mode) as log:
                print("before", file=log, flush=True)
                self.run_program("-gal", "xyz", "-out", "/dev/stdout", stdout=log)
                print("after", file=log)
            text = (self.folder / mode).read_text()
            self.assertRegex(text, r"(?s)\Abefore\n# gramsci_kokkos .*\nafter\n\Z")

    def test_a_signal_leaves_no_draft(self) -> None:
        # The second file is a pipe that nobody reads, so the program waits after its first draft.
        os.mkfifo(self.folder / "r.equi")
        command = [PROGRAM, "-gal", "xyz", *BINS, "-rmax", "5", "-equi", "-out", "r"]
        with subprocess.Popen(command, cwd=self.folder, env=ENVIRONMENT) as process:
            deadline = time.monotonic() + 60
            while time.monotonic() < deadline and not self.has_draft():
                time.sleep(0.01)
            had_draft = self.has_draft()
            process.terminate()
        self.assertEqual((had_draft, process.returncode), (True, -signal.SIGTERM))
        self.assertEqual(
            {path.name for path in self.folder.iterdir()}, {"r.equi", "xyz", "xyz.ran"}
        )

    def has_draft(self) -> bool:
        try:
            return any(path.stat().st_size for path in self.folder.glob(".gramsci*"))
        except FileNotFoundError:  # the empty one that tries the folder before the count
            return False

    @unittest.skipUnless(sys.platform == "linux", "needs a limit on memory")
    def test_a_file_that_does_not_fit_is_named(self) -> None:
        limit = ["sh", "-c", 'ulimit -d 200000 && exec "$@"', "sh"]
        probe = [*limit, PROGRAM, "-gal", "xyz", *BINS]
        if subprocess.run(probe, cwd=self.folder, env=ENVIRONMENT, check=False).returncode:
            self.skipTest("a GPU's driver or a sanitizer does not start under the limit")
        (self.folder / "large").write_bytes(b"1 2 3\n" * 6_000_000)
        error = self.run_program("-gal", "large", status=1, launcher=limit)
        self.assertIn("not enough memory to read large", error)

    def test_ranks_that_meet_at_a_port_write_once(self) -> None:
        version = subprocess.run([LAUNCHER[0], "--version"], capture_output=True, check=False)
        if b"HYDRA" not in version.stdout:
            self.skipTest("needs MPICH's launcher")
        launcher = [LAUNCHER[0], "-pmi-port", *LAUNCHER[1:], "2"]
        self.assert_counts_of_xyz("-gal", "xyz", "-ran", "xyz.ran", launcher=launcher)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
