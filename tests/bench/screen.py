#!/usr/bin/env python3
"""Times the workbench on a pseudo-terminal of 200 by 50: from a key to the last byte of the frame that answers it.
Ctrl-C is timed at several moments of each long statement, until the screen says that it is cancelled.
A longer wait meets the target if the screen has said in time that it waits.

    tests/bench/screen.py [PROGRAM]

Exits with 1 if a median misses its target. Run it on a quiet machine.
"""

import fcntl
import os
import re
import select
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from typing import Optional

KEY_TARGET, PLOT_TARGET, STOP_TARGET = 16.0, 100.0, 200.0
FRAME_GAP_SECONDS, PATIENCE_SECONDS = 0.005, 60.0
UP, DOWN, RIGHT, LEFT = "\033OA", "\033OB", "\033OC", "\033OD"
HOME, END, PAGE_DOWN, DATA, PLOT = "\033OH", "\033OF", "\033[6~", "\033OQ", "\033OS"
STOP_AFTER_SECONDS = (0.05, 0.2, 0.6)

# Statements that make a table, and the long ones to interrupt on it.
LONG_WORK = {
    "new 10000000; let x = rnorm(0, 1); let y = x + rnorm(0, 1); let g = factor(row() %% 50); let b = y > 0; "
    "let k = floor(runif(0, 3000000)); keys = aggregate [m=mean(x)], by=k; save 'big.csv'": [
        "use 'big.csv'",
        "save 'other.csv', replace",
        "sort g -x",
        "let r = rank(x)",
        "join keys, on=k",
        "aggregate [m=median(y)], by=k",
        "lm y ~ poly(x, 5) * g",
        "glm b ~ x * g, family=binomial",
        "plot qq x",
        "r = repeat 100; sample 1000000, replace; collect [m=median(x)]; end",
    ],
    "new 1000000; let x = rnorm(0, 1); let y = rnorm(0, 1); let z = ifelse(row() %% 7 == 0, NA, x + y + rnorm(0, 1))": [
        "impute, method=hotdeck",
        "imp = impute, method=multiple, m=20",
        "plot y ~ x, file='a.png', replace",
    ],
    "new 8000; let x = runif(0, 1); let y = runif(0, 1); let z = runif(0, 1); let g = factor(row() %% 5); "
    "d = dist x y z, method=bray": [
        "dist x y z, method=gower",
        "cluster d",
        "mds d, method=nonmetric",
        "permanova d ~ g",
    ],
    "new 4000000; let i = floor((row() - 1) / 2000); let j = row() %% 2000; let x = rnorm(0, 1); "
    "wide, names=j, values=x; drop i": ["pca"],
}


class Workbench:
    def __init__(self, program: str, home: str) -> None:
        self.terminal, theirs = os.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 50, 200, 0, 0))
        environment = {"HOME": home, "TERM": "xterm-256color", "LANG": "C.UTF-8"}
        self.process = subprocess.Popen(
            [os.path.abspath(program)], stdin=theirs, stdout=theirs, stderr=theirs, env=environment, cwd=home
        )
        os.close(theirs)
        self.answer("", "quit")

    def is_ready(self, seconds: float) -> bool:
        return bool(select.select([self.terminal], [], [], seconds)[0])

    def answer(self, keys: str, awaited: str = "") -> float:
        """Milliseconds to the end of the first frame that has the awaited text."""
        while keys and self.is_ready(0.02):
            os.read(self.terminal, 1 << 16)
        started = ended = time.perf_counter()
        os.write(self.terminal, keys.encode())
        seen = b""
        while not seen or awaited.encode() not in seen or self.is_ready(FRAME_GAP_SECONDS):
            if not self.is_ready(PATIENCE_SECONDS):
                raise TimeoutError(f"no answer to {keys!r}")
            seen += os.read(self.terminal, 1 << 16)
            ended = time.perf_counter()
        return 1000 * (ended - started)

    def run(self, statements: str) -> None:
        self.answer(f"{statements}; print upper('finished')\r", "FINISHED")

    def watch(self, pattern: bytes, seconds: float) -> Optional[bytes]:
        """The output so far, once it matches; None if it does not in time."""
        seen, deadline = b"", time.perf_counter() + seconds
        while not (match := re.search(pattern, seen)) and self.is_ready(max(0, deadline - time.perf_counter())):
            seen += os.read(self.terminal, 1 << 16)
        return seen if match else None

    def interrupt(self, statement: str, after: float) -> Optional[tuple[float, float]]:
        """Milliseconds until the screen answers, and until the statement stops; None if the statement had ended."""
        self.answer("print 'x'" + "; print 'x'" * 30 + "; print upper('cleared')\r", "CLEARED")
        self.answer(f"for once in [1]; {statement}; assert once == 2; end")
        os.write(self.terminal, b"\r")
        if self.watch(b"error", after):
            return None
        started = time.perf_counter()
        os.write(self.terminal, b"\x03")
        answer = self.watch(b"error|waiting for", PATIENCE_SECONDS)
        answered = time.perf_counter()
        if answer and b"error" not in answer:
            self.watch(b"error", PATIENCE_SECONDS)
        return 1000 * (answered - started), 1000 * (time.perf_counter() - started)

    def close(self) -> None:
        self.process.terminate()
        self.process.wait()
        os.close(self.terminal)


def report(job: str, times: list[float], target: float) -> bool:
    median = statistics.median(times)
    print(f"{job:52} median {median:6.1f} ms, worst {max(times):6.1f} ms, target {target:.0f}")
    return median <= target


def time_keys(bench: Workbench, job: str, keys: list[str], target: float = KEY_TARGET) -> bool:
    return report(job, [bench.answer(key) for key in keys], target)


def time_data(bench: Workbench) -> list[bool]:
    bench.run("new 10000000; let x = rnorm(0, 1); let y = x + rnorm(0, 1); let g = factor(row() %% 50)")
    met = [time_keys(bench, "10,000,000 rows: typing", list("summary x"))]
    bench.answer("\x03" + DATA)
    met.append(time_keys(bench, "10,000,000 rows: down, and a page down", [DOWN, PAGE_DOWN] * 10))
    met.append(time_keys(bench, "10,000,000 rows: last and first row", [END, HOME] * 10))
    met.append(time_keys(bench, "10,000,000 rows: another column", [RIGHT, RIGHT, LEFT, LEFT] * 5))
    searches = []
    for _ in range(3):
        searches.append(bench.answer("/0.5\r"))
        bench.watch(b"holds", 1)
    met.append(report("10,000,000 rows: starting a search", searches, KEY_TARGET))
    return met


def time_stopping(bench: Workbench) -> list[bool]:
    """Each statement is in a block that fails at its end, so that all start from the same table."""
    met = []
    for setup, statements in LONG_WORK.items():
        bench.run(setup)
        for statement in statements:
            answers = [answer for after in STOP_AFTER_SECONDS if (answer := bench.interrupt(statement, after))]
            if not answers:
                raise RuntimeError(f"`{statement}` failed, or ended too soon to be interrupted")
            answered, stopped = zip(*answers)
            in_time = report(f"Ctrl-C: {statement}"[:52], list(stopped), STOP_TARGET)
            if max(stopped) > STOP_TARGET:
                in_time = report("  the screen answers", list(answered), STOP_TARGET)
            met.append(in_time)
    return met


def time_plot(bench: Workbench) -> list[bool]:
    bench.run("new 1000000; let x = rnorm(0, 1); let y = x + rnorm(0, 1)")
    times = []
    for letter in "QWZJK":
        bench.answer(f"plot y ~ x, title=upper('{letter.lower() * 3}')")
        times.append(bench.answer("\r", letter * 3))
    met = [report("1,000,000 points: `plot y ~ x`, run and drawn", times, PLOT_TARGET)]
    bench.answer(PLOT)
    met.append(time_keys(bench, "1,000,000 points: the next point", [RIGHT, UP, LEFT, DOWN] * 5))
    met.append(time_keys(bench, "1,000,000 points: zooming, drawn again", list("+++---") * 2, PLOT_TARGET))
    return met


def main() -> int:
    met = []
    for job in (time_data, time_plot, time_stopping):
        with tempfile.TemporaryDirectory() as home:
            bench = Workbench(sys.argv[1] if len(sys.argv) > 1 else "build/quadrat", home)
            try:
                met += job(bench)
            finally:
                bench.close()
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
