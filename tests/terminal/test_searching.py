"""Searching and completing: in long tables, in any alphabet, and from the folder that paths start from."""

import unittest

from tmux_driver import TerminalTest


class Searching(TerminalTest):
    def test_case_is_folded_in_any_alphabet(self):
        (self.home / "d.csv").write_text("place,Äpfel\nOslo,1\nÅLESUND,2\nΒόλος,3\n", encoding="utf-8")
        self.start("d.csv")
        self.press("F2")
        self.enter("/åle")
        self.see("^row 2, ÅLESUND: place = ÅLESUND")
        self.enter("/ΒΌΛΟΣ")
        self.see("^row 3, Βόλος: place = Βόλος")
        self.enter(":äp")
        self.see("^row 3, Βόλος: Äpfel = 3")
        self.type("summary äp\t")
        self.see("^> summary Äpfel")
        self.enter("")
        self.enter("/äPFEL")
        self.see("^>$", without="is not in the console")
        self.enter("/öpfel")
        self.see("is not in the console")
        self.leave()

    def test_a_long_table_is_searched_to_its_end(self):
        self.start()
        self.enter("new 300000; let a = 0; let b = 3 * row()")
        self.press("F2")
        self.enter("/899997")
        self.see("^row 299999: b = 899997")
        self.enter("/7")
        self.see('No cell holds "7"')
        self.leave()

    def test_files_complete_from_the_folder_that_is_set(self):
        (self.home / "inner").mkdir()
        (self.home / "inner" / "ponds.csv").write_text("x\n1\n")
        (self.home / "pools.csv").write_text("x\n1\n")
        (self.home / "first.qd").write_text('set folder="inner"\nprint 1\n')
        self.start("-i", "first.qd")
        self.type('use "po\t')
        self.see('^> use "pools.csv"$')
        self.enter('; set folder="inner"')
        self.type('use "po\t')
        self.see('^> use "ponds.csv"$')
        self.leave()


if __name__ == "__main__":
    unittest.main()
