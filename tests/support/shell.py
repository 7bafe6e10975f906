"""A test that calls the program from a shell, in a folder of its own."""
import os
import subprocess
import tempfile
import unittest
from pathlib import Path


class ShellTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def run_quadrat(self, *arguments: str, piped: str = "") -> subprocess.CompletedProcess[str]:
        return subprocess.run([os.environ["QUADRAT"], *arguments], input=piped, cwd=self.folder, capture_output=True,
                              encoding="utf-8", check=False)

    def run_shell(self, line: str) -> subprocess.CompletedProcess[str]:
        """With `quadrat` on the path."""
        path = f"{Path(os.environ['QUADRAT']).parent}{os.pathsep}{os.environ['PATH']}"
        return subprocess.run(line, shell=True, input="", cwd=self.folder, env={**os.environ, "PATH": path},
                              capture_output=True, encoding="utf-8", check=False)

    def write(self, name: str, text: str) -> Path:
        (self.folder / name).write_text(text, encoding="utf-8")
        return self.folder / name

    def read(self, name: str) -> str:
        return (self.folder / name).read_text(encoding="utf-8")

    def files(self) -> list[str]:
        return sorted(path.name for path in self.folder.iterdir())
