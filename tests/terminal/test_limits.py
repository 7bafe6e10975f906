"""Past each limit a statement is refused, in a message of its own size, and the next one runs: with all the machine's
memory, and under `ulimit -v`."""
import gzip
import json
import os
import random
import resource
import subprocess
import tempfile
import unittest
from pathlib import Path

PROGRAM = os.environ["QUADRAT"]
SANITIZED = b"__asan_init" in Path(PROGRAM).read_bytes()  # its shadow memory needs terabytes of addresses
confined = unittest.skipIf(SANITIZED, "AddressSanitizer cannot start under ulimit -v")

IDENTIFIERS = "new 20000; let a = factor(row()); let b = factor(-row()); let y = rnorm()\n"
COLUMNS = "new 50\nfor i in seq(1, 41)\nlet x{i} = rnorm()\nend\n"
DOUBLING = 'scalar s = "abcd"\nfor i in seq(1, 60)\nscalar s = %s\nend'

REFUSALS = [
    ("print " + "(" * 200000, "more than 200 deep"),
    ("print " + "-" * 1000 + "1", "more than 200 deep"),
    ("print " + "1+" * 6000 + "1", "more than 5000 operators"),
    ("print [" + "1," * 100000 + "1]", "at most 200000 words"),
    ("repeat 2\n" + "print 1\n" * 70000 + "r = repeat 2\nend\nend", "at most 200000 words"),
    ("repeat 2\n" * 500 + "end\n" * 500, "more than 50 deep"),
    ("print " + "é" * 100000, r"no column or scalar `é+ \.\.\. é+`"),
    (DOUBLING % "paste(s, s)", "bytes or more, and 1000000 is the most"),
    (DOUBLING % '"{s}{s}"', "bytes or more, and 1000000 is the most"),
    ('run "self.qd"', "more than 100 deep"),
    ('run "long.qd"', "longer than 16 MB"),
    ('run "binary"', "not UTF-8"),
    ('use "binary"', "is a binary file"),
    ('use "."', "is a folder"),
    ("new 1e12", "to 2147483647, not 1000000000000"),
    (COLUMNS + "lm x1 ~ .^40", "more than 10000 terms"),
    (IDENTIFIERS + "lm y ~ a:b", "400000001 coefficients, and 10000 is the most"),
    (IDENTIFIERS + "table a b", "400000000 cells, and the most is 10000000"),
    (IDENTIFIERS + "expand 1e9", "20000000000000 rows, and a table holds at most"),
    ("new 1e6; let x = row(); d = dist x", r"1000000 rows need 4 TB, and .* hold those of about \d+ rows"),
]

WITHIN_500_MB = [
    ("new 1e8; let x = row()", r"needs 800 MB more, and \d.* MB are free"),
    ("new 1e6; let x = row(); list, rows=1e6", "to print 1000000 rows: not enough memory"),
    ("new 5e5; let x = row(); lm x ~ 1, by=x", "for 500000 groups: not enough memory"),
    ("new 45e4; let x = rnorm(); let g = floor((row() - 1) / 3); lm x ~ 1, by=g", "not enough memory"),
    ("use cars\nfor i in seq(1, 1e5)\nm{i} = lm dist ~ speed, quiet\nend", "not enough memory"),
]


class Limits(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)
        (cls.folder / "self.qd").write_text('run "self.qd"\n' * 2)
        (cls.folder / "binary").write_bytes(random.Random(1).randbytes(5000))
        (cls.folder / "small.csv.gz").write_bytes(gzip.compress(b"1,2\n" * 2**20) * 40)
        with open(cls.folder / "long.qd", "wb") as script:
            script.truncate(2**32)

    def run_quadrat(self, script, megabytes, *options):
        def confine():
            resource.setrlimit(resource.RLIMIT_AS, (megabytes * 10**6,) * 2)

        return subprocess.run([PROGRAM, "--keep-going", *options], input=script, cwd=self.folder, capture_output=True,
                              encoding="utf-8", check=False, preexec_fn=confine if megabytes else None, timeout=600)

    def assert_refused(self, refusals, megabytes):
        for script, message in refusals:
            with self.subTest(script=script[:60]):
                run = self.run_quadrat(script + "\nprint 6 * 7\n", megabytes, "--json")
                self.assertEqual((run.returncode, run.stderr), (1, ""))
                *_, refused, last = (json.loads(line) for line in run.stdout.splitlines())
                self.assertRegex(refused["error"]["message"], message)
                self.assertLess(len(refused["error"]["message"]), 1000)
                self.assertEqual(list(last["values"].values()), [42])

    def test_the_stated_depth_is_allowed(self):
        run = self.run_quadrat("print " + "(" * 200 + "42" + ")" * 200, None, "--no-echo")
        self.assertEqual((run.returncode, run.stdout.strip()), (0, "42"))
        self.assert_refused([("print " + "(" * 201 + "42" + ")" * 201, "more than 200 deep")], None)

    def test_with_all_the_memory(self):
        self.assert_refused(REFUSALS + [('use "small.csv.gz"', "unpacks to over 128 MB")], None)

    @confined
    def test_in_2_gigabytes(self):
        self.assert_refused(REFUSALS + [("new 1e9; let x = row()", "needs 8 GB more")], 2000)

    @confined
    def test_in_500_megabytes(self):
        self.assert_refused(REFUSALS + WITHIN_500_MB + [('use "small.csv.gz"', "not enough memory")], 500)

    @confined
    def test_libraries_still_work_when_memory_is_nearly_full(self):
        work = COLUMNS + "r = repeat 40\ncollect x=rnorm()\nm = lm x1 ~ ., quiet\nend\npca\n"
        free = self.run_quadrat(work, None)
        for megabytes in 500, 900:
            with self.subTest(megabytes=megabytes):
                fill = "".join(f"t{i} = new 1e6; t{i} = let x = row(), data=t{i}\n" for i in range(100))
                run = self.run_quadrat(fill + "t0 = new 1\n" + work, megabytes, "--threads", "64")
                errors = [line for line in run.stderr.splitlines() if not line.startswith(" ")]
                self.assertTrue(errors and all("not enough memory" in line for line in errors), errors)
                self.assertEqual(run.stdout.split("> pca")[1], free.stdout.split("> pca")[1])

    @confined
    def test_summaries_in_one_expression_need_room_for_only_one(self):
        rows, terms = 2_000_000, 40
        total = " + ".join(f"sum(row() > {k})" for k in range(terms))
        run = self.run_quadrat(f"new {rows}, quiet\nprint {total}", 500, "--no-echo")
        self.assertEqual(run.stdout.strip(), str(sum(rows - k for k in range(terms))), run.stderr)
        run = self.run_quadrat(f"new {rows}, quiet\nprint {total.replace('sum', 'n')}", 500, "--no-echo")
        self.assertEqual(run.stdout.strip(), str(rows * terms), run.stderr)

    @confined
    def test_too_little_to_start(self):
        run = self.run_quadrat("print 1", 250)
        self.assertEqual((run.returncode, run.stdout), (2, ""))
        self.assertIn("takes 400 MB to start, and `ulimit` allows 250 MB", run.stderr)


if __name__ == "__main__":
    unittest.main()
