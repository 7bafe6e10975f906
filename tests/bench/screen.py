#!/usr/bin/env python3
"""Times the workbench on a pseudo-terminal of 200 by 50: from a key to the last byte of the frame that answers it.

    tests/bench/screen.py [PROGRAM]

Exits with 1 if a median misses its target. Run it on a quiet machine.
"""

import fcntl
import os
import select
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time

KEY_TARGET, PLOT_TARGET = 16.0, 100.0
FRAME_GAP_SECONDS, PATIENCE_SECONDS = 0.005, 60.0
UP, DOWN, RIGHT, LEFT = "\033OA", "\033OB", "\033OC", "\033OD"
HOME, END, PAGE_DOWN, DATA, PLOT = "\033OH", "\033OF", "\033[6~", "\033OQ", "\033OS"


class Workbench:
    def __init__(self, program: str, home: str) -> None:
        self.terminal, theirs = os.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 50, 200, 0, 0))
        environment = {"HOME": home, "TERM": "xterm-256color", "LANG": "C.UTF-8"}
        self.process = subprocess.Popen([program], stdin=theirs, stdout=theirs, stderr=theirs, env=environment)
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
    for job in (time_data, time_plot):
        with tempfile.TemporaryDirectory() as home:
            bench = Workbench(sys.argv[1] if len(sys.argv) > 1 else "build/quadrat", home)
            try:
                met += job(bench)
            finally:
                bench.close()
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
