"""Each built-in data set has a page, which names its columns and credits its source."""
import fnmatch
import json
import os
import re
import subprocess
import unittest
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
SETS = sorted((TOP / "scripts/data").glob("*.csv"))


def run(script, *options):
    return subprocess.run([os.environ["QUADRAT"], *options, "-e", script], capture_output=True, encoding="utf-8",
                          check=True).stdout


class DataSets(unittest.TestCase):
    def test_a_page_describes_every_column_and_no_other(self):
        for data in SETS:
            with self.subTest(data.stem):
                header = data.read_text(encoding="utf-8").splitlines()[0].split(",")
                page = data.with_suffix(".md").read_text(encoding="utf-8")
                named = " ".join(re.findall(r"^\| (`.*?`) \|", page, re.M)).replace("`", "").split()
                self.assertEqual([column for name in named for column in fnmatch.filter(header, name) or [name]], header)

    def test_help_shows_that_page(self):
        for data in SETS:
            with self.subTest(data.stem):
                shown = run(f"help {data.stem}")
                self.assertIn("Source: ", shown)
                self.assertLessEqual(max(map(len, shown.splitlines())), 80)

    def test_the_list_has_each_set_with_its_size(self):
        rows = json.loads(run("datasets", "--json"))["tables"]["datasets"]["rows"]
        lines = {data.stem: data.read_text(encoding="utf-8").splitlines() for data in SETS}
        self.assertEqual([row[:3] for row in rows],
                         [[name, len(text) - 1, text[0].count(",") + 1] for name, text in lines.items()])
        self.assertRegex(run("datasets"), r"trees +31 +3 +Timber in 31 black cherry trees\n")


if __name__ == "__main__":
    unittest.main()
