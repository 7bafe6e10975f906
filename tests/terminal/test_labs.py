"""Each lab replays, alike on one thread and two, and the marking script gives the marks that it should."""
import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parents[2] / "scripts"
LABS = sorted(SCRIPTS.glob("*.qd"))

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


def quadrat(*arguments, folder=None):
    return subprocess.run([os.environ["QUADRAT"], *arguments], cwd=folder, stdin=subprocess.DEVNULL,
                          capture_output=True, encoding="utf-8", check=False)


class Labs(unittest.TestCase):
    def test_each_replays_alike_on_one_thread_and_two(self):
        self.assertGreaterEqual(len(LABS), 12)
        for lab in LABS:
            with self.subTest(lab.name):
                one, two = (quadrat("--read-only", "--threads", count, lab) for count in "12")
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


class Marking(unittest.TestCase):
    def mark(self, answers):
        """The points for each award, and its remark."""
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "student.qd").write_text(answers, encoding="utf-8")
            run = quadrat("--read-only", "--keep-going", "--json", "student.qd", SCRIPTS / "marking/marks.qd", folder=folder)
            self.assertEqual(os.listdir(folder), ["student.qd"])
        sheet = json.loads(run.stdout.splitlines()[-1])
        rows = sheet["tables"]["marks"]["rows"]
        self.assertEqual(sheet["values"], {"points": sum(row[1] for row in rows), "out_of": 10})
        return [row[1] for row in rows], [row[3] for row in rows]

    def test_a_right_answer_has_every_point(self):
        self.assertEqual(self.mark(RIGHT), ([1, 1, 1, 1, 2, 1, 2, 1], [None] * 8))

    def test_the_plain_call_ends_with_the_total(self):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "student.qd").write_text(RIGHT, encoding="utf-8")
            run = quadrat("--read-only", "student.qd", SCRIPTS / "marking/marks.qd", folder=folder)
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

    def test_the_blank_sheet_earns_nothing(self):
        self.assertEqual(sum(self.mark((SCRIPTS / "marking/assignment.qd").read_text(encoding="utf-8"))[0]), 0)

    def test_a_column_is_no_answer(self):
        self.assertEqual(sum(self.mark("use cars; let average typical = 0; filter false")[0]), 0)


if __name__ == "__main__":
    unittest.main()
