"""The sweep leaves no command out, and its jobs run. Nothing is timed here."""
import math
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

import declared
from sweep import CLASS_SIZE, ENDS, measure, read_jobs, read_until

TOP = Path(__file__).resolve().parents[2]
PROGRAM = str(Path(os.environ["QUADRAT"]).resolve())


def threads_after(job, size):
    """Threads last until the program ends. It waits for its input, while they are counted."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "job.qd").write_text("\n".join([*job.scripts(size), ENDS, 'run "/dev/stdin"']), encoding="utf-8")
        with subprocess.Popen([PROGRAM, "--threads", "2", "job.qd"], cwd=folder, bufsize=0,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE) as run:
            read_until(run.stdout, b"TIMING ENDS")
            threads = len(os.listdir(f"/proc/{run.pid}/task"))
            run.communicate()
    return threads if run.returncode == 0 else None


class Sweep(unittest.TestCase):
    def test_every_command_has_a_job(self):
        timed = set(re.findall(r"(?:^|; )(?:\S+ = )?(\w+)", "\n".join(job.timed for job in read_jobs(1)), re.M))
        self.assertEqual(declared.commands() - timed, {"quit"})

    def test_every_plot_has_a_job(self):
        source = (TOP / "src" / "command" / "plot" / "kinds.c").read_text(encoding="utf-8")
        kinds = set(re.findall(r'^    \{"(\w+)", "', source, re.M))
        timed = set(re.findall(r"^plot (\w+)", "\n".join(job.timed for job in read_jobs(1)), re.M))
        self.assertEqual(kinds - timed, {"scatter"})  # which is `plot y ~ x`

    def test_class_sized_work_starts_no_thread(self):
        jobs = [job for job in read_jobs(1) if job.suits_a_class()]
        self.assertEqual([job.timed for job in jobs if threads_after(job, 200 if job.law != "lines" else 5) != 1], [])

    def test_large_work_starts_threads(self):
        self.assertEqual(threads_after(next(read_jobs(1)), 1_000_000), 2)

    def test_the_jobs_run(self):
        failed = [job.timed for job in read_jobs(1) if math.isnan(measure(PROGRAM, "script", job, CLASS_SIZE))]
        self.assertEqual(failed, [])


if __name__ == "__main__":
    unittest.main()
