"""Runs quadrat from a shell in a private tmux, with a temporary home, and waits on what the screen shows.

No test depends on the machine's speed: each press, paste, click or resize returns only when the program has
nothing left to do. A statement that does not end by itself goes between `start_working` and `cancel`.
"""

import os
import re
import select
import shlex
import subprocess
import tempfile
import termios
import time
import unittest
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Callable, Iterator, Optional

PROGRAM = str(Path(os.environ.get("QUADRAT", "build/quadrat")).resolve())
DATA = Path(__file__).resolve().parents[1] / "reference" / "data"
PATIENCE_SECONDS = 60
ENDLESS = "table [[2500, 600, 400], [3600, 2100, 900]], simulations=2000000000"


def foreground_threads(shell: str) -> list[str]:
    """The state and the counts of context switches of each thread of the job that has the shell's terminal."""
    job = Path(f"/proc/{shell}/stat").read_text().rpartition(")")[2].split()[5]
    statuses = (path.read_text() for path in Path(f"/proc/{job}/task").glob("*/status"))
    return [" ".join(re.findall(r"^(?:State|\w+_ctxt_switches):\s+(\w+)", status, re.M)) for status in statuses]


class TerminalTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="quadrat-")
        self.addCleanup(folder.cleanup)
        self.home = Path(folder.name)
        self.runs = 0
        self.working = False
        passed_on = ("PATH", "ASAN_OPTIONS", "LSAN_OPTIONS", "UBSAN_OPTIONS", "G_SLICE", "LLVM_PROFILE_FILE")
        self.environment = {name: os.environ[name] for name in passed_on if name in os.environ}
        self.environment.update(
            HOME=folder.name, XDG_STATE_HOME=f"{folder.name}/state", INPUTRC=f"{folder.name}/inputrc", LANG="C.UTF-8", PS1="$ "
        )
        (self.home / "tmux.conf").write_text("set -g status off\nset -g default-terminal screen\nset -s escape-time 0\n")
        self.tmux("new-session", "-d", "-x", "80", "-y", "24", "-c", folder.name, "sh", "-i")
        self.addCleanup(self.tmux, "kill-server")
        self.see(r"^\$$")
        self.shell_modes = self.modes()

    def tmux(self, *arguments: str) -> str:
        command = ["tmux", "-u", "-S", str(self.home / "socket"), "-f", str(self.home / "tmux.conf"), *arguments]
        return subprocess.run(command, env=self.environment, check=True, capture_output=True, encoding="utf-8").stdout

    def ask(self, variable: str) -> str:
        return self.tmux("display-message", "-p", "#{" + variable + "}").strip()

    def screen(self) -> str:
        return self.tmux("capture-pane", "-p")

    @contextmanager
    def terminal(self) -> Iterator[int]:
        descriptor = os.open(self.ask("pane_tty"), os.O_RDONLY | os.O_NOCTTY)
        try:
            yield descriptor
        finally:
            os.close(descriptor)

    def modes(self) -> list[Any]:
        with self.terminal() as terminal:
            return termios.tcgetattr(terminal)

    def wait(self, condition: Callable[[], object], what: str) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            if time.monotonic() > deadline:
                self.fail(f"waited in vain for {what}:\n{self.screen()}")
            time.sleep(0.01)

    def settle(self) -> None:
        """Waits until all input is read and, unless a long statement was started, every thread sleeps."""
        shell = self.ask("pane_pid")

        def idle() -> bool:
            if select.select([terminal], [], [], 0)[0]:
                return False
            try:
                threads = foreground_threads(shell)
                asleep = threads and all(thread.startswith("S") for thread in threads)
                return self.working or bool(asleep and threads == foreground_threads(shell))
            except OSError:  # a thread or the job has just ended
                return False

        with self.terminal() as terminal:
            self.wait(idle, "the program to come to rest")

    def see(self, *patterns: str, without: Optional[str] = None) -> str:
        """Waits until one screen matches all the patterns, and returns it."""
        shown = ""

        def matches() -> bool:
            nonlocal shown
            shown = self.screen()
            unwanted = without and re.search(without, shown, re.M)
            return not unwanted and all(re.search(pattern, shown, re.M) for pattern in patterns)

        self.wait(matches, f"{patterns} without {without}")
        return shown

    def press(self, *keys: str) -> None:
        self.tmux("send-keys", *keys)
        self.settle()

    def type(self, text: str) -> None:
        self.press("-H", *(f"{byte:x}" for byte in text.encode()))

    def enter(self, text: str) -> None:
        self.type(text + "\r")

    def start_working(self, statement: str = ENDLESS) -> None:
        self.working = True
        self.enter(statement)
        self.see(r"^Working \d+ s")

    def cancel(self) -> None:
        self.press("C-c")
        self.see("cancelled")
        self.working = False
        self.settle()

    def paste(self, text: str) -> None:
        (self.home / "pasted").write_text(text, encoding="utf-8")
        self.tmux("load-buffer", str(self.home / "pasted"), ";", "paste-buffer", "-p")
        self.settle()

    def click(self, line: int, column: int, button: int = 0) -> None:
        """As a terminal of the type `screen` reports it. Buttons 64 and 65 are the wheel, and have no release."""
        for code in (button, 3) if button < 64 else (button,):
            self.press("-H", "1b", "5b", "4d", *(f"{32 + value:x}" for value in (code, column + 1, line + 1)))

    def resize(self, width: int, height: int) -> None:
        self.tmux("resize-window", "-x", str(width), "-y", str(height))
        with self.terminal() as terminal:  # which tmux tells a little later
            self.wait(lambda: os.get_terminal_size(terminal) == (width, height), "the new size")
        self.settle()

    def launch(self, *arguments: str, variables: str = "", redirection: str = "") -> None:
        self.runs += 1
        command = shlex.join([PROGRAM, *arguments])
        script = f"ulimit -c 0\necho $$ >pid\nprintf '\\033[H\\033[2J'\nexec env {variables} {command} {redirection}\n"
        (self.home / "launch").write_text(script, encoding="utf-8")
        self.enter("sh launch")

    def start(self, *arguments: str, variables: str = "") -> None:
        """Launches quadrat, and waits for its empty prompt."""
        self.launch(*arguments, variables=variables)
        self.see(r"^>$", without=r"^\$")
        self.settle()

    def pid(self) -> int:
        return int((self.home / "pid").read_text())

    def status(self) -> int:
        """Waits for the shell, and asks it how quadrat ended."""
        self.see(r"\$\s*\Z")
        self.enter(f"echo status{self.runs}=$?.")
        return int(re.findall(rf"status{self.runs}=(\d+)\.", self.see(rf"status{self.runs}=\d+\."))[0])

    def leave(self) -> None:
        """Quits, so that a sanitizer's report shows in the status."""
        self.press("C-e", "C-u")
        self.enter("quit")
        self.assertEqual(self.status(), 0, self.screen())

    def assert_restored(self) -> None:
        self.assertEqual(self.modes(), self.shell_modes)
        flags = ("alternate_on", "cursor_flag", "keypad_cursor_flag", "mouse_any_flag")
        self.assertEqual([self.ask(flag) for flag in flags], ["0", "1", "0", "0"])
        self.paste("echo pasted$((6 * 7))\n")  # which would come wrapped in marks, if those were left on
        self.see("pasted42$", without=r"200~")
