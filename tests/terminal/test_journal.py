"""The journal: its format, its replay from elsewhere, and resuming a run that was cut short."""

import json
import os
import re
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

from tmux_driver import DATA, PROGRAM, TerminalTest

FIXTURE = Path(__file__).resolve().parent / "journal" / "version1.qd"


def run(*arguments, folder="/"):
    return subprocess.run([PROGRAM, "--json", *map(str, arguments)], cwd=folder, capture_output=True, text=True, input="")


def last_value(done):
    return json.loads(done.stdout.splitlines()[-1])["values"]["value"]


class Journal(TerminalTest):
    def journals(self):
        return sorted((self.home / "state" / "quadrat" / "journals").glob("*.qd"), key=lambda path: path.stat().st_mtime_ns)

    def crash(self):
        os.kill(self.pid(), signal.SIGKILL)
        self.wait(lambda: self.ask("pane_current_command") == "sh" and not Path(f"/proc/{self.pid()}").exists(), "the end")
        self.tmux("respawn-pane", "-k", "-c", str(self.home), "sh", "-i")
        self.see(r"^\$$")

    def test_version_1_still_replays(self):
        """R gives a slope of 3.932409 before dist is doubled twice."""
        done = run(FIXTURE)
        self.assertAlmostEqual(last_value(done), 4 * 3.932409, places=5)
        self.assertEqual(list(DATA.glob("never*")), [])
        (self.home / "later.qd").write_text("# quadrat 2\nprint 1\n")
        self.assertIn("later quadrat", run(self.home / "later.qd").stderr)

    def test_it_is_written_in_version_1_and_replays_from_anywhere(self):
        shutil.copy(DATA / "cars.csv", self.home)
        self.start("--set", "k=2", "cars.csv")
        self.enter("nonsense")
        for line in FIXTURE.read_text().splitlines()[5:]:
            if not line.startswith("set write"):
                self.enter(line)
        self.enter("print round(sum(noise) * 1e6)")
        drawn = re.search(r"^\d{8}$", self.see(r"^\d{8}$"), re.M)[0]
        [journal] = self.journals()
        expected = FIXTURE.read_text().replace("../../reference/data", str(self.home.resolve()))
        self.assertEqual(journal.read_text(), expected + "print round(sum(noise) * 1e6)\n")
        self.assertEqual((journal.stat().st_mode & 0o777, journal.parent.stat().st_mode & 0o777), (0o600, 0o700))
        self.enter('save "lab.qd"')
        self.leave()
        self.assertNotIn("folder", (self.home / "lab.qd").read_text())
        self.assertEqual(last_value(run(self.home / "lab.qd")), int(drawn))
        self.assertEqual(last_value(run(journal, "-e", "print round(sum(noise) * 1e6)")), int(drawn))
        self.start()  # and nothing is offered
        self.leave()

    def test_settings_end_with_their_script(self):
        (self.home / "inner.qd").write_text('set folder="/nowhere"\nset write=false\nsave "a.csv"\n')
        done = run("-e", 'use cars; run "inner.qd"; save "b.csv"', folder=self.home)
        self.assertEqual((done.returncode, [path.name for path in self.home.glob("*.csv")]), (0, ["b.csv"]))

    def test_a_file_written_inside_mark_is_not_written_by_a_replay(self):
        run("-e", 'use cars; mark; save "a.csv"; award 1; end; save "all.qd"', folder=self.home)
        (self.home / "a.csv").unlink()
        self.assertEqual((run(self.home / "all.qd").returncode, list(self.home.glob("*.csv"))), (0, []))

    def test_resuming_after_a_crash_writes_no_file_again(self):
        self.start()
        self.enter("use cars; let twice = 2 * speed; save 'out.csv'; for i in [1]; save 'loop.csv'; end")
        self.enter("plot hist speed, file='plot.txt'; print 6 * 7")
        self.see("^42$")
        self.crash()
        for path in [*self.home.glob("*.csv"), self.home / "plot.txt"]:
            path.unlink()
        self.launch("--plain")
        self.see("was cut short", r"^  print 6 \* 7$", r"\[Y/n\]")
        self.enter("")
        self.see("^42\n+The run is resumed.\n+>$")
        self.assertEqual([*self.home.glob("*.csv"), *self.home.glob("*.txt")], [])
        first, second = self.journals()
        self.assertEqual(first.read_text(), second.read_text())
        self.enter("save 'new.csv'; print sum(twice)")
        self.see("^1540$")
        self.assertTrue((self.home / "new.csv").exists())
        self.leave()
        self.start()
        self.leave()

    def test_a_hang_up_is_offered_once_and_a_changed_file_is_named(self):
        (self.home / "d.csv").write_text("x\n1\n")
        self.start("d.csv")
        self.see("1 row, 1 column")
        pid = self.pid()
        self.tmux("respawn-pane", "-k", "-c", str(self.home), "sh", "-i")
        status = Path(f"/proc/{pid}/fd/0")
        self.wait(lambda: not os.path.lexists(status), "the hang-up")
        os.utime(self.home / "d.csv", (2**32, 2**32))
        self.launch()
        self.see(r"\[Y/n\]")
        self.enter("y")
        self.see(r"is resumed\.\nWarning: `d.csv` was written after")
        self.crash()
        self.launch()
        self.see(r"\[Y/n\]")
        self.enter("n")
        self.see("Three things")
        self.leave()
        self.start()
        self.leave()
        self.assertEqual(len(self.journals()), 2)

    def test_a_journal_that_cannot_be_kept_says_so_once(self):
        (self.home / "state").write_text("")
        self.start()
        self.enter("print 5 * 7; print 6 * 7")
        self.assertEqual(self.see("^35$", "^42$").count("journal cannot be kept"), 1)
        self.leave()


if __name__ == "__main__":
    unittest.main()
