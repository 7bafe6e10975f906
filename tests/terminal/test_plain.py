"""The prompt without panes."""

import json
import unittest

from tmux_driver import DATA,  TerminalTest


class Plain(TerminalTest):
    def test_completion_blocks_and_cancelling(self):
        self.start("--plain", str(DATA / "cars.csv"))
        self.see("Three things to try", "50 rows")
        self.assertEqual(self.ask("alternate_on"), "0")
        self.type("print mean(\t")
        self.see(r"^  speed +number\n  dist +number\n> print mean\($")
        self.press("Enter")
        self.see(r"^\+$")
        self.enter("sp\t)")
        self.see(r"^\+ speed\)\n15\.4\n>$")
        self.type("nonsense")
        self.see("nonsense")
        self.press("C-c")
        self.see(r"nonsense\^C\n>$")
        self.start_working()
        self.cancel()
        self.see("cancelled; nothing was changed", r"^>\s*\Z")
        self.leave()

    def test_terminals_that_cannot_have_panes(self):
        for name in ("dumb", "no-such-terminal"):
            with self.subTest(name):
                self.start(variables=f"TERM={name}")
                self.enter("print 6 * 7")
                self.see("^42\n>$", without="Console")
                self.leave()

    def test_redirected_json_holds_no_prompt(self):
        self.launch("--json", redirection=">results")
        self.see("^>$")
        self.enter("print 6 * 7")
        self.see(r"7\n>$")
        self.leave()
        records = [json.loads(line) for line in (self.home / "results").read_text().splitlines()]
        self.assertEqual([record["command"] for record in records], ["print", "quit"])
        self.assertEqual(records[0]["values"], {"value": 42})


if __name__ == "__main__":
    unittest.main()
