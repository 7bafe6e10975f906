"""`make install` gives a copy that works from any folder, and `make uninstall` takes it away."""
import os
import shlex
import unittest
from pathlib import Path

from shell import ShellTest

SOURCE = Path(__file__).resolve().parents[2]


class Installing(ShellTest):
    def make(self, target):
        build = shlex.quote(str(Path(os.environ["QUADRAT"]).parent))
        run = self.run_shell(f'MAKEFLAGS= make -s -C {build} {target} prefix=/usr DESTDIR="$PWD/a root"')
        self.assertEqual(run.returncode, 0, run.stderr)

    def test_an_installed_copy_runs_a_lab(self):
        self.make("install")
        shared = self.folder / "a root/usr/share"
        labs = sorted(path.name for path in (shared / "quadrat/scripts").glob("*.qd"))
        self.assertEqual(labs, sorted(path.name for path in (SOURCE / "scripts").glob("*.qd")))
        run = self.run_shell(f"cd 'a root' && usr/bin/quadrat usr/share/quadrat/scripts/{labs[0]} -e 'help lm; use cars'")
        self.assertEqual(run.returncode, 0, run.stderr)
        self.assertRegex(run.stdout, r"(?s)> assert .*cars: 50 rows")
        for name in ("man/man1/quadrat.1", "bash-completion/completions/quadrat.bash"):
            self.assertTrue((shared / name).is_file(), name)
        self.make("uninstall")
        self.assertEqual([path for path in self.folder.rglob("*") if path.is_file()], [])

    def test_the_tarball_has_the_tests_and_nothing_that_they_built(self):
        self.make('distdir distdir="$PWD/packed"')
        packed, source = ({path.relative_to(top) for path in (top / "tests").rglob("*") if "__pycache__" not in path.parts}
                          for top in (self.folder / "packed", SOURCE))
        self.assertEqual(packed, source)

    def test_the_version_is_one_everywhere(self):
        version = self.run_quadrat("--version").stdout.split()[1]
        self.assertTrue((SOURCE / "debian/changelog").read_text().startswith(f"quadrat ({version})"))
        self.assertTrue((SOURCE / "NEWS").read_text().startswith(f"quadrat {version}\n"))

    def test_the_package_needs_the_libraries_that_bootstrap_installs(self):
        wanted = (SOURCE / "bootstrap").read_text().split('build_packages="')[1].split('"')[0].split()
        declared = (SOURCE / "debian/control").read_text().replace(",", " ").split()
        self.assertEqual({name for name in wanted if name.endswith("-dev")}, {name for name in declared if name.endswith("-dev")})

    def test_every_data_set_has_a_credit_for_the_copyright_file(self):
        for data in (SOURCE / "scripts/data").glob("*.csv"):
            self.assertIn("\nSource:", data.with_suffix(".md").read_text(), data.name)


if __name__ == "__main__":
    unittest.main()
