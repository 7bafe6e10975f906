"""The manual's examples run, and its links lead somewhere."""
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
PAGES = sorted((TOP / "help").glob("*.md"))


class Manual(unittest.TestCase):
    def test_examples_run(self):
        examples = 0
        for page in PAGES + sorted(TOP.glob("README.md")):
            for script in re.findall(r"^```quadrat\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M):
                examples += 1
                with self.subTest(page=page.name), tempfile.TemporaryDirectory() as folder:
                    run = subprocess.run([os.environ["QUADRAT"]], input=script, cwd=folder, capture_output=True,
                                         encoding="utf-8", check=False)
                    self.assertEqual((run.returncode, run.stderr), (0, ""))
        self.assertGreater(examples, 20)

    def test_links_lead_to_files(self):
        for page in PAGES + sorted(TOP.glob("README.md")):
            for target in re.findall(r"\]\(([\w./-]+\.md)\)", page.read_text(encoding="utf-8")):
                with self.subTest(page=page.name):
                    self.assertTrue((page.parent / target).exists(), target)

    def test_pages_fit_a_narrow_terminal(self):
        script = "\n".join(f"help {page.stem}" for page in PAGES)
        run = subprocess.run([os.environ["QUADRAT"], "--width", "80"], input=script, capture_output=True,
                             encoding="utf-8", check=True)
        self.assertEqual([line for line in run.stdout.splitlines() if len(line) > 80], [])


if __name__ == "__main__":
    unittest.main()
