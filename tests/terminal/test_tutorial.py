"""Lessons, from piped scripts and at the prompt."""

import json
import re
import subprocess
import unittest
from pathlib import Path

from shell import ShellTest
from tmux_driver import PROGRAM, TerminalTest

LESSONS = sorted((Path(__file__).resolve().parents[2] / "scripts" / "lessons").glob("*.qd"))

# A lesson and a step, then answers that are right, and answers that are wrong.
ANSWERS = [
    ("basics", 1, ['use "birthwt"', "b = use birthwt"], ["use cars", "datasets"]),
    ("basics", 2, ["summary (bwt)", "summary bwt if age > 0"], ["summary lwt", "summary", "summary bwt if age > 20"]),
    ("basics", 3, ["s = summary bwt, by=[smoke], quiet"], ["summary bwt", "summary bwt, by=ht"]),
    ("basics", 4, ["list if 1500 > bwt", "list if !(bwt >= 1500)"], ["list", "list if bwt > 1500", "list age if bwt < 1500"]),
    ("basics", 5, ["let kg = lwt * (1 / 2.2)", "let half = lwt / 2; let kg = half / 1.1", "let kg = 0; let kg = lwt / 2.2"],
     ["let kg = lwt * 2.2", "let kilos = lwt / 2.2", "let kg = lwt / 2.2 if age > 20"]),
    ("basics", 6, ["plot scatter bwt ~ lwt / 2.2", "plot bwt ~ kg, smooth=line"], ["plot kg ~ bwt", "plot bwt ~ lwt"]),
    ("basics", 7, ["ttest bwt ~ smoke, level=0.95"], ["ttest bwt ~ smoke, equal", "ranktest bwt ~ smoke", "ttest bwt smoke"]),
    ("basics", 8, ["m = lm bwt ~ kg + smoke", "m = lm bwt ~ 1 + I(lwt / 2.2) + factor(smoke)"],
     ["lm bwt ~ smoke + kg", "fit = lm bwt ~ smoke + kg", "m = lm bwt ~ smoke * kg", "scalar m = 1"]),
    ("basics", 9, ["plot m", "m = lm bwt ~ kg + smoke; plot residuals"], ["plot qq m", "lm bwt ~ kg; plot residuals"]),
    ("basics", 10, ["print cor(bwt, m$fitted)^2"], ["print m$adj_r2", "print 0.07", "print m"]),
    ("data", 2, ["filter Ozone > 0", "filter complete(Ozone)"], ["filter complete()", "filter missing(Ozone)"]),
    ("data", 3, ["select -Solar.R"], ["drop Wind", "drop Solar.R Wind", "list"]),
    ("data", 6, ['let air = "fair"; let air = "poor" if Ozone > 70'], ['let air = ifelse(Ozone > 70, "fair", "poor")']),
    ("data", 8, ["sort (0 - Ozone)"], ["sort Ozone"]),
    ("data", 10, [], ["use airquality"]),
    ("groups", 4, ["let dose = factor(dose)"], ["factor dose, ref=2", "factor dose, coding=sum"]),
    ("groups", 5, ["m = lm len ~ dose + supp + dose:supp"], ["m = lm len ~ supp + dose"]),
    ("groups", 6, ["m = lm len ~ dose * supp; anova"], ["m = lm len ~ dose + supp; anova"]),
    ("regression", 3, ["plot line"], ["plot qq line"]),
    ("regression", 5, ["let v = log(Volume); both = lm v ~ log(Height) + log(Girth)"], ["both = lm Volume ~ Girth + Height"]),
    ("regression", 8, ["predict both, at=[Height=75, Girth=12]"], ["predict both, at=[Girth=12]"]),
    ("simulation", 2, ["let iq = 100 + 15 * rnorm()", "let iq = rnorm(); let iq = rnorm(sd=15, mean=100)"],
     ["let iq = rnorm(15, 100)"]),
    ("tables", 2, [], ["t = table low smoke", "t = table smoke ht"]),
    ("tables", 4, ["m = glm low ~ lwt + smoke, family=binomial, link=logit"], ["m = glm low ~ smoke + lwt"]),
]

PONDS = """# Ponds
use "ponds.csv"

# Task: Draw it with a line.
plot newts ~ depth, smooth=line

# Task: Make `k` above 2.
# Hint: Any *such*
# number.
scalar k = 3
assert k > 2, message="that is too small"

let twice = 2 * depth
save "written.csv"
# Task: Sum `twice`.
print sum(twice)
"""


class Piped(ShellTest):
    def run_script(self, script, *options):
        run = subprocess.run([PROGRAM, "--keep-going", *options], input=script, cwd=self.folder, capture_output=True,
                             encoding="utf-8", check=False)
        self.assertIn(run.returncode, (0, 1), run.stderr)
        return run.stdout + run.stderr

    def records(self, script):
        return [json.loads(line) for line in self.run_script(script, "--json").splitlines()]

    def replies(self, script):
        """The values of the tutor's replies, to a script that must run."""
        records = self.records(script)
        self.assertEqual([record for record in records if "error" in record], [])
        return [record["values"] for record in records if record["command"] == "tutorial"]

    def test_model_answers_pass_and_every_step_can_be_skipped(self):
        listed = self.records("tutorial list")[0]["tables"]["lessons"]["rows"]
        self.assertEqual([row[0] for row in listed], [lesson.stem for lesson in LESSONS])
        for lesson in LESSONS:
            with self.subTest(lesson.stem):
                text = lesson.read_text(encoding="utf-8")
                steps = text.count("# Task:")
                replies = self.replies(f"tutorial {lesson.stem}\n" + text[text.index("# Task:"):])
                self.assertEqual([reply.get("right") for reply in replies], [None] + [1] * steps)
                self.assertEqual(replies[-1]["finished"], 1)
                self.assertEqual(self.replies(f"tutorial {lesson.stem}" + "; tutorial skip" * steps)[-1]["finished"], 1)

    def test_results_are_judged_and_not_spellings(self):
        for lesson, step, right, wrong in ANSWERS:
            for answer in right + wrong:
                with self.subTest(answer):
                    replies = self.replies(f"tutorial {lesson}, step={step}\n{answer}")
                    self.assertEqual(replies[-1]["right"], answer in right)

    def test_a_spoilt_table_can_be_undone_or_reset(self):
        spoilt = "tutorial data, step=2; filter Ozone > 50\n"
        self.assertIn("The table has 34 rows, and should have 116.", self.run_script(spoilt))
        self.assertIn("`tutorial reset` restores it", self.run_script(spoilt))
        self.assertIn("`tutorial reset`", self.run_script("tutorial, step=4; let own = 1; list if bwt < 1500"))
        for remedy in ("undo", "tutorial reset"):
            self.assertEqual(self.replies(f"{spoilt}{remedy}; filter Ozone > 0")[-1]["right"], 1)
        self.assertEqual(self.records("use cars; tutorial data; tutorial stop; undo")[-1]["values"]["rows"], 50)

    def test_plain_english_is_shown_the_way(self):
        for slip, way in [("summary bwt by smoke", "`, by=g`"), ("ttest bwt BY smoke", "`y ~ g`"),
                          ("list where bwt < 1500", "with `if`")]:
            self.assertIn(way, self.records(f"use birthwt; {slip}")[-1]["error"]["message"])

    def test_a_skipped_answer_takes_effect(self):
        records = self.records("tutorial basics, step=8; tutorial skip; tutorial stop; print sum(bwt - m$fitted)")
        self.assertEqual(records[1]["values"]["answer"], "m = lm bwt ~ smoke + kg")
        self.assertAlmostEqual(records[-1]["values"]["value"], 0, 6)

    def test_saved_statements_come_to_the_same_step(self):
        self.records('tutorial; use birthwt; nonsense; summary lwt; tutorial skip; summary bwt, by=smoke; save "kept.qd"')
        self.assertEqual(self.replies((self.folder / "kept.qd").read_text())[-1]["step"], 4)
        self.assertEqual(self.replies('run "kept.qd"; tutorial')[-1]["step"], 4)

    def test_a_failed_script_leaves_the_step(self):
        (self.folder / "half.qd").write_text("use birthwt\nassert false\n")
        self.assertEqual(self.records('tutorial; run "half.qd"; tutorial')[-1]["values"]["step"], 1)

    def test_a_lecturers_lesson(self):
        (self.folder / "week").mkdir()
        (self.folder / "week" / "ponds.csv").write_text("depth,newts\n1,3\n2,4\n4,9\n")
        answers = ('tutorial "week/ponds.qd"; tutorial hint; plot newts ~ depth; plot newts ~ depth, smooth=line\n'
                   "tutorial hint; scalar k = 1; scalar k = 50; print 14")
        for line_end in ("\n", "\r\n"):
            (self.folder / "week" / "ponds.qd").write_bytes(PONDS.replace("\n", line_end).encode())
            self.assertEqual([reply["right"] for reply in self.replies(answers) if "right" in reply], [0, 1, 0, 1, 1])
            printed = self.run_script(answers)
            for words in ("Hint: use `plot`", "Hint: Any *such* number.", "Not yet. That is too small."):
                self.assertIn(words, printed)
        self.assertFalse((self.folder / "week" / "written.csv").exists())

    def test_faulty_lessons_are_refused(self):
        for text, message in [
            ("", "has no title"),
            ("# T\nuse cars", "sets no task"),
            ("# T\n# Task: a", "has no answer"),
            ("# T\n# Task: a\n# Task: b\nprint 1", "bad.qd:3:1: error: the task before"),
            ("# T\nprint 1\n# Hint: a\nprint 1", "bad.qd:3:1: error: a task has one hint"),
            ("# T\nuse cars\n# Task: a\nprint mean(sped)", "bad.qd:4:12: error: no column `sped`"),
            ("# T\n# Task: a\nprint (", "bad.qd:3:"),
            ("# T\n# Task: a\nquit", "cannot stand in a lesson"),
            ('# T\n# Task: a\ntutorial "bad.qd"', "cannot stand in a block or a lesson"),
        ]:
            with self.subTest(message):
                (self.folder / "bad.qd").write_text(text)
                printed = self.run_script('tutorial "bad.qd"; tutorial hint')
                self.assertIn(message, printed)
                self.assertIn("no lesson is under way", printed)


class AtThePrompt(TerminalTest):
    def follow_the_first_lesson(self, *options):
        self.start(*options)
        self.see("New here\\? tutorial")
        self.enter("tutorial")
        answers = re.findall(r"^[^#\n].*", LESSONS[0].read_text(encoding="utf-8"), re.M)
        for step, answer in enumerate(answers, 1):
            self.see(rf"^Step {step} of {len(answers)}\.")
            self.enter(answer)
        self.see("end of the lesson")
        self.leave()

    def test_in_panes(self):
        self.follow_the_first_lesson()

    def test_without_panes(self):
        self.follow_the_first_lesson("--plain")

    def test_a_resumed_run_comes_to_the_same_step(self):
        self.start()
        self.enter("tutorial; use birthwt; tutorial skip")
        self.see("^Step 3 of")
        self.tmux("run-shell", f"kill -HUP {self.pid()}")
        self.status()
        self.launch()
        self.see("Resume it")
        self.enter("y")
        self.see("The run is resumed")
        self.enter("summary bwt, by=smoke")
        self.see("^Step 4 of")
        self.leave()


if __name__ == "__main__":
    unittest.main()
