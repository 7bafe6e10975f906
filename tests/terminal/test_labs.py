"""Each lab replays, alike on one thread and two, and the marking script gives the marks that it should."""
import json
import re
import unittest
from pathlib import Path

from shell import ShellTest

SCRIPTS = Path(__file__).resolve().parents[2] / "scripts"
LABS = sorted(SCRIPTS.glob("*.qd"))
MARKS = SCRIPTS / "marking/marks.qd"

RIGHT = """use cars
scalar average = mean(dist)
line = lm dist ~ speed
scalar per_ten = 10 * line$coefficients["speed", "estimate"]
root = lm sqrt(dist) ~ speed
car = predict root, at=[speed=20], interval=prediction
scalar typical = car$original[1, "fit"]
scalar shortest = car$original[1, "lower"]
scalar longest = car$original[1, "upper"]
"""


class Labs(ShellTest):
    def test_each_replays_alike_on_one_thread_and_two(self):
        self.assertGreaterEqual(len(LABS), 13)
        for lab in LABS:
            with self.subTest(lab.name):
                one, two = (self.run_quadrat("--read-only", "--threads", count, lab) for count in "12")
                self.assertEqual((one.returncode, one.stderr), (0, ""))
                self.assertEqual(one.stdout, two.stdout)

    def test_each_has_checks_a_plot_and_questions_in_order(self):
        for lab in LABS:
            with self.subTest(lab.name):
                text = lab.read_text(encoding="utf-8")
                numbers = [int(number) for number in re.findall(r"^# (\d+)\. ", text, re.M)]
                self.assertEqual(numbers, list(range(1, max(len(numbers), 5) + 1)))
                self.assertRegex(text, "\nassert ")
                self.assertRegex(text, "\nplot ")

    def test_each_is_reached_by_number_or_name_from_any_folder(self):
        for lab in LABS + sorted(SCRIPTS.glob("marking/*.qd")):
            with self.subTest(lab.name):
                shown = self.run_quadrat("-e", f"lab {lab.stem.lstrip('0123456789_')}, copy")
                self.assertEqual((shown.returncode, (self.folder / lab.name).read_bytes()), (0, lab.read_bytes()))
        for number, lab in enumerate(LABS, 1):
            with self.subTest(lab.name):
                title = lab.read_text(encoding="utf-8").splitlines()[0][2:]
                self.assertIn(f"\n{title}\n", self.run_quadrat("-e", f"lab {number}").stdout)

    def test_a_run_leaves_its_results(self):
        run = self.run_quadrat("-e", "lab 1, run, quiet; print round(hearts$estimate, 2)")
        self.assertEqual(run.stdout.splitlines()[-1], "-2.12")

    def test_the_regression_that_lab_12_asks_for_mends_the_slope(self):
        statement = re.search(r"`(impute [^`]*method=regression)`", LABS[11].read_text(encoding="utf-8"))[1]
        run = self.run_quadrat("-e", f"lab 12, run, quiet; {statement}; m = lm log_ozone ~ Solar.R + Wind + Temp",
                               "-e", 'print m$coefficients["Temp", "estimate"]')
        self.assertAlmostEqual(float(run.stdout.splitlines()[-1]), 0.0492, delta=0.002)

    def test_a_copy_spares_the_students_work(self):
        self.assertEqual(self.run_quadrat("--read-only", "-e", "lab 1, copy").returncode, 1)
        self.assertEqual(self.files(), [])
        self.write(LABS[0].name, "mine")
        self.assertIn("replace", self.run_quadrat("-e", "lab 1, copy").stderr)
        self.assertEqual(self.read(LABS[0].name), "mine")


class Marking(ShellTest):
    def mark(self, answers):
        """The points for each award, and its remark."""
        self.write("student.qd", answers)
        run = self.run_quadrat("--read-only", "--json", "student.qd", MARKS)
        self.assertEqual(self.files(), ["student.qd"])
        sheet = json.loads(run.stdout.splitlines()[-1])
        rows = sheet["tables"]["marks"]["rows"]
        self.assertEqual(sheet["values"], {"points": sum(row[1] for row in rows), "out_of": 10})
        return [row[1] for row in rows], [row[3] for row in rows]

    def test_a_right_answer_has_every_point(self):
        self.assertEqual(self.mark(RIGHT), ([1, 1, 1, 1, 2, 1, 2, 1], [None] * 8))

    def test_the_plain_call_ends_with_the_total(self):
        self.write("student.qd", RIGHT)
        run = self.run_quadrat("--read-only", "student.qd", MARKS)
        self.assertEqual((run.returncode, run.stdout.splitlines()[-1]), (0, "Total: 10 of 10"))

    def test_another_method_and_rounded_numbers_do_as_well(self):
        answers = RIGHT.replace("lm dist", "glm dist") + "scalar average = 43.0; scalar per_ten = 39.3; scalar longest = 99.6"
        self.assertEqual(sum(self.mark(answers)[0]), 10)

    def test_wrong_answers_lose_their_own_points(self):
        points, remarks = self.mark(RIGHT.replace("mean(", "median(").replace(", interval=prediction", ""))
        self.assertEqual(points, [0, 1, 1, 1, 2, 1, 0, 1])
        self.assertEqual((remarks[0], remarks[6]), ("not right", "one car needs a prediction interval"))

    def test_the_wrong_scale_earns_a_part(self):
        self.assertEqual(self.mark(RIGHT.replace("$original", "$predictions"))[0], [1, 1, 1, 1, 2, 1, 2, 0])

    def test_a_failure_costs_only_what_needs_it(self):
        points, remarks = self.mark(RIGHT.replace("lm dist ~ speed", "lm dist ~ sped") + "save 'mine.csv'\nfor x in [1\n")
        self.assertEqual(points, [1, 0, 0, 0, 2, 1, 2, 1])
        self.assertIn("`line`", remarks[1])

    def test_the_students_names_and_settings_leave_the_marks_alone(self):
        for slip in ("quit", "set digits=1", "seed 9", "tutorial", "repeat 3", "print (1 +", "scalar near = 3",
                     "mark = lm dist ~ speed", "award true, points=5", 'plot dist ~ speed, file="a.svg"'):
            with self.subTest(slip):
                self.assertEqual(sum(self.mark(RIGHT + slip)[0]), 10)

    def test_read_only_goes_on_only_between_scripts(self):
        self.write("sum.qd", "print sum(x)\nprint oops\nprint 77\n")
        self.write("a.csv", "x\n1\n")
        for files in (["a.csv", "sum.qd"], ["sum.qd", "a.csv", "a.csv"]):
            run = self.run_quadrat("--read-only", *files)
            self.assertEqual((run.returncode, run.stdout.count("sum(x)"), run.stdout.count("77")), (1, 1, 0))

    def test_without_read_only_a_failure_says_that_nothing_was_marked(self):
        self.write("student.qd", "nonsense\n" + RIGHT)
        run = self.run_quadrat("student.qd", MARKS)
        self.assertEqual(run.returncode, 1)
        self.assertNotIn("Total", run.stdout)
        self.assertIn("marks.qd` was not run; --keep-going", run.stderr)

    def test_the_blank_sheet_earns_nothing(self):
        self.assertEqual(sum(self.mark((SCRIPTS / "marking/assignment.qd").read_text(encoding="utf-8"))[0]), 0)

    def test_the_manuals_loop_marks_a_class(self):
        loop = re.search(r"^    for f in .*?done$", (SCRIPTS.parent / "help/labs.md").read_text(encoding="utf-8"), re.S | re.M)
        (self.folder / "handed_in").mkdir()
        self.write("handed_in/a.qd", RIGHT)
        self.write("handed_in/b.qd", "nonsense\nscalar average = 42.98\n")
        self.assertEqual(self.run_shell("quadrat -e 'lab marks, copy' >/dev/null\n" + loop[0]).stdout,
                         "handed_in/a.qd: Total: 10 of 10\nhanded_in/b.qd: Total: 1 of 10\n")

    def test_a_column_is_no_answer(self):
        self.assertEqual(sum(self.mark("use cars; let average typical = 0; filter false")[0]), 0)


if __name__ == "__main__":
    unittest.main()
