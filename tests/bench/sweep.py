#!/usr/bin/env python3
"""Times the jobs of sweep.txt, every command and plot, on a class-sized input and on two large ones, n and 10n.

For each interface it prints the milliseconds at class size and at 10n, and the growth from n to 10n; and last, the
script's nanoseconds for each unit of size. A line ends in `!` where class-sized work without resampling takes over
20 ms, not counting start-up, or time grows twice as fast as the work. Such a job is first given two more tries.
"""

import argparse
import math
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE
from typing import IO, Callable, Iterator

from screen import Workbench

CLASS_SIZE, CLASS_TARGET, NOISE, TRIES = 50, 20.0, 10.0, 3
ALWAYS_LARGE = ("many-columns", "wide-fits", "many-coefficients", "many-levels")
RESAMPLING = "permutations=|simulations=[1-9]|starts=|reps=|method=multiple"
STARTS, ENDS = "print upper('timing starts')", "print upper('timing ends')"


@dataclass
class Job:
    section: str
    large: int
    law: str  # "squared" if the work goes as the square of the size; "lines" if the size is a count of statements
    setup: str
    timed: str

    def suits_a_class(self) -> bool:
        """Whether its smallest size is a class's work: a table of few cells, and no resampling."""
        return self.section not in ALWAYS_LARGE and not re.search(RESAMPLING, self.setup + self.timed)

    def scripts(self, size: int) -> tuple[str, str]:
        lines = (self.timed.replace("@", str(i)) for i in range(size if self.law == "lines" else 1))
        return f"scalar n = {size}\n{self.setup}", "\n".join(lines).replace("input; a; 1; ", "input\na\n1\n")


def read_jobs(scale: float) -> Iterator[Job]:
    text = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8")
    for name, large, law, body in re.findall(r"^\[([\w-]+)\] (\d+) ?(\w*)\n((?:.+\n)+)", text, re.M):
        table = "".join(re.findall(r"^ +(.+\n)", body, re.M))
        for line in re.findall(r"^\S.*", body, re.M):
            before, _, timed = line.rpartition(" => ")
            yield Job(name, max(round(int(large) * scale), 2 * CLASS_SIZE), law, table + before, timed)


def read_until(output: IO[bytes], marker: bytes) -> None:
    seen = b""
    while marker not in seen and (more := output.read(1 << 20)):
        seen = seen[-len(marker) :] + more


def time_script(program: str, folder: str, setup: str, timed: str, *options: str) -> float:
    """The script waits for its input to close, which starts the clock. A report is timed to the end of the run."""
    Path(folder, "job.qd").write_text(f'{setup}\n{STARTS}\nrun "/dev/stdin"\n{timed}\n{ENDS}\n', encoding="utf-8")
    with subprocess.Popen([program, *options, "job.qd"], cwd=folder, stdin=PIPE, stdout=PIPE, bufsize=0) as run:
        assert run.stdin and run.stdout
        read_until(run.stdout, b"TIMING STARTS")
        started = time.perf_counter()
        run.stdin.close()
        read_until(run.stdout, b"the end of the run" if "--report" in options else b"TIMING ENDS")
        ended = time.perf_counter()
        run.stdout.read()
    return 1000 * (ended - started) if run.returncode == 0 else math.nan


def time_panes(program: str, folder: str, setup: str, timed: str) -> float:
    for name, text in (("setup.qd", setup), ("job.qd", timed)):
        Path(folder, name).write_text(text, encoding="utf-8")
    workbench = Workbench(program, folder)
    workbench.run(f'run "{folder}/setup.qd"')
    milliseconds = workbench.answer(f'run "{folder}/job.qd"; {ENDS}\r', "ENDS")
    workbench.close()
    return milliseconds


INTERFACES: dict[str, Callable[[str, str, str, str], float]] = {
    "script": time_script,
    "json": lambda *job: time_script(*job, "--json"),
    "report": lambda *job: time_script(*job, "--report", "run.html"),
    "panes": time_panes,
}


def measure(program: str, interface: str, job: Job, size: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        return INTERFACES[interface](program, folder, *job.scripts(size))


def meets_targets(job: Job, small: float, tenth: float, large: float) -> bool:
    expected = 100 if job.law == "squared" else 10
    return (small <= CLASS_TARGET or not job.suits_a_class()) and (large < NOISE or large <= 2 * expected * tenth)


def best_times(program: str, interface: str, job: Job) -> list[float]:
    sizes = (CLASS_SIZE, job.large // 10, job.large)
    best = [math.inf] * len(sizes)
    for _ in range(TRIES):
        best = [min(measure(program, interface, job, size), so_far) for size, so_far in zip(sizes, best)]
        if meets_targets(job, *best) or math.isnan(sum(best)):
            break
    return best


def sweep(program: str, job: Job, interfaces: list[str]) -> bool:
    """Prints the job's line, and says whether it met the targets."""
    script = best_times(program, "script", job)
    if math.isnan(sum(script)):
        print(f"{job.timed}: failed !", flush=True)
        return False
    times = [script, *(best_times(program, name, job) for name in interfaces)]
    sound = all(meets_targets(job, *each) for each in times)
    figures = "".join(f"{small:7.1f}{large:8.1f}{large / tenth:5.0f}x" for small, tenth, large in times)
    print(f"{job.timed[:50]:50}{figures}{1e6 * script[-1] / job.large:10.0f}{'' if sound else ' !'}", flush=True)
    return sound


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="only jobs where `SECTION: STATEMENT` matches this")
    parser.add_argument("--program", default="build/quadrat")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the large sizes")
    parser.add_argument("--also", nargs="*", choices=list(INTERFACES)[1:], default=list(INTERFACES)[1:], help="beside script")
    options = parser.parse_args()
    section, sound = "", True
    for job in read_jobs(options.scale):
        if not re.search(options.pattern, f"{job.section}: {job.timed}"):
            continue
        if job.section != section:
            section = job.section
            names = "".join(f"{name:>21}" for name in ("script", *options.also))
            print(f"\n{f'{section}: {CLASS_SIZE} and {job.large}':50}{names}   ns each")
        sound &= sweep(str(Path(options.program).resolve()), job, options.also)
    return 0 if sound else 1


if __name__ == "__main__":
    sys.exit(main())
