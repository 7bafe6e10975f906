"""Every way out leaves the terminal as it was, with the right exit status."""

import os
import signal
import unittest

from tmux_driver import ENDLESS, TerminalTest


class Leaving(TerminalTest):
    def test_quit_and_end_of_input(self):
        for options in ([], ["--plain"]):
            for keys in ("quit\r", "\x04"):
                with self.subTest(options=options, keys=keys):
                    self.start(*options)
                    self.assertNotEqual(self.modes(), self.shell_modes)
                    self.type(keys)
                    self.assertEqual(self.status(), 0)
                    self.assert_restored()

    def test_signals(self):
        for options in ([], ["--plain"]):
            for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGABRT, signal.SIGSEGV):
                with self.subTest(options=options, signal=number):
                    self.start(*options, variables="ASAN_OPTIONS=handle_segv=0")
                    os.kill(self.pid(), number)
                    self.assertEqual(self.status(), 128 + number)
                    self.assert_restored()

    def test_suspend_and_continue(self):
        for options in ([], ["--plain"]):
            with self.subTest(options=options):
                self.start(*options)
                self.type("print 7 * ")
                self.see(r"print 7 \*")
                self.press("C-z")
                self.see("Stopped", r"\$\s*\Z")
                self.assert_restored()
                self.enter(r"printf '\033[H\033[2J'; fg")
                self.see(r"^> print 7 \*$", without="pasted42")
                self.paste("8\n")
                self.see(r"^> print 7 \* 8$", without="^56$")
                self.press("Enter")
                self.see("^56$")
                self.leave()

    def test_a_file_that_fails_shows_in_the_status(self):
        self.start("absent.csv")
        self.see("error: .*absent.csv")
        self.press("C-d")
        self.assertEqual(self.status(), 1)

    def test_interrupting_a_script(self):
        self.working = True
        self.launch("--keep-going", "-e", ENDLESS, "-e", "print 'later'")
        self.see("^> table")
        self.cancel()
        self.assertEqual(self.status(), 128 + signal.SIGINT)
        self.see("cancelled; nothing was changed", without="later")


if __name__ == "__main__":
    unittest.main()
