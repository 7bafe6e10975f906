"""The sweep leaves no command out, and its jobs run. Nothing is timed here."""
import math
import os
import re
import unittest
from pathlib import Path

from sweep import CLASS_SIZE, measure, read_jobs

TOP = Path(__file__).resolve().parents[2]


class Sweep(unittest.TestCase):
    def test_every_command_has_a_job(self):
        sources = "".join(path.read_text(encoding="utf-8") for path in (TOP / "src" / "command").rglob("*.c"))
        commands = set(re.findall(r"^const Command (\w+)_command", sources, re.M))
        timed = set(re.findall(r"(?:^|; )(?:\S+ = )?(\w+)", "\n".join(job.timed for job in read_jobs(1)), re.M))
        self.assertEqual(commands - timed, {"quit"})

    def test_the_jobs_run(self):
        program = str(Path(os.environ["QUADRAT"]).resolve())
        failed = [job.timed for job in read_jobs(1) if math.isnan(measure(program, "script", job, CLASS_SIZE))]
        self.assertEqual(failed, [])


if __name__ == "__main__":
    unittest.main()
