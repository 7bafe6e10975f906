"""Opening files that are made here: piped, packed, damaged, or with a late surprise."""
import gzip
import json
import os
import struct
import subprocess
import time
import unittest
import zipfile
from pathlib import Path

from shell import ShellTest

PROGRAM = os.path.abspath(os.environ.get("QUADRAT", "build/quadrat"))
DATA = Path(__file__).parent / "data" / "files"


class Opening(ShellTest):
    def run_script(self, script, piped=b""):
        done = subprocess.run([PROGRAM, "--json", "--keep-going", "-e", script],
                              input=piped, capture_output=True, cwd=self.folder)
        self.assertIn(done.returncode, (0, 1), done.stderr)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def opened(self, name, content, then=""):
        (self.folder / name).write_bytes(content)
        return self.run_script(f'use "{name}"{then}')

    def refusal(self, name, content):
        return self.opened(name, content)[0]["error"]["message"]

    def test_a_file_that_is_shortened_while_it_is_read(self):
        content = b"a,b\n" + b"123456,abcdef\n" * 200_000
        path = self.folder / "log.csv"
        path.write_bytes(content)
        script = 'use "log.csv";' * 40
        with subprocess.Popen([PROGRAM, "--keep-going", "-e", script], cwd=self.folder,
                              stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as reader:
            while reader.poll() is None:
                path.write_bytes(content)
                time.sleep(0.002)
        self.assertIn(reader.returncode, (0, 1))

    def test_a_file_of_nothing_but_separators_is_empty(self):
        for separator in b",;\t":
            self.assertIn("empty", self.refusal("blank.csv", b"\n" + (bytes([separator]) * 2 + b"\n") * 2))

    def workbook(self, rows, properties="", formats=()):
        def links(*pairs):
            items = "".join(f'<Relationship Id="{kind}" Type="x/{kind}" Target="{part}"/>' for kind, part in pairs)
            return f"<Relationships>{items}</Relationships>"

        codes = "".join(f'<numFmt numFmtId="{200 + i}" formatCode="{code}"/>' for i, code in enumerate(formats))
        styles = "".join(f'<xf numFmtId="{200 + i}"/>' for i in range(len(formats)))
        with zipfile.ZipFile(self.folder / "made.xlsx", "w") as book:
            book.writestr("_rels/.rels", links(("officeDocument", "xl/book.xml")))
            book.writestr("xl/book.xml", f'<workbook><workbookPr {properties}/><sheet name="S" r:id="worksheet"/></workbook>')
            book.writestr("xl/_rels/book.xml.rels", links(("worksheet", "/xl/s.xml"), ("styles", "y.xml")))
            book.writestr("xl/y.xml", f'<s><numFmts>{codes}</numFmts><cellXfs>{styles}<xf quotePrefix="1"/></cellXfs></s>')
            book.writestr("xl/s.xml", "<worksheet>" + "".join(f"<row>{row}</row>" for row in rows) + "</worksheet>")
        opened, listed = self.run_script('use "made.xlsx", header=false; list')
        return opened["error"]["message"] if "error" in opened else listed["tables"]["data"]["rows"]

    def test_standard_input(self):
        for piped in b"x\n1\n2", gzip.compress(b"x\n1\n2\n"):
            self.assertEqual(self.run_script('use "-"; print sum(x)', piped)[1]["values"]["value"], 3)

    def test_a_file_that_ends_with_its_page(self):
        content = b"x\n" + b"1\n" * 32766 + b"25"
        self.assertEqual(self.opened("a.csv", content, "; print sum(x)")[1]["values"]["value"], 32791)

    def test_either_order_of_utf16(self):
        for encoding in "utf-16-le", "utf-16-be":
            listed = self.opened("a.txt", "\ufeffä\tb\r\n1\t体\r\n".encode(encoding), "; list")[1]["tables"]["data"]
            self.assertEqual(listed, {"columns": ["ä", "b"], "rows": [[1, "体"]]})

    def test_late_faults_are_given_their_lines(self):
        head = b"a,b\n" + b"1,x\n" * 100000
        self.assertRegex(self.refusal("a.csv", head + b"2,\xe9\n"), "line 100002 .*encoding")
        self.assertRegex(self.refusal("a.csv", head + b'2,"y\n3,z\n'), "quote .* line 100002 ")
        self.assertRegex(self.refusal("a.csv", head + b"2,y,z\n"), "line 100002 ")

    def test_late_values_decide_the_decimal_mark(self):
        head = b"a;b\n" + b"1.250;1\n" * 20000
        self.assertEqual(self.opened("a.csv", head + b"1;0,5\n", "; print max(a)")[1]["values"]["value"], 1250)
        self.assertEqual(self.opened("a.csv", head + b"1;0.5\n", "; print max(a)")[1]["values"]["value"], 1.25)
        self.assertIn("decimal", self.refusal("a.csv", head + b"1;1,500\n"))

    def test_what_is_no_table(self):
        self.assertIn("binary", self.refusal("a.csv", bytes(range(256))))
        self.assertIn(".xlsx", self.refusal("a.csv", (DATA / "trap_survey.xlsx").read_bytes()))
        self.assertIn("not a workbook", self.refusal("a.xlsx", b"a,b\n1,2\n"))
        self.assertIn("unpacks to over", self.refusal("a.csv.gz", gzip.compress(b"1" * 2**20) * 2000))

    def test_a_file_that_is_cut_short_is_refused_or_whole(self):
        for name in "trap_ponds.csv.gz", "trap_survey.xlsx", "trap_answers.sav", "trap_answers.dta":
            content = (DATA / name).read_bytes()
            whole = self.opened(name, content, "; list")[1]["tables"]
            for size in range(2, len(content), len(content) // 60):
                (self.folder / f"cut{size}{name}").write_bytes(content[:size])
            cuts = sorted(path.name for path in self.folder.glob(f"cut*{name}"))
            results = self.run_script("; ".join(f'use "{cut}"; list' for cut in cuts))
            for cut, opened, listed in zip(cuts, results[::2], results[1::2]):
                if "error" in opened:
                    self.assertIn(cut, opened["error"]["message"])
                else:
                    self.assertEqual(listed["tables"], whole, cut)

    def test_workbook_dates(self):
        formats = "yyyy-mm-dd", "mmm", "h:mm", "[mm]", "0.0 &quot;days&quot;", "[Red]0"
        row = "".join(f'<c s="{style}"><v>59</v></c>' for style in range(len(formats)))
        self.assertEqual(self.workbook([row], formats=formats), [["1900-02-28"] * 2 + [59] * 4])
        self.assertEqual(self.workbook(['<c s="0"><v>0.75</v></c>'], 'date1904="1"', ["d/m/yy"]), [["1904-01-01"]])

    def test_rarer_workbook_dates(self):
        written_out = [f'<c t="d"><v>{day}</v></c>' for day in ("2024-03-09T13:05:00.000Z", "2024-03-11")]
        self.assertEqual(self.workbook(written_out), [["2024-03-09"], ["2024-03-11"]])
        serials = [f'<c s="0"><v>{serial}</v></c>' for serial in (60, 61)]
        self.assertEqual(self.workbook(serials, formats=["yyyy-mm-dd"]), [["1900-02-29"], ["1900-03-01"]])
        row = "".join(f'<c s="{style}"><v>59</v></c>' for style in range(3))
        self.assertEqual(self.workbook([row], formats=[r"0\d", "0_d", "*d0"]), [[59] * 3])

    def test_damaged_workbooks(self):
        for rows, cause in ([], "empty"), (["<c><v>1</c>"], "not sound XML"), (["<a>" * 300 + "</a>" * 300], "too deeply"):
            self.assertIn(cause, self.workbook(rows))

    def test_an_spss_file_with_text_codes_and_no_count_of_rows(self):
        def variable(name, width, *missing):
            form = 0x010800 if width else 0x050802
            texts = b"".join(each.ljust(8) for each in (name, *missing))
            return struct.pack("<6i", 2, width, 0, len(missing), form, form) + texts

        def labels(position, **texts):
            pairs = b"".join(code.encode().ljust(8) + bytes([len(text)]) + text.encode().ljust(7) for code, text in texts.items())
            return struct.pack("<2i", 3, len(texts)) + pairs + struct.pack("<3i", 4, 1, position)

        header = b"$FL2".ljust(64) + struct.pack("<5id", 2, 3, 0, 0, -1, 100) + b"01 Jan 2400:00:00".ljust(84)
        variables = variable(b"SEX", 8, b"x") + variable(b"SITE", 8) + variable(b"SCORE", 0)
        meanings = labels(1, m="Male", f="Woman", x="Refused") + labels(2, n="North") + struct.pack("<2i", 999, 0)
        rows = (b"m", b"n", 1.5), (b"f", b"s", -99), (b"x", b"n", 3)
        cases = b"".join(sex.ljust(8) + site.ljust(8) + struct.pack("<d", score) for sex, site, score in rows)
        _, listed, counted = self.opened("a.sav", header + variables + meanings + cases * 2, ", na=-99; list; table SEX")
        self.assertEqual(listed["tables"]["data"]["rows"], [["Male", "n", 1.5], ["Woman", "s", None], [None, "n", 3]] * 2)
        self.assertEqual([row[:2] for row in counted["tables"]["cells"]["rows"]], [["Woman", 2], ["Male", 2]])

    def test_a_compressed_spss_file_with_no_count_of_rows(self):
        self.run_script('use iris; save "counted.sav"')
        content = bytearray((self.folder / "counted.sav").read_bytes())
        self.assertEqual(struct.unpack_from("<3i", content, 72), (1, 0, 150))  # compression, weight, rows
        struct.pack_into("<i", content, 80, -1)
        self.assertEqual(self.opened("a.sav", content)[0]["values"]["rows"], 150)

    def test_workbook_texts(self):
        texts = ["<t> NA </t>", "<r><t>a_x000D_</t></r><r><t>_x005F_x0041_</t></r><rPh><t>no</t></rPh>"]
        rows = [f'<c s="{style}" t="inlineStr"><is>{text}</is></c>' for style in (0, 1) for text in texts]
        self.assertEqual(self.workbook(rows, formats=["0"]), [[None], ["a\r_x0041_"], [" NA "], ["a\r_x0041_"]])

    def test_spreadsheet_dates_are_noticed_by_their_name_or_their_range(self):
        rows = [f"{12000 + 900 * i},{45000 + 7 * i},{30000 + 3000 * i},45000,{9000 + i}" for i in range(8)]
        (self.folder / "a.csv").write_text("\n".join(["dob,visit,salary,fee,births", *rows]))
        notes = [note for note in self.run_script('use "a.csv"')[0]["notes"] if "25569" in note]
        self.assertRegex("".join(notes), "^If the numbers in `dob` and `visit` are")


if __name__ == "__main__":
    unittest.main()
