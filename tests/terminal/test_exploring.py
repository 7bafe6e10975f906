"""Keys and the mouse in each pane. The numbers are R's, for its data sets of the same names."""

import re
import unittest

from tmux_driver import TerminalTest


class Exploring(TerminalTest):
    def begin(self, statements, *options, **more):
        self.start("-i", *options, "-e", statements + "; print 'ready'", **more)
        self.see("^ready")

    def find(self, pattern):
        """The line and column of its first match."""
        lines = self.see(pattern).splitlines()
        return next((number, match.start()) for number, line in enumerate(lines) if (match := re.search(pattern, line)))

    def test_data_summarises_finds_and_goes_to(self):
        self.begin("use airquality")
        self.press("F2")
        self.see(r"^Ozone +[▁-█ ]+ 37 missing +mean 42\.13 +sd 32\.99")
        self.see(r"min 1 +q1 18 +median 31\.50? +q3 63\.25 +max 168", "num +num")
        self.enter("/168")
        self.see("^row 117: Ozone = 168$")
        self.enter("/NA")
        self.see("^row 119: Ozone is missing$")
        self.press("F8")
        self.see("^row 150: Ozone is missing$")
        self.enter(":te\r:120")
        self.see("^row 120: Temp = 97$", "row 120 of 153")
        self.enter("/zebra")
        self.see('No cell holds "zebra"')
        self.leave()

    def test_data_keys_run_statements(self):
        (self.home / "odd.csv").write_text('body mass,kind\n3,a\n1,"say ""b"""\n,a\n2.5,c\n')
        self.begin('use "odd.csv"')
        self.press("F2", "]")
        self.see("^> sort -`body mass`$", "^row 1: body mass = 3$")
        self.press("!")
        self.see(r"^> filter `body mass` != 3 \| missing\(`body mass`\)$", "row 1 of 3")
        self.press("Right", "Down", "=")
        self.see("""^> filter kind == 'say "b"'$""", "row 1 of 1")
        self.press("C-u")
        self.see("^> undo$", "row 2 of 3")
        self.press("&")
        self.enter("== 'a'")
        self.see("Removed 2 rows")
        [journal] = (self.home / "state").glob("*/journals/*.qd")
        self.assertIn("sort -`body mass`\n", journal.read_text())
        self.leave()

    def test_a_long_column_is_summarised_whole(self):
        self.begin("new 300001; let x = row()")
        self.press("F2", "End")
        self.see("median 150001 ", "max 300001", "row 300001 of")
        self.leave()

    def test_plot_and_data_are_linked_and_a_key_refits(self):
        self.begin("use cars; m = lm dist ~ speed if speed > 0 | dist > 0, level=0.9; sort -speed; plot residuals")
        self.press("F4", "Home")
        self.see(r"^row 49 \(now row 5\) +fitted value 76\.80? +residual 43\.20?$", "◉")
        self.press("F2")
        self.see("^row 5: speed = 24$")
        self.enter("/80")
        self.press("F4")
        self.see(r"^row 23 .* 42\.53$")
        self.press("Down")
        self.see(r"^row \d+ ", without="^row 23 ")
        self.press("Home", "DC")
        self.see(r"^> m_without_5 = lm dist ~ speed if \(speed > 0 \| dist > 0\) & row\(\) != 5, level=0")
        self.press("Enter")
        self.see(r"^speed +3\.64")
        self.leave()

    def test_an_ordination_is_linked_too(self):
        self.begin("use iris; p = pca Sepal.Length:Petal.Width; plot p")
        self.press("F2")
        self.enter(":42")
        self.press("F4")
        self.see(r"^row 42 .* -?1\.85\d .* -?2\.33", "◉")
        self.press("DC")
        self.see(r"^> p_without_42 = pca Sepal.Length:Petal.Width if row\(\) != 42$")
        self.leave()

    def test_plot_zooms_and_pans(self):
        self.begin("new 101; let x = row() - 1; let y = x; plot y ~ x")
        self.press("F4", "Right")
        self.see("^row 5[012] ")
        self.type("++")
        self.see("zoom 4", r" 45 +50 +55 ", without=" 100$")
        self.press(*["S-Right"] * 9)
        self.see(r" 90 +95 +100$")
        self.press("End")
        self.see("^row 1 ", r" 5 +10 +15 ", "◉")
        self.press("0")
        self.see(r" 0 +10 +20 .* 100$", without="zoom 4")
        self.leave()

    def test_an_arrow_on_a_plot_without_points_says_so(self):
        self.begin("use cars; plot dist")
        self.press("F4", "Right")
        self.see("This plot has no points to choose")
        self.press("DC")
        self.see("Choose the row in the Data pane")
        self.leave()

    def test_model_shows_smooths(self):
        self.begin("use mcycle; gam accel ~ s(times)")
        self.press("F3")
        self.see(r"\[Model\]", r"8\.44 +<0\.0001 +s\(times\)")

    def test_model_shows_random_effects(self):
        self.begin("use sleepstudy; mixed Reaction ~ Days + (Days | Subject), quiet")
        self.press("F3", "F6")
        self.see(r"\[Model\]", "^Random effects", r"^Residual +654\.9", "^Their correlations")

    def test_model_shows_bars_influence_and_other_fits(self):
        self.begin("use cars; lm dist ~ speed; use warpbreaks; lm breaks ~ tension, by=wool; multinom tension ~ breaks")
        self.press("F3")
        self.see("multinom", r"^M:breaks .*[●━┿]", without="Residuals|Cook")
        self.press("Left")
        self.see("by=wool", r"^B +\(Intercept\) +18\.78", "^Residuals", without="Cook")
        self.press("Left", ".")
        self.see(r"^speed +3\.932 +3\.097 +4\.768 .*│ +━+●━+$", r"0\.340 +0\.0740 +3\.18 +row 49$", r"^ +[▁-█ ]+n 50")
        self.press("DC")
        self.see("That row is not in the table that `lm` would now read")
        self.enter("use quine; glm Days ~ Sex, family=poisson")
        self.press("F3")
        self.see(r"^Residuals.*\n.*\nWarning:")
        self.leave()

    def test_objects_open_in_their_panes(self):
        self.begin("use cars; scalar k = 7; first = lm dist ~ speed; lm dist ~ 1")
        self.press("F5")
        self.see(r"^\(current\) +data +50 × 2", "^k +scalar +7")
        self.press("Down", "Down", "Enter")
        self.see(r"\[Model\].*first = lm")
        self.press("F5", "Down", "Enter")
        self.see(r"\[Data\].*first\$coefficients: row 1 of 2")
        self.press("Right", "]")
        self.see(r"^> use first\$coefficients$", "^> sort -estimate$")
        self.leave()

    def test_help_has_links_search_and_the_keys(self):
        self.start()
        self.press("F1")
        self.see(r"\[Help\].* index")
        self.enter(":lm")
        self.see(r"\[Help\].* lm ")
        self.press("Right", "Enter")
        self.see(r"\[Help\].* formulas ")
        self.press("BSpace")
        self.see(r"\[Help\].* lm ")
        self.enter("/inputrc")
        self.see('pages with "inputrc"', "^ +workbench ")
        self.press("F2", "?")
        self.see(r"^ +\[ \] +sort by this column")
        self.leave()

    def test_console_searches_and_scrolls_sideways(self):
        self.begin("print 'needle one'; use cars; list; print 'Needle two'; list")
        self.press("F7")
        self.enter("/needle")
        self.see("^Needle two$")
        self.press("F8", "F8")
        self.see("^needle one$")
        self.enter("new 1; for i in seq(1, 60); let column{i} = i; end; list")
        self.see("more columns")
        self.press(*["S-Right"] * 30)
        self.see("column59 +column60$", "unfolded", without="column1 ")
        self.press(*["S-Left"] * 30)
        self.see("more columns")
        self.leave()

    def test_syntax_colour_suits_light_and_dark(self):
        self.start(variables="TERM=screen-256color")
        self.type("print 'a' # b")
        self.see("# b")
        self.assertRegex(self.tmux("capture-pane", "-p", "-e"), r"38;5;31m.*print.*38;5;28m'a'.*\[2m.*# b")
        self.assertNotRegex(self.tmux("capture-pane", "-p", "-e"), r"\[4[0-8]")  # the background is the terminal's
        self.leave()

    def test_the_mouse(self):
        self.begin("use cars; lm dist ~ speed; plot residuals")
        self.assertEqual(self.ask("mouse_any_flag"), "1")
        self.click(*self.find("● 49|49 ●"))
        self.see("^row 49 ")
        self.click(5, 30, button=64)
        self.see("zoom 2")
        self.click(*self.find("Data"))
        line, column = self.find(r"\b93$")
        self.click(line, column)
        self.see("^row 48: dist = 93$")
        self.click(line, column, button=64)
        self.see("^row 45: ")
        self.click(*self.find("^>$"))
        self.see("F1 help", without="Esc prompt")
        self.leave()
        self.assert_restored()

    def test_progress_gives_the_time_left(self):
        self.start()
        self.start_working()
        self.see(r"^Working \d+ s .*%, \d+ (s|min|h) left")
        self.cancel()
        self.leave()

    def test_every_key_at_awkward_sizes_and_tables(self):
        keys = "Down Right End NPage S-Right S-Up Home . , + - 0 Left".split()
        self.begin("use iris; m = lm Sepal.Length ~ .; plot bar Species; plot residuals; plot Petal.Width ~ Sepal.Width")
        for statement in ("print 1", "filter row() == 1; let x = NA; let y = 1 / 0", "filter row() == 0", "new 3"):
            self.enter(statement)
            for width, height in ((20, 5), (3, 3), (200, 50)):
                self.resize(width, height)
                for pane in ("F1", "F2", "F3", "F4", "F5"):
                    self.press(pane, *keys, "PPage")
                    self.press("C-c")
            self.enter("print 6 * 7")
            self.see("^42")
        self.resize(20, 5)
        self.enter("use cars")
        self.press("F2", "End")
        self.see("^50 +25 +85$")
        self.resize(80, 24)
        self.leave()


if __name__ == "__main__":
    unittest.main()
