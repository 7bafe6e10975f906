"""The panes, read off the screen as a user would."""

import re
import unittest

from tmux_driver import DATA, TerminalTest

BRAILLE = "[\u2801-\u28ff]"


class Panes(TerminalTest):
    def fit_cars(self, *options):
        """The numbers are R's, for lm(dist ~ speed, cars)."""
        self.start(*options)
        self.see("Three things to try", "F1 help")
        self.enter(f'use "{DATA}/cars.c\t')
        self.see(r"\[Data\]", r"^ +speed +dist$", r"^1 +4 +2$", r"rows 1.\d+ of 50")
        self.type("m = lm di\t ~ sp\t")
        self.see("^> m = lm dist ~ speed$", r"^  lm y ~ ")
        self.press("Enter")
        shown = self.see(r"\[Model\]", r"min -29\.07 +q1 -9\.525 +median -2\.272 +q3 9\.215 +max 43\.20?$", r"0\.6511")
        model, console = shown.split("Console")
        self.assertRegex(model, r"speed +3\.932 +3\.097 +4\.768")
        self.assertRegex(console, r"\(Intercept\) +-17\.579\d* +6\.758\d* +-2\.60")
        self.assertRegex(console, r"speed +3\.932\d* +0\.41[56]\d* +9\.46")

    def read_residual_plot(self, point):
        """The residuals run from -29 to 43, and the largest is at a fitted value of 73, in a range of -2 to 81."""
        self.enter("plot resi\t")
        lines = self.see(r"\[Plot\]", "(?i)fitted", "Drawn in the Plot pane").split("Console")[0].splitlines()
        ticks = {int(tick[1]): row for row, line in enumerate(lines) if (tick := re.match(r" *(-?\d+) [┤┼+]", line))}
        axis = next(row for row, line in enumerate(lines) if re.match(r" +[└+][─┬+-]+$", line))
        across = {int(tick[0]): tick.end() - 1 for tick in re.finditer(r"\d+", lines[axis + 1])}
        self.assertLessEqual({-20, 0, 20, 40}, ticks.keys())
        self.assertGreaterEqual(ticks[-20] - ticks[40], 7)
        points = [(row, mark.start()) for row in range(ticks[40] - 1, axis) for mark in re.finditer(point, lines[row])]
        self.assertGreater(len(points), 35)
        self.assertTrue(any(row <= ticks[40] and across[60] < column < across[80] for row, column in points), lines)
        return "".join(lines)

    def test_a_regression_and_its_residuals_in_braille(self):
        self.fit_cars()
        self.read_residual_plot(BRAILLE + "|●")
        self.leave()

    def test_a_regression_and_its_residuals_in_ascii(self):
        self.fit_cars("--ascii")
        self.assertTrue(self.read_residual_plot("[o*O@#]").isascii())
        self.leave()

    def test_data_scrolls_under_its_header_and_labels(self):
        names = [f"column{i}" for i in range(1, 31)]
        rows = [",".join([f"site{row}"] + [str(row * 100 + i) for i in range(1, 31)]) for row in range(1, 501)]
        (self.home / "wide.csv").write_text("\n".join([",".join(["place", *names]), *rows]))
        self.start()
        self.enter('use "wid\t, labels=place')
        self.see(r"^place +column1 +column2", r"^site1 +101 +102", r"rows 1–\d+ of 500, columns 1–\d+ of 30")
        self.press("F2", "End", *["Right"] * 9)
        self.see(r"^place +column[2-9] .*column10$", r"^site500 .* 50010$", r"row 500 of 500, columns \d–10", "Esc prompt")
        self.press("F6", "Home")
        self.see(r"^site16 .* 1610$", without="Console")
        self.enter("print 6 * 7")
        self.see("Console", "^42$")
        self.leave()

    def test_long_output_is_shown_from_its_start(self):
        self.start("-i", "-e", "use cars; list")
        self.see(r"^> list$", r"^ *1 +4 +2$", r"more lines: PgDn")
        self.press("NPage")
        self.see(r"^20 +14 +26$", without="more lines")
        self.press("PPage", "PPage", "PPage", "PPage")
        self.see("^> use cars$")
        self.leave()

    def test_plots_are_paged_and_drawn_once(self):
        self.start("-i", "-e", "use cars; plot dist ~ speed, title='Older'; plot speed ~ dist, title='Newer'")
        shown = self.see("2/2", "^ *Newer$", BRAILLE)
        self.assertEqual(shown.count("└"), 1)
        self.press("F4", "PPage")
        self.see("1/2", "^ *Older$")
        self.press("F4", "PPage")
        self.see("^> use cars$", without=BRAILLE)
        self.press("NPage")
        self.see("1/2", BRAILLE)
        self.enter("for v in columns dist; plot {v} ~ speed; end")
        self.see("3/3", r"; end\nDrawn in the Plot pane")
        self.leave()

    def test_resizing_lays_everything_out_again(self):
        self.start("-i", "-e", "use mtcars; plot mpg ~ wt; list if hp > 300", variables="LINES=24 COLUMNS=80")
        self.see(r"mpg +cyl .* carb$")
        self.resize(200, 50)
        self.see(r"^─ Console .* │ ─ Plot", r"│ ─\[Data\]", "│.*" + BRAILLE)
        self.resize(40, 24)
        self.see(r"^ +mpg +cyl", r"^ +(\w+ +)*carb$", without=r"mpg .* carb")
        self.type("summary \t")
        for width, height in ((20, 5), (5, 2), (1, 1), (2, 30), (150, 3), (140, 14), (30, 13)):
            self.resize(width, height)
            self.press("F2", "F3", "F4", "F6", "F6")
            self.type(str(height % 10))
            self.see(rf"{height % 10}$" if width > 1 else "")
        self.resize(80, 24)
        self.see("^> summary 5210343$", r"\^D quit")
        self.leave()

    def test_wide_and_control_characters_keep_the_columns_aligned(self):
        (self.home / "odd.csv").write_text("name,n\n東京,1\nbarx\u0304,2\n\033[31mred,3\n", encoding="utf-8")
        self.start("odd.csv")
        self.see("^1  東京        1$", "^2  barx\u0304        2$", r"^3  \?\[31mred    3$")
        self.leave()
        self.start("odd.csv", variables="LANG=C")
        self.see(r"^1  \?\?\?\?        1$", r"^-\[Data\]-")
        self.enter("print sum(n * (name == '東京')) + 40")
        self.assertTrue(self.see("^41$").isascii())
        self.leave()

    def test_no_color(self):
        for variables, coloured in (("", True), ("NO_COLOR=1", False)):
            self.start(str(DATA / "cars.csv"), variables=variables)
            self.see("50 rows", "Three things to try")
            self.assertEqual(bool(re.search(r"\033\[(\d+;)*3[0-8]", self.tmux("capture-pane", "-p", "-e"))), coloured)
            self.leave()


if __name__ == "__main__":
    unittest.main()
