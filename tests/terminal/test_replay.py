"""Scripts as Unix commands: --check, --read-only, #! and pipes."""
import unittest

from shell import ShellTest

SCRIPT = "use cars\nlm dist ~ speed\nprint mean(dist)\nplot dist ~ speed\n"


class Check(ShellTest):
    def setUp(self):
        super().setUp()
        self.write("a.qd", SCRIPT)
        self.saved = self.run_quadrat("a.qd").stdout

    def check(self, old="", new="", *options):
        self.assertIn(old, self.saved)
        self.write("a.out", self.saved.replace(old, new, 1))
        return self.run_quadrat("a.qd", "--check", "a.out", *options)

    def test_the_same_run_passes(self):
        run = self.check()
        self.assertEqual((run.returncode, run.stdout), (0, "The run matches a.out: 4 statements.\n"))

    def test_one_in_the_last_decimal_place_passes(self):
        for number in ("42.97", "42.99", "42.981", "4.299e+01"):
            run = self.check("42.98", number)
            self.assertEqual(run.returncode, 0, number)
            self.assertIn("1 line differs only in a last digit", run.stdout)

    def test_more_does_not(self):
        for number in ("42.96", "43.00", "43", "-42.98", "NA", "42.98 1", "42.985"):
            self.assertEqual(self.check("42.98", number).returncode, 1, number)

    def test_a_count_and_a_statement_are_exact(self):
        self.assertEqual(self.check("50 rows", "51 rows").returncode, 1)
        self.write("b.out", "> print 1.5\n1.5\n")
        self.assertEqual(self.run_quadrat("-e", "print 1.6", "--check", "b.out").returncode, 1)

    def test_a_difference_is_placed_and_marked(self):
        line = self.saved.splitlines().index("42.98") + 1
        self.assertEqual(self.check("42.98", "41.5").stdout,
                         f"a.out:{line}: differs: print mean(dist)\n  saved  41.5\n  now    42.98\n         ^^^^^\n\n"
                         "The run differs from a.out in 1 of 4 statements.\n")

    def test_a_moved_point_differs(self):
        line = next(line for line in self.saved.split("> plot")[1].splitlines() if "│    " in line)
        self.assertEqual(self.check(line, line.replace("│ ", "│")).returncode, 1)

    def test_statements_that_only_one_has(self):
        run = self.check("> print mean(dist)", "> print 1\n1\n> print 2")
        self.assertRegex(run.stdout, r"(?s)not run now: print 1\n.*not run now: print 2\n.*not saved: print mean\(dist\)\n")
        self.assertNotIn("plot", run.stdout)
        self.assertEqual(self.check(self.saved, "").returncode, 1)
        self.assertEqual(self.check(self.saved, self.saved + "more\n").returncode, 1)

    def test_line_ends_and_locales_do_not_matter(self):
        self.assertEqual(self.check(self.saved, "\ufeff" + self.saved.replace("\n", " \r\n")).returncode, 0)
        for saving, checking in (("C", "C.UTF-8"), ("C.UTF-8", "C")):
            run = self.run_shell(f"LC_ALL={saving} quadrat a.qd > a.out && LC_ALL={checking} quadrat a.qd --check a.out")
            self.assertEqual(run.returncode, 0, run.stdout)

    def test_json(self):
        self.saved = self.run_quadrat("--json", "a.qd").stdout
        self.assertEqual(self.check("3.93240875912408", "3.93240875912408", "--json").returncode, 0)
        run = self.check("3.932408759", "3.932408659", "--json")
        self.assertEqual(run.returncode, 1)
        self.assertRegex(run.stdout, r"a.out:2: differs: line 2\n.*3\.932408659")

    def test_a_failed_statement_fails_the_check(self):
        self.assertEqual(self.run_shell("quadrat -e 'print x' > b.out; quadrat -e 'print x' --check b.out").returncode, 1)

    def test_wrong_calls(self):
        self.write("a.out", self.saved)
        for call in (["--check", "absent.out"], ["--check", "a.out", "--time"], ["--check", "a.out", "-i"]):
            self.assertEqual(self.run_quadrat("a.qd", *call).returncode, 2, call)


class ReadOnly(ShellTest):
    def test_nothing_is_written(self):
        writes = [f'save "x.{ending}"' for ending in "csv tsv xlsx sav dta md html tex qd".split()]
        writes += [f'plot dist ~ speed, file="x.{ending}"' for ending in "svg png pdf txt".split()]
        writes += ['report "x.html"', 'save "inner.qd", replace', 'run "inner.qd"', 'for i in [1]; save "x.csv"; end']
        self.write("inner.qd", 'set write=true\nsave "x.csv"\n')
        run = self.run_quadrat("--read-only", "--keep-going", piped="use cars\n" + "\n".join(writes))
        self.assertEqual(run.stderr.count("started with --read-only"), len(writes))
        self.assertEqual(self.files(), ["inner.qd"])

    def test_quit_does_not_skip_the_next_script(self):
        self.write("student.qd", "quit\nprint 1\n")
        self.write("marks.qd", "assert false\n")
        run = self.run_quadrat("--read-only", "student.qd", "marks.qd")
        self.assertEqual(run.returncode, 1)
        self.assertNotIn("print 1", run.stdout)


class Command(ShellTest):
    def setUp(self):
        super().setUp()
        (self.folder / "bin").mkdir()
        self.write("bin/means", "#!/usr/bin/env -S quadrat --no-echo\nprint k * mean(x)\n").chmod(0o755)
        self.write("a.csv", "x\n1\n2\n")
        self.write("b.csv", "x\n10\n")

    def test_it_runs_on_each_file(self):
        self.assertEqual(self.run_shell("bin/means k=2 a.csv b.csv").stdout.splitlines()[1::2], ["3", "20"])

    def test_it_reads_a_pipe_and_takes_options(self):
        self.assertIn('"value":6', self.run_shell("cat a.csv | bin/means - --set k=4 --json").stdout)

    def test_a_file_may_look_like_a_setting(self):
        self.write("k=3.csv", "x\n5\n")
        self.assertTrue(self.run_shell("bin/means k=3.csv k=2").stdout.endswith("\n10\n"))

    def test_a_closed_pipe_ends_it_quietly(self):
        self.write("long.qd", 'use iris\nfor i in seq(1, 300); list; end\nsave "end.csv"\n')
        for ignoring in ("", "trap '' PIPE;"):
            run = self.run_shell(f"{ignoring} quadrat long.qd | head -1")
            self.assertEqual((run.stdout, run.stderr), ("> use iris\n", ""))
            self.assertNotIn("end.csv", self.files())
        self.assertEqual(self.run_shell("quadrat long.qd --report r.md | head -1").stderr, "")
        self.assertIn("Saved end.csv", self.read("r.md"))

    def test_a_full_disk_is_reported(self):
        run = self.run_shell("quadrat -e 'print 1' > /dev/full")
        self.assertEqual(run.returncode, 1)
        self.assertIn("No space left", run.stderr)

    def test_version(self):
        self.assertRegex(self.run_quadrat("--version").stdout, r"^quadrat \d+\.\d+\.\d+\n$")


if __name__ == "__main__":
    unittest.main()
