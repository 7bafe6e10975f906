"""Ill-conditioned fits to whole numbers, against their solutions in exact fractions."""
import json
import math
import os
import random
import subprocess
import unittest
from fractions import Fraction

PROGRAM = os.path.abspath(os.environ.get("QUADRAT", "build/quadrat"))


def solve_exactly(design, y, weights):
    """Gauss-Jordan on [X'WX | I | X'Wy]; gives the estimates and their standard errors."""
    p = len(design[0])
    rows = [[Fraction(sum(w * x[i] * x[j] for x, w in zip(design, weights))) for j in range(p)]
            + [Fraction(i == j) for j in range(p)]
            + [Fraction(sum(w * x[i] * value for x, value, w in zip(design, y, weights)))] for i in range(p)]
    for k in range(p):
        pivot = [cell / rows[k][k] for cell in rows[k]]
        rows = [pivot if i == k else [a - row[k] * b for a, b in zip(row, pivot)] for i, row in enumerate(rows)]
    estimates = [row[-1] for row in rows]
    squares = sum(w * (value - sum(b * cell for b, cell in zip(estimates, x))) ** 2
                  for x, value, w in zip(design, y, weights))
    return estimates, [math.sqrt(squares / (len(y) - p) * rows[j][p + j]) for j in range(p)]


class ExactLeastSquares(unittest.TestCase):
    def setUp(self):
        self.random = random.Random(1)

    def assert_digits(self, predictors, y, digits, weights=None, terms=None):
        weights = weights or [1] * len(y)
        self.assertLess(max(abs(cell) for row in predictors + [y] for cell in row), 2**53)
        names = [f"x{j}" for j in range(len(predictors[0]))]
        lines = [" ".join(map(str, [*x, value, w])) for x, value, w in zip(predictors, y, weights)]
        fit = f"lm y ~ {terms or ' + '.join(names)}" + (", weights=w" if max(weights) > 1 else "")
        script = "\n".join(["input", f"{' '.join(names)} y w", *lines, "end", fit])
        done = subprocess.run([PROGRAM, "--json", "-e", script], capture_output=True, check=True)
        result = json.loads(done.stdout.splitlines()[-1])
        self.assertEqual(result["warnings"], [])
        exact = solve_exactly([[1, *x] for x in predictors], y, weights)
        for (term, *found), *expected in zip(result["tables"]["coefficients"]["rows"], *exact, strict=True):
            for value, right in zip(found, expected):
                self.assertLess(abs(value / right - 1), 10**-digits, term)

    def noise(self, size):
        return self.random.randint(-size, size)

    def test_polynomial_far_from_the_origin(self):
        powers = [[x**k for k in range(1, 9)] for x in range(30, 71)]
        y = [sum(row[:5]) + self.noise(10**6) for row in powers]
        self.assert_digits(powers, y, 13)
        self.assert_digits(powers, y, 13, weights=[self.random.randint(1, 9) for _ in y])

    def test_weighted_slopes_within_groups_far_from_the_origin(self):
        xs = [(10**9 + self.noise(20), i % 2) for i in range(60)]
        self.assert_digits([[x, g, x * g] for x, g in xs], [x + g * x + self.noise(9) for x, g in xs], 13,
                           weights=[self.random.randint(1, 9) for _ in xs], terms="x0 * factor(x1)")

    def test_columns_that_agree_to_eight_digits(self):
        shared = [self.noise(10**8) for _ in range(60)]
        columns = [[x + self.noise(2) for _ in range(4)] for x in shared]
        self.assert_digits(columns, [row[0] - 2 * row[3] + self.noise(5) for row in columns], 13)

    def test_small_changes_on_a_large_constant(self):
        columns = [[10**12 + self.noise(9), 10**12 + self.noise(9)] for _ in range(50)]
        self.assert_digits(columns, [3 * a - b + self.noise(9) for a, b in columns], 13)


if __name__ == "__main__":
    unittest.main()
