"""All of a multivariate plot can be reached in the Plot pane of an 80 by 24 terminal."""
import re
import unittest
from pathlib import Path

from tmux_driver import TerminalTest

DUNE = Path(__file__).resolve().parents[1] / "reference" / "data" / "mv_dune.csv"


def leaves(screen):
    """Each leaf's first row, and how many rows it has."""
    return [(int(row), 1 + int(more or 0)) for row, more in re.findall(r"^ *(\d+)(?: \+(\d+))? [┤+]", screen, re.M)]


class CrowdedPlots(TerminalTest):
    def show(self, statements, *options):
        self.start("-i", *options, "-e", statements + "; print 'ready'")
        self.see("^ready")
        self.press("F4")

    def test_a_tree_is_whole_and_opens_to_every_leaf(self):
        self.show("use mtcars; d = dist, quiet; c = cluster d, groups=3, quiet; plot c")
        self.assertEqual(sum(size for _, size in leaves(self.see("Dendrogram", "Arrows"))), 32)
        self.type("++")
        self.press(*["S-Up"] * 4)
        length = int(re.search(r"leaves 1-(\d+) of 32", self.see(r"leaves 1-\d+ of 32")).group(1))
        seen = set()
        for start in range(0, 32 - length + length // 2, length // 2):
            seen.update(leaves(self.see(f"leaves {min(start, 32 - length) + 1}-", "height")))
            self.press("S-Down")
        self.assertEqual(seen, {(row, 1) for row in range(1, 33)})
        self.press("Down")
        self.see("◉", r"^row \d+ ")
        self.resize(160, 50)
        self.press("0")
        self.assertEqual(sum(size for _, size in leaves(re.sub(r"(?m)^[^│]*│", "", self.see("◉", without="leaves")))), 32)
        self.leave()

    def test_a_biplot_names_every_row_and_arrow(self):
        self.show(f'use "{DUNE}"; let site = paste("site", row() + 10, sep=""); p = pca Achimill:Callcusp, quiet; '
                  "plot biplot p, labels=site")
        screen = self.see("dim1", "Arrows", r"\ba: \w", without="no room")
        self.assertEqual(sorted(re.findall(r"site(\d+)", screen)), [str(row) for row in range(11, 31)])
        species = DUNE.read_text(encoding="utf-8").splitlines()[0].split(",")[5:]
        self.assertEqual(sum(name in screen for name in species), 12)
        self.leave()

    def test_faces_turn_pages(self):
        self.show("use trees; plot faces", "--ascii")
        self.see("rows 1-4 of 31", r"^ +1 +2 +3 +4$")
        self.press("Down")
        self.see("rows 5-8 of 31", r"^ +5 +6 +7 +8$")
        self.press("End")
        self.see("rows 28-31 of 31", r"^ +28 +29 +30 +31$")
        self.leave()

    def test_a_heatmap_zooms_to_single_values(self):
        self.show("use iris; plot heatmap")
        self.see("the mean of up to")
        self.type("+++++")
        self.press("End")
        self.see(r"rows \d+-150 of 150", "^149 ", "^150 ", without="the mean of up to")
        self.leave()

    def test_pairs_reach_the_far_corner(self):
        self.show("use mtcars; plot pairs")
        self.see(r"columns 1-\d of 11")
        self.type("++")
        self.press("Home", *["Down"] * 9)
        self.see("rows 10-11 of 11  columns 1-2 of 11", "carb ~ mpg", "gear ~ cyl")
        self.leave()

    def test_permutations_show_progress_and_can_be_cancelled(self):
        self.start("-i", "-e", "use iris; d = dist, quiet; p = pca, quiet; print 'ready'")
        self.see("^ready")
        for test in "mantel d d", "permanova d ~ Species", "envfit p ~ Species", "rda cbind(Sepal*) ~ Species":
            self.start_working(test + ", permutations=2e9")
            self.see(r"^Working .* \d+%")
            self.cancel()
            self.press("C-l")
        self.leave()


if __name__ == "__main__":
    unittest.main()
