"""The man page and the shell's completion know every option that --help lists."""

import re
import shlex
import subprocess
import unittest
from pathlib import Path

from tmux_driver import PROGRAM, TerminalTest

UI = Path(__file__).resolve().parents[2] / "ui"


def listed_options():
    usage = subprocess.run([PROGRAM, "--help"], capture_output=True, encoding="utf-8", check=True).stdout
    return {name for pair in re.findall(r"^  (?:(-\w), )?(--[a-z-]+)", usage, re.M) for name in pair if name}


class ManPage(unittest.TestCase):
    def test_every_option_has_an_entry(self):
        tags = re.findall(r"^\.TP\n(.*)", (UI / "quadrat.1").read_text().replace("\\-", "-"), re.M)
        self.assertIn("--threads", listed_options())
        self.assertEqual(listed_options() - set(re.findall(r"--?[a-z][a-z-]*", " ".join(tags))), set())


class Completion(TerminalTest):
    def test_in_bash(self):
        (self.home / "quadrat").symlink_to(PROGRAM)
        (self.home / "my ponds.qd").touch()
        self.enter("PS1='% ' HISTFILE= bash --norc -i; exit")
        self.see("^%$")
        self.enter(f"source {shlex.quote(str(UI / 'quadrat.bash'))}; clear; echo ready")
        self.see("^ready\n%$")
        for typed, completed in [("--keep\t", "--keep-going X"), ("--plain my\t", r"--plain my\ ponds.qd X"),
                                 ("--threads my\t", "--threads myX"), ("--width=my\t", "--width=myX"), ("-e my\t", "-e myX"),
                                 ("-i my\t", r"-i my\ ponds.qd X")]:
            self.type(f"./quadrat {typed}X")
            self.see(f"^% ./quadrat {re.escape(completed)}$")
            self.press("C-u")
            self.see("^%$")
        self.type("./quadrat --\t\t")
        self.see(*(rf"{name}\b" for name in listed_options() if name.startswith("--")))


if __name__ == "__main__":
    unittest.main()
