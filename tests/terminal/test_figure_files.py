"""Figures written as SVG, PNG, PDF and text."""
import math
import re
import struct
import unittest
import xml.etree.ElementTree as xml
import zlib

from shell import ShellTest

SVG = "{http://www.w3.org/2000/svg}"


def width(shape):
    return max(x for x, _ in shape) - min(x for x, _ in shape)


def height(shape):
    return max(y for _, y in shape) - min(y for _, y in shape)


class FigureFiles(ShellTest):
    def run_script(self, script, *options):
        return self.run_quadrat(*options, piped=script)

    def written(self, script, name):
        run = self.run_script(f'{script}, file="{name}", replace')
        self.assertEqual((run.returncode, run.stderr), (0, ""))
        return (self.folder / name).read_bytes()

    def test_points_lie_where_their_values_put_them(self):
        svg = xml.fromstring(self.written("input\nx,y\n0,10\n1,20\n4,50\nend\nplot y ~ x", "a.svg"))
        markers = [path.get("d") for path in svg.iter(SVG + "path") if re.search(r'fill-opacity.{0,2}0\.8', str(path.attrib))]
        (x0, y0), (x1, y1), (x2, y2) = ([float(number) for number in marker.split()[1:3]] for marker in markers)
        self.assertAlmostEqual((x2 - x0) / (x1 - x0), 4, places=2)
        self.assertAlmostEqual((y2 - y0) / (y1 - y0), 4, places=2)
        self.assertTrue(x1 > x0 and y1 < y0)

    def shapes(self, script, style):
        """The corners of each shape whose style matches, in the order drawn."""
        svg = xml.fromstring(self.written(script, "a.svg"))
        paths = [path for path in svg.iter(SVG + "path") if re.search(style, str(path.attrib))]
        numbers = [[float(number) for number in re.findall(r"-?[\d.]+", path.get("d"))] for path in paths]
        return [list(zip(each[::2], each[1::2])) for each in numbers]

    def assert_in_proportion(self, drawn, values):
        self.assertEqual(len(drawn), len(values))
        for size, value in zip(drawn, values):
            self.assertAlmostEqual(size / sum(drawn), value / sum(values), places=3)

    def test_tiles_have_their_counts_as_areas(self):
        tiles = self.shapes("t = table [[10, 30, 20], [25, 5, 60]]; plot t", r"fill-opacity.{0,4}0\.(12|35|85)")
        key = 5
        self.assert_in_proportion([width(tile) * height(tile) for tile in tiles[key:]], [10, 30, 20, 25, 5, 60])

    def test_bars_have_their_counts_as_lengths(self):
        bars = self.shapes("use mtcars; plot bar cyl", r"fill-opacity.{0,4}0\.\d")
        self.assert_in_proportion([width(bar) for bar in bars], [11, 7, 14])

    def test_a_fitted_line_and_its_band(self):
        script = "input\nx,y\n0,0\n1,2\n3,2\n4,4\nend\nlm y ~ x\nplot fit"
        points = self.shapes(script, r"fill-opacity.{0,4}0\.8")
        unit = (points[0][0][1] - points[3][0][1]) / 4
        (band,) = self.shapes(script, r"fill-opacity.{0,4}0\.[12]")
        (line,) = self.shapes(script, r"stroke-width.{0,4}1\.")
        self.assertAlmostEqual(height(line) / unit, 3.2, places=2)
        self.assertAlmostEqual(height(band) / unit, 3.2 + 2 * 3.102687, places=2)  # R's predict

    def test_arrows_point_along_their_loadings(self):
        script = "use iris; pca Sepal.Length:Petal.Width; plot biplot"
        shafts = [arrow[:2] for arrow in self.shapes(script, r"fill.{0,4}none") if len(arrow) == 6]
        loadings = [(0.521066, 0.377418), (-0.269347, 0.923296), (0.580413, 0.024492), (0.564857, 0.066942)]  # prcomp
        self.assertEqual(len(shafts), 4)
        drawn = sorted(math.atan2(y0 - y1, x1 - x0) for (x1, y1), (x0, y0) in shafts)
        for angle, wanted in zip(drawn, sorted(math.atan2(y, x) for x, y in loadings)):
            self.assertAlmostEqual(angle, wanted, places=3)

    def test_a_heatmap_is_shaded_by_each_value_in_its_column(self):
        svg = self.written("input\na,b\n0,30\n1,10\n4,15\nend\nplot heatmap", "a.svg").decode()
        fills = re.findall(r'<path[^>]*fill[:=]"?rgb\((.*?)%, ?.*?%, ?(.*?)%', svg)
        reds = [float(red) for red, blue in fills if red != blue]
        self.assert_in_proportion([max(reds) - red for red in reds], [0, 1, 0.25, 0, 1, 0.25])

    def test_a_star_has_a_ray_for_each_column(self):
        script = "input\na,b,c,d\n0,0,0,0\n1,1,1,1\n1,0,1,0\nend\nplot stars"
        least, most, tall = self.shapes(script, r"stroke[:=].{0,4}rgb\(0%")
        self.assertAlmostEqual(width(most), height(most), places=1)
        self.assertGreater(width(most), 3 * width(least))
        self.assertAlmostEqual(height(tall), height(most), places=1)
        self.assertAlmostEqual(width(tall), width(least), places=1)

    def test_a_few_points_in_small_panels_can_be_seen(self):
        svg = xml.fromstring(self.written("use cement; plot pairs x1 x2 x3 x4 y", "a.svg"))
        dots = [path.get("d") for path in svg.iter(SVG + "path") if re.search(r'fill-opacity.{0,2}0\.8', str(path.attrib))]
        self.assertEqual(len(dots), 130)
        across = [float(number) for number in re.findall(r"[\d.]+", dots[0])[::2]]
        self.assertGreater(max(across) - min(across), 3)

    def test_text_cannot_become_markup(self):
        svg = xml.fromstring(self.written('use cars; plot dist ~ speed, title="</svg><script>&"', "a.svg"))
        self.assertEqual(list(svg.iter(SVG + "script")), [])

    def test_sizes(self):
        png = self.written("use cars; plot hist dist, width=60, height=18", "a.png")
        self.assertEqual((png[1:4], struct.unpack(">II", png[16:24])), (b"PNG", (1500, 900)))
        self.assertIn("speed", self.written("use cars; plot dist ~ speed", "a.txt").decode())

    def test_a_png_has_the_colours_of_the_svg(self):
        script = "use cars; plot hist dist, width=30, height=10"
        png = self.written(script, "a.png")
        width, height = struct.unpack(">II", png[16:24])
        at, packed = 8, b""
        while at < len(png):
            length, kind = struct.unpack(">I4s", png[at : at + 8])
            packed += png[at + 8 : at + 8 + length] if kind == b"IDAT" else b""
            at += length + 12
        lines, step = zlib.decompress(packed), 1 + 3 * width
        self.assertEqual(lines[::step], bytes(height))  # no row is filtered
        seen = {tuple(lines[i : i + 3]) for row in range(0, len(lines), step) for i in range(row + 1, row + step, 3)}
        strokes = re.findall(r'stroke[:=]"?rgb\((.*?)\)', self.written(script, "a.svg").decode())
        colours = {tuple(round(2.55 * float(part.strip(" %"))) for part in stroke.split(",")) for stroke in strokes}
        coloured = {colour for colour in colours if colour[0] != colour[2]}
        self.assertTrue(coloured)
        self.assertLessEqual(coloured | {(255, 255, 255)}, seen)

    def test_a_pdf_is_the_same_on_every_run(self):
        first, second = (self.written("use iris; plot box Sepal.Width ~ Species", "a.pdf") for _ in range(2))
        self.assertTrue(first.startswith(b"%PDF") and first == second)

    def test_many_points_make_a_small_file(self):
        self.assertLess(len(self.written("new 200000; let x = rnorm(); let y = rnorm(); plot y ~ x", "a.pdf")), 1e6)

    def test_refusals_leave_files_alone(self):
        (self.folder / "old.txt").write_text("data")
        for name, options, cause in (("old.txt", [], "replace"), ("a.jpg", [], ".png"), ("a.svg", ["--read-only"], "read-only")):
            with self.subTest(name=name):
                self.assertIn(cause, self.run_script(f'use cars; plot dist ~ speed, file="{name}"', *options).stderr)
        self.assertEqual([(path.name, path.read_text()) for path in self.folder.iterdir()], [("old.txt", "data")])


if __name__ == "__main__":
    unittest.main()
