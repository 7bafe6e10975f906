"""Typing in the workbench: completion, history, blocks, paste and cancelling."""

import unittest

from tmux_driver import TerminalTest


class Prompt(TerminalTest):
    def test_menu_and_hint(self):
        self.start("-i", "-e", "use iris")
        self.see("iris 150×5")
        self.type("summary p\t")
        self.see(r"^> summary [Pp]etal.$", r"etal.[Ll]ength +number", r"etal.[Ww]idth +number", r"^  summary .*by=")
        self.press("Tab", "Tab")
        self.see(r"^> summary [Pp]etal.[Ww]idth$")
        self.press("Enter")
        self.see(r"^> summary [Pp]etal.[Ww]idth$", without=r"ength +number")
        self.press("Enter")
        self.see(r"idth +150 +1\.199")
        self.leave()

    def test_history_outlasts_the_run_and_is_private(self):
        self.start()
        self.enter("input\rheight\r3311")
        self.see(r"^\+ 3311\n\+$")
        self.enter("end")
        self.enter("print 1000 + 1")
        self.see("^1 +3311$", "^1001$")
        self.leave()
        history = self.home / "state" / "quadrat" / "history"
        self.assertEqual((history.stat().st_mode & 0o777, history.parent.stat().st_mode & 0o777), (0o600, 0o700))

        self.start()
        self.press("Up", "Up", "Enter")
        self.see("^1001$")
        self.press("C-r")
        self.type("height")
        self.see("reverse-i-search")
        self.press("Enter")
        self.see("^1 +3311$")
        self.press("C-r", "C-x", "C-c", "C-r", "0", "C-c", "Up")
        self.see(r"^\+ end\n.*\nF1", without="reverse-i-search")
        self.press("C-c")
        self.leave()

    def test_searching_from_an_edited_entry(self):
        self.start()
        self.enter("print 11\rprint 22")
        self.press("Up", "3", "Up", "Down", "4", "5", "C-r", "5")
        self.see("i-search")
        self.press("C-c")
        self.enter("print 6 * 7")
        self.see("^42$")
        self.leave()

    def test_paste_waits_for_enter(self):
        self.start()
        self.paste("input\na,b\n20,22\nend\nprint sum(a + b)\n")
        self.see(r"^\+ print sum\(a \+ b\)$", "No table is open")
        self.press("Enter")
        self.see("^42$")
        self.leave()

    def test_editing_keys_and_wide_characters(self):
        self.start()
        self.type("rint '日本語x'\033[20~\033[1;2P\033[99;9z")
        self.press("Home", "p", "End", "Left", "Left", "DC")
        self.see("^> print '日本語'$")
        self.wait(lambda: self.ask("cursor_x") == "15", "the cursor after three wide characters")
        self.press("BSpace", "Enter")
        self.see("^日本$")
        self.leave()

    def test_the_screen_answers_while_a_statement_runs(self):
        self.start()
        self.start_working()
        self.enter("print 'queued'")
        self.type("desc\t")
        self.see(r"^Working \d+ s.*Ctrl-C cancels; 1 more to run", "^> describe$")
        self.cancel()
        self.see("cancelled; nothing was changed", "^> describe$", without="Working|queued")
        self.press("C-c")
        self.enter("print 6 * 7")
        self.see("^42$")
        self.leave()

    def test_the_users_inputrc(self):
        (self.home / "inputrc").write_text("$if quadrat\nset editing-mode vi\nC-o: 'print 9 * 9\\n'\n$endif\n")
        self.start()
        self.type("print 6 * 78")
        self.press("Escape", "F7")
        self.see("78$", without="Data")
        self.press("x", "Enter", "C-o")
        self.see("^42$", "^81$")
        self.leave()

    def test_help_on_what_is_being_typed(self):
        self.start()
        self.type("factor g")
        self.press("F1")
        self.see(r"\[Help\]", "Makes columns factors", "^> factor g$")
        self.press("C-c")
        self.type("help workb\t")
        self.see("^> help workbench$")
        self.leave()

    def test_a_loop_that_prints_can_be_cancelled(self):
        self.start()
        self.start_working("for i in seq(1, 1000000)\rfor j in seq(1, 1000)\rprint j\rend\rend")
        self.see(r"^\d+\n\d+$", "^Working")
        self.cancel()
        self.see("cancelled; nothing was changed", without="^Working")
        self.leave()

    def test_an_error_marks_its_place(self):
        self.start("-i", "--time", "-e", "use cars")
        self.enter("summary sped")
        self.see(r"did you mean `speed`\?\n  summary sped\n          \^~~~$", r"^\(.* s\)$")
        self.leave()


if __name__ == "__main__":
    unittest.main()
