"""--report and `report`: what the document holds, that users' text stays text, and what it will not write over."""
import hashlib
import html.parser
import re
import unittest

from shell import ShellTest
from tmux_driver import TerminalTest

SCRIPT = """#!/usr/bin/env quadrat
# Stopping

# One paragraph
# in two lines, with `code`.
#
## A heading
# 1. An item that
#    goes on.
# - Another.
#
#     kept   as typed
use cars  # beside it
seed 42
lm dist ~ speed, quiet
print mean(dist)
print oops
# The end.
"""

AWKWARD = "<script>alert(1)</script> | *a* [b](javascript:c) ![d](http://example.com/e.png) &amp; </pre></svg>"


class Page(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.texts = [], [], []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes += attrs

    def handle_data(self, data):
        self.texts.append(data)


class Reports(ShellTest):
    def report(self, script, name, *options):
        self.write("a.qd", script)
        self.last = self.run_quadrat("a.qd", "--keep-going", "--report", name, *options)
        return self.read(name)

    def test_markdown(self):
        body, about = self.report(SCRIPT, "a.md", "--set", "k=2").split("## About this run")
        self.assertEqual(self.last.returncode, 1)
        self.assertEqual(body.split("\n\n")[1:-3], [
            "# Stopping", "One paragraph in two lines, with `code`.", "## A heading", "1. An item that goes on.",
            "- Another.", "```\nkept   as typed\n```", "```quadrat\nuse cars  # beside it\n```", "cars: 50 rows, 2 columns",
            "```quadrat\nseed 42\n```", "```quadrat\nlm dist ~ speed, quiet\n```", "```quadrat\nprint mean(dist)\n```",
            "42.98", "```quadrat\nprint oops\n```"])
        self.assertRegex(body, r"\*\*Error:\*\* .*`oops`.*\n\nThe end.\n\n$")
        for fact in (self.run_quadrat("--version").stdout.strip(), "seed 42", "`k=2`", "cars (built in)",
                     hashlib.sha256(SCRIPT.encode()).hexdigest()):
            self.assertIn(fact, about)

    def test_the_first_seed_is_named_once(self):
        self.assertIn("from seed 1, then seed 2, then seed 1.", self.report("seed 1; seed 2; seed 1", "a.md"))

    def test_figures_have_ids_of_their_own(self):
        text = self.report("use iris\nplot Petal.Width ~ Sepal.Width\nplot hist Petal.Width\n", "a.html")
        ids = [value for name, value in Page(text).attributes if name == "id"]
        self.assertEqual(len(ids), len(set(ids)))
        figures = re.findall(r"(?s)<svg.*?</svg>", text)
        self.assertEqual(len(figures), 2)
        for figure in figures:
            used = set(re.findall(r'(?:href="|url\()#([^")]+)', figure))
            self.assertTrue(used and used <= set(re.findall(r' id="([^"]+)', figure)))

    def test_many_points_make_a_small_figure_alike_on_any_threads(self):
        script = "new 15000\nlet x = rnorm()\nlet y = rnorm()\nplot y ~ x\nplot hist x\n"
        text = self.report(script, "a.html", "--threads", "1")
        self.assertIn("data:image/png", text)
        self.assertLess(len(text), 1500000)
        self.assertEqual(text, self.report(script, "a.html", "--threads", "3"))

    def awkward_script(self):
        self.write("<b>.csv", f'"{AWKWARD}",y\n"{AWKWARD}",1\nb,2\n')
        return f'# {AWKWARD}\n\n# - {AWKWARD}\nuse "<b>.csv"\nlist\nplot y ~ `{AWKWARD}`\nprint "{AWKWARD}" + ``` {AWKWARD}\n'

    def test_text_stays_text_in_html(self):
        page = Page(self.report(self.awkward_script(), "a.html"))
        self.assertIn("svg", page.tags)
        self.assertFalse({"script", "a", "b", "img", "em"} & set(page.tags))
        self.assertFalse([value for name, value in page.attributes if name.endswith(("href", "src")) and value[0] != "#"])
        self.assertEqual([text.strip() for text in page.texts].count(AWKWARD), 5)  # title twice, item, heading, cell

    def test_text_stays_text_in_markdown(self):
        text = self.report(self.awkward_script(), "a.md")
        self.assertIn("````quadrat\nprint", text)
        outside_code = re.sub(r"`[^`\n]+`", "", re.sub(r"(?ms)^(```+)\w*\n.*?^\1$", "", text.split("\n", 1)[1]))
        self.assertNotRegex(outside_code, r"(?<!\\)(<\S|\[|\*a|&)")

    def test_the_command_reports_the_run_so_far(self):
        self.write("inner.qd", '# Within\nprint 6 * 7\nreport "early.md"\n')
        self.run_quadrat("-e", 'run "inner.qd"; print 5 * 5; report "late.md"')
        self.assertRegex(self.read("early.md"), r"\nWithin\n\n```quadrat\nprint 6 \* 7\n```\n\n42\n\n## About")
        self.assertRegex(self.read("late.md"), r"(?s)\n42\n.*Saved early.md.*\n25\n\n## About.*inner.qd")

    def test_a_checksum_is_of_the_file_as_it_was_read(self):
        for rows in (3, 300000):
            data = "x\n" + "1234\n" * rows
            self.write("d.csv", data)
            text = self.report('use "d.csv"\nlet x = 1\nsave "d.csv", replace\n', "a.md")
            self.assertIn(hashlib.sha256(data.encode()).hexdigest(), text)

    def test_long_runs_and_large_tables_are_cut_and_say_so(self):
        text = self.report("for i in seq(1, 1003); print i; end\n"
                           "new 900\nlet x = row(); let y = 1\nlist\ntranspose, names=x\nlist\n", "a.md")
        self.assertIn("\n1000\n\n… and 3 more from this loop", text)
        self.assertRegex(text, r"(?s)and \d+ more rows.*and \d+ more columns")

    def test_results_that_were_let_go_are_still_there(self):
        text = self.report("".join(f"print {i}\n" for i in range(5100)), "a.md")
        self.assertEqual(re.findall(r"(?m)^\d+$", text), [str(i) for i in range(5100)])

    def test_only_a_report_is_written_over(self):
        self.write("notes.md", "mine")
        self.write("a.qd", 'save "ran.qd"\n')
        (self.folder / "link.html").symlink_to("a.qd")
        for name in ("notes.md", "link.html", "a.qd", "a.txt", "absent/a.html"):
            self.assertEqual(self.run_quadrat("a.qd", "--report", name).returncode, 2, name)
        self.assertEqual((self.read("notes.md"), self.files()), ("mine", ["a.qd", "link.html", "notes.md"]))
        self.assertIn("`replace`", self.run_quadrat("-e", 'report "notes.md"').stderr)

    def test_replace_spares_what_the_run_has_read(self):
        self.write("d.md", "x\n1\n")
        self.assertIn("data of this run", self.run_quadrat("-e", 'use "d.md"; report "./d.md", replace').stderr)
        self.assertEqual(self.read("d.md"), "x\n1\n")

    def test_read_only_allows_the_report_that_the_caller_asks_for(self):
        self.assertIn("--read-only", self.report('report "b.md"\n', "a.md", "--read-only"))
        self.assertNotIn("b.md", self.files())


class Workbench(TerminalTest):
    def test_a_report_on_the_way_and_one_on_leaving(self):
        self.start("--report", "end.html")
        self.enter("# My notes")
        self.enter("use cars")
        self.see("cars: 50 rows")
        self.enter("plot dist ~ speed")
        self.see("Drawn in")
        self.enter('report "now.md"')
        self.see("Saved now.md")
        self.assertRegex((self.home / "now.md").read_text(), r"(?s)\n# My notes\n.*plot dist ~ speed.*┤")
        self.leave()
        self.assertRegex((self.home / "end.html").read_text(), r"(?s)<h1>My notes</h1>.*<svg.*Saved now.md")


if __name__ == "__main__":
    unittest.main()
