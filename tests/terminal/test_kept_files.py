"""A run that writes over its own input still replays to the same results."""

import json
import os
import signal
import subprocess
import time
import unittest
from pathlib import Path

from tmux_driver import PROGRAM, TerminalTest

DOUBLING = 'use "d.csv"; let x = 2 * x; save "d.csv", replace'
DAY = 24 * 60 * 60


def run(*arguments, folder="/"):
    return subprocess.run([PROGRAM, "--json", *map(str, arguments)], cwd=folder, capture_output=True, text=True, input="")


def printed(done):
    results = map(json.loads, done.stdout.splitlines())
    return [result["values"]["value"] for result in results if result.get("command") == "print"]


class KeptFiles(TerminalTest):
    def setUp(self):
        super().setUp()
        self.data = self.home / "work" / "d.csv"
        self.data.parent.mkdir()
        self.data.write_text("x\n1\n2\n")
        self.kept = self.home / "state" / "quadrat" / "kept"

    def begin(self, *statements):
        self.start()
        for statement in ('set folder="work"', *statements):
            self.enter(statement)

    def journal(self):
        return max((self.kept.parent / "journals").glob("*.qd"), key=lambda path: path.stat().st_mtime_ns)

    def crash(self):
        os.kill(self.pid(), signal.SIGKILL)
        self.wait(lambda: not Path(f"/proc/{self.pid()}").exists(), "the end")
        self.tmux("respawn-pane", "-k", "-c", str(self.home), "sh", "-i")
        self.see(r"^\$$")

    def test_each_read_gets_the_file_that_it_got(self):
        (self.data.parent / "link.csv").symlink_to("d.csv")
        self.begin(DOUBLING, "print sum(x)", 'save "d.csv"')
        self.assertEqual(len(list(self.kept.iterdir())), 1)
        self.enter('for i in [1, 2, 3]; use "link.csv"; use "link.csv"; let x = x + 1; save "d.csv", replace; end; print sum(x)')
        self.enter('for i in [1]; let x = 100; save "d.csv", replace; print nothing; end')
        self.enter('use "d.csv"; print sum(x); history')
        self.see("since been written over")
        self.leave()
        self.assertEqual(printed(run(self.journal())), [6, 12, 200])
        self.assertEqual(self.data.read_text(), "x\n100\n100\n")
        self.assertEqual({path.stat().st_mode & 0o777 for path in (self.journal(), *self.kept.iterdir())}, {0o600})
        self.assertEqual(self.kept.stat().st_mode & 0o777, 0o700)

    def test_resuming_twice_and_then_saving(self):
        self.begin(DOUBLING)
        for total in (6, 12):
            self.crash()
            self.launch()
            self.see(r"\[Y/n\]")
            self.enter("y")
            self.see("is resumed")
            self.enter("print sum(x)")
            self.see(f"^{total}$")
            self.enter(f'set folder="work"; {DOUBLING}')
        self.enter('save "lab.qd"')
        self.see("lab.kept")
        self.leave()
        for path in self.kept.iterdir():
            path.unlink()
        moved = self.data.parent.rename(self.home / "moved")
        self.assertEqual(printed(run(moved / "lab.qd", "-e", "print sum(x)")), [6, 12, 24])
        self.assertIn("is gone", run(self.journal()).stdout)

    def test_every_reader_says_when_a_copy_is_gone(self):
        for statement in ['use "a.csv"', 'run "a.csv"', 'tutorial "a.csv"']:
            self.assertIn("is gone", run("-e", f'set kept=["a.csv", "nowhere.csv"]; {statement}').stdout)

    def test_a_script_that_saves_itself(self):
        folder = self.data.parent
        run("-e", f'{DOUBLING}; use "../work/d.csv"; print sum(x); save "lab.qd"', folder=folder)
        self.assertEqual((folder / "lab.kept").stat().st_mode & 0o777, 0o700)
        again = run("-e", f'run "lab.qd"; {DOUBLING}; print sum(x); save "lab.qd", replace', folder=folder)
        self.assertEqual(printed(again), [12])
        self.assertEqual(printed(run(folder / "lab.qd")), [12])

    def test_a_copy_stands_in_for_one_statement(self):
        (self.data.parent / "old.csv").write_text("x\n7\n")
        script = 'set kept=["d.csv", "old.csv", 5]; use "d.csv"; print sum(x); use "d.csv"; print sum(x)'
        self.assertEqual(printed(run("-e", script, folder=self.data.parent)), [7, 3])

    def test_the_file_is_saved_even_if_no_copy_can_be(self):
        self.kept.parent.mkdir(parents=True)
        self.kept.write_text("")
        self.begin(DOUBLING)
        self.see("The journal will not replay")
        self.enter('save "lab.qd"')
        self.leave()
        self.assertIn("is gone", run(self.journal()).stdout)
        self.assertEqual(printed(run(self.data.parent / "lab.qd", "-e", "print sum(x)")), [6])

    def test_old_copies_go_unless_their_run_can_be_resumed(self):
        self.begin(DOUBLING)
        self.crash()
        [needed] = self.kept.iterdir()
        for name, days, size in ((needed.name, 99, 6), ("stale", 31, 1), ("large", 3, 2**30), ("small", 2, 1)):
            with open(self.kept / name, "a") as file:
                file.truncate(size)
            os.utime(self.kept / name, (time.time() - days * DAY,) * 2)
        self.start("-i", "-e", "print 1")
        self.leave()
        self.assertEqual({path.name for path in self.kept.iterdir()}, {needed.name, "small"})


if __name__ == "__main__":
    unittest.main()
