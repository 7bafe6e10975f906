"""`save` as a whole: what is in its files, by readers that are not quadrat's, and what happens when it fails."""

import csv
import html.parser
import json
import os
import resource
import signal
import subprocess
import unittest
import zipfile
from pathlib import Path
from xml.etree import ElementTree

from shell import ShellTest

QUADRAT = os.path.abspath(os.environ.get("QUADRAT", "build/quadrat"))
SHEET = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
AWKWARD = '''input
text,x,day
"=1+1",0.30000000000000004,2024-03-09
"NA",1e300,
" <b>a|b</b> ""q"" $5_% \\end{tabular}",,1900-03-01
end
'''
MARKED = ' <b>a|b</b> "q" $5_% \\end{tabular}'


class Cells(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.texts.append(data)


class Save(ShellTest):
    def run_script(self, script, *options, **how):
        """The last statement's record."""
        command = [QUADRAT, "--json", *options, "-e", script]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=60, **how)
        self.assertIn(done.returncode, (0, 1), done.stderr)
        return json.loads(done.stdout.splitlines()[-1])

    def saved(self, script, name, options=""):
        self.assertNotIn("error", self.run_script(f'{script}\nsave "{name}"{options}'))
        return self.folder / name

    def assert_refused(self, script, *words, options=(), **how):
        message = self.run_script(script, *options, **how)["error"]["message"]
        for word in words:
            self.assertIn(word, message)

    def assert_noted(self, script, *words):
        notes = " ".join(self.run_script(script)["notes"])
        for word in words:
            self.assertIn(word, notes)

    def test_delimited_text(self):
        for name, separator in (("a.csv", ","), ("a.TSV", "\t")):
            with self.saved(AWKWARD, name).open(newline="") as file:
                rows = list(csv.reader(file, delimiter=separator))
            self.assertEqual(rows[0], ["text", "x", "day"])
            self.assertEqual(rows[1], ["=1+1", "0.30000000000000004", "2024-03-09"])
            self.assertEqual(rows[2:], [["NA", "1e+300", ""], [MARKED, "", "1900-03-01"]])

    def test_workbook_has_every_digit_and_no_formula(self):
        with zipfile.ZipFile(self.saved(AWKWARD, "a.xlsx")) as book:
            parts = {name: ElementTree.fromstring(book.read(name)) for name in book.namelist()}
        sheet = parts["xl/worksheets/sheet1.xml"]
        strings = [item.text for item in parts["xl/sharedStrings.xml"].iter(SHEET + "t")]
        cells = {
            cell.get("r"): strings[int(cell[0].text)] if cell.get("t") == "s" else float(cell[0].text)
            for cell in sheet.iter(SHEET + "c")
        }
        self.assertEqual([cells[at] for at in ("A2", "A4", "B2")], ["=1+1", MARKED, 0.1 + 0.2])
        self.assertEqual([cells["C2"], cells["C4"]], [45360, 61])
        self.assertEqual(list(sheet.iter(SHEET + "f")), [])

    def test_rows_left_out_leave_no_trace(self):
        people = "input\nname,age\nAnn,30\nSecret,40\nend\nfilter age < 35"
        for name in ("a.sav", "a.dta"):
            self.assertNotIn(b"Secret", self.saved(people, name).read_bytes())
        with zipfile.ZipFile(self.saved(people, "a.xlsx")) as book:
            self.assertNotIn(b"Secret", book.read("xl/sharedStrings.xml"))

    def test_labels_and_condition(self):
        path = self.saved("input\nx,who\n1,a\n2,b\nend\nsave 'in.csv'\nuse 'in.csv', labels=who", "a.csv", " if x > 1")
        self.assertEqual(path.read_text(), "who,x\nb,2\n")

    def test_text_stays_text_when_typeset(self):
        page = Cells(self.saved(AWKWARD, "a.html").read_text())
        self.assertIn(MARKED, page.texts)
        self.assertNotIn("b", page.tags)
        self.assertIn(r'\<b>a\|b\</b> "q" \$5\_% \\end\{tabular}', self.saved(AWKWARD, "a.md").read_text())
        latex = self.saved(AWKWARD, "a.tex").read_text()
        self.assertIn(r"\$5\_\% \textbackslash{}end\{tabular\}", latex)
        self.assertIn(r"$1\times10^{300}$", latex)

    def test_typeset_results_are_as_kept(self):
        script = "use haireye\nt = table Hair Sex, weights=Freq"
        for name in ("result.md", "result.html", "result.tex"):
            wanted = Path(__file__).with_name(name).read_text()
            self.assertEqual(self.saved(script, name, ", data=t").read_text(), wanted)

    def test_typeset_warnings_and_figures(self):
        fit = "use cars\nlet s_2 = 2 * speed\nm = lm dist ~ speed + s_2"
        self.assertIn(r"\textbf{Warning:} \texttt{s{\char95}2} cannot", self.saved(fit, "m.tex", ", data=m").read_text())
        figure = r'use cars; p = plot dist ~ speed, title="\end{flushleft} %"'
        latex = self.saved(figure, "p.tex", ", data=p").read_text()
        self.assertIn(r"\mbox{{\char92}end{\char123}flushleft{\char125}~{\char37}}\par", latex)
        self.assertTrue(latex.isascii() and latex.count(r"\end{flushleft}") == 1)
        self.assertIn(r"$-\infty$", self.saved("new 1\nlet x = -1 / 0", "i.tex").read_text())

    def test_table_of_a_result(self):
        fit = "use cars\nm = lm dist ~ speed"
        text = self.saved(fit, "m.md", ", data=m$coefficients, digits=3").read_text()
        self.assertRegex(text, r"\| speed +\| +3\.93\d* \| +0\.4\d+ \| +9\.46 \| +<0\.0001 \|")
        self.assert_refused(f'{fit}\nsave "m.csv", data=m', "m$coefficients")

    def test_script_has_what_succeeded(self):
        self.run_script('use cars\nlet y = nothing\nlet y = 2 * speed\nsave "a.qd"', "--keep-going")
        self.assertEqual((self.folder / "a.qd").read_text(), "# quadrat 1\nseed 1\nuse cars\nlet y = 2 * speed\n")

    def test_what_a_format_cannot_hold(self):
        names = "input\nbody mass,body_mass,Body_Mass,2nd,in,with\n1,2,3,4,5,6\nend\n"
        self.assert_noted(names + 'save "a.sav"', "`body mass` is `body_mass_1`", "`Body_Mass` is", "`v2nd`", "`with` is")
        self.assert_noted(names + 'save "a.dta"', "`body mass` is `body_mass_1`", "`in` is")
        self.assert_noted('use mtcars\nfactor cyl, ref=8\nsave "a.csv"', "order", "numbers", "`cyl`")
        self.assert_noted(AWKWARD + 'save "b.csv"', "formulas", "`text`")
        self.assert_refused('new 1\nlet x = 1 / 0\nsave "b.dta"', "`x`", "Inf", "row 1")
        self.assert_refused('new 1048576\nlet x = 1\nsave "b.xlsx"', "1048575", ".csv")
        self.assert_refused('new 1000001\nlet x = 1\nsave "b.md"', "typeset")
        self.assert_refused('use cars\nsave "b.xls"', ".xlsx")
        self.assert_refused('new 3\nsave "b.tsv"', "no columns")
        self.assertEqual(sorted(os.listdir(self.folder)), ["a.csv", "a.dta", "a.sav", "b.csv"])

    def test_replacing(self):
        old = self.folder / "old.csv"
        old.write_text("old")
        old.chmod(0o600)
        (self.folder / "link.csv").symlink_to(old)
        self.assert_refused('use cars\nsave "old.csv"', "replace")
        self.assert_refused('use cars\nsave "old.csv", replace', "read-only", options=["--read-only"])
        self.assert_refused('use cars\nsave "nowhere/a.csv"', "no folder `nowhere`")
        self.assertEqual(old.read_text(), "old")
        self.assertTrue(self.saved("use cars", "link.csv", ", replace").is_symlink())
        self.assertEqual((old.read_text()[:11], old.stat().st_mode & 0o777), ("speed,dist\n", 0o600))

    def test_full_disk_leaves_the_old_file(self):
        def little_room():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000))

        for extension in ("csv", "xlsx", "sav", "dta", "html"):
            old = self.folder / f"a.{extension}"
            old.write_text("old")
            script = f'new 60000\nlet x = runif()\nsave "{old.name}", replace'
            self.assert_refused(script, old.name, "make room", preexec_fn=little_room)
            self.assertEqual((old.read_text(), os.listdir(self.folder)), ("old", [old.name]))
            old.unlink()


if __name__ == "__main__":
    unittest.main()
