"""Looking at columns from keys, what the panes say of it, and terminals with little colour or no UTF-8."""

import contextlib
import os
import re
import unittest

from tmux_driver import TerminalTest


class Looking(TerminalTest):
    def test_keys_plot_summarise_and_fit(self):
        self.start()
        self.enter("use iris")
        self.press("F2", "#")
        self.see("^> summary Sepal.Length$", r"^Sepal.Length +150 +5\.84")
        self.press("+")
        self.see("^Mark the response")
        self.press("~", "Right", "#")
        self.see("Sepal.Length ~  row 1", "^> cor Sepal.Length Sepal.Width$", r"-0\.1176")
        self.press("$", "#")
        self.see("^> summary Sepal.Length, by=Species$", r"^virginica .* 6\.588")
        self.press("*")
        self.see(r"\[Plot\].*plot Sepal.Length ~ Species")
        self.press("F2", "~", "^", "+")
        self.see("^> multinom Species ~ Sepal.Length$")
        self.leave()

    def test_data_keeps_the_keys_under_a_plot_and_reads_a_named_table_in_place(self):
        self.resize(200, 50)
        self.start()
        self.enter("use cars; few = filter speed < 10")
        self.press("F2", "*", "Right", "*")
        self.see("2/2  plot dist", "^row 1: dist = 2$")
        self.press("F5", "Down", "Enter", "#")
        self.see("^> summary dist, data=few ", "^dist +6 ", "cars 50×2")
        self.leave()

    def test_the_cursor_stays_through_a_drop_and_an_undo(self):
        self.start()
        self.enter("input\nname a b c\nAnn 1 2 3\nBob 4 5 6\nCy 7 8 9\nend")
        self.press("F2", "Down", "Right", "Right", "-")
        self.see("^> drop b$", "^row 2, Bob: c = 6$")
        self.press("=", "C-u")
        self.see("^Undid `filter c == 6`", "^row 2, Bob: c = 6$")
        self.leave()

    def test_a_fit_has_its_measures_and_warnings_and_a_refit_on_other_rows_says_so(self):
        """R gives R² 0.6511 and AIC 419.2."""
        self.start()
        self.enter("use cars; let twice = 2 * speed; m = lm dist ~ speed + twice; filter speed > 10")
        self.press("F3", "F6", ".")
        self.see(r"n 50  R² 0\.6511  AIC 419\.2", "^Warning: .*twice", "^row 49 is chosen")
        self.press("DC")
        self.see(r"if row\(\) != 40$", "the table had 50 at that fit, and has 41 now")
        self.leave()

    def test_objects_tell_fits_apart_and_print_other_results(self):
        self.start()
        self.enter("use cars; scalar k = 6 * 7; m = lm dist ~ speed if speed > 10")
        self.press("F5", "Down", "Enter")
        self.see("^m +lm +lm dist ~ speed if speed > 10$", "^> print k\n42$")
        self.leave()

    def test_a_step_that_cannot_be_stopped_is_announced_and_changes_nothing(self):
        os.mkfifo(self.home / "slow.csv")
        self.start()
        self.enter("use cars")
        self.start_working('use "slow.csv"')
        self.press("C-c")
        self.see(r"^Stopping \d+ s  waiting for a library call")
        with contextlib.suppress(BrokenPipeError):
            (self.home / "slow.csv").write_text("x\n1\n")
        self.see("^error: cancelled", without="^Stopping")
        self.working = False
        self.enter("print sum(speed)")
        self.see("^770$")
        self.leave()

    def test_with_eight_colours_text_is_only_red_or_magenta(self):
        self.start()
        self.enter("use iris; plot Sepal.Length ~ Sepal.Width, by=Species")
        self.type("filter Species == 'a' | Sepal.Width > 2")
        self.see("> 2$", r"\[Plot\]")
        self.assertEqual(set(re.findall(r"[\[;](3[0-7])m", self.tmux("capture-pane", "-p", "-e"))), {"31", "35"})
        self.leave()

    def test_the_c_locale_gets_ascii_panes(self):
        self.start(variables="LANG=C")
        self.enter("use cars; lm dist ~ speed; plot residuals")
        for key, title in (("F2", "Data"), ("F3", "Model"), ("F4", "Plot"), ("F5", "Objects"), ("F1", "Help")):
            self.press(key)
            self.assertTrue(self.see(rf"\[{title}\]", without=r"\?\?|\d\?").isascii())
        self.leave()


if __name__ == "__main__":
    unittest.main()
