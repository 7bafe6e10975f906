"""Every command and plot, on tables that have too little in them, gives a result or a clear error.

A result may lack a number that it has for a sound table only if a note or a warning says why: its own, or that of
the fit that it works on.
"""
import json
import os
import random
import re
import subprocess
import tempfile
import unittest

import declared

NUMBERS = ["y", "x", "z", "w", "count", "yes"]
FACTORS = ["g", "h", "k"]

# Each fit is followed by all that can be done to one.
FITS = [
    "lm y ~ x + g", "lm y ~ x, weights=w, se=hc3", "lm y ~ x, cluster=k", "lm log(w) ~ poly(x, 2) + g * h",
    "glm yes ~ x + g, family=binomial",
    "glm yes ~ x, family=binomial, firth", "glm count ~ x + g + offset(log(w)), family=poisson",
    "glm count ~ x + g, family=negbin", "glm w ~ x + g, family=gamma, link=log", "nls y ~ a + b * x, start=[a=1, b=1]",
    "multinom g ~ x", "ordinal g ~ x", "loglin count ~ g * h + k",
    "gee y ~ x + g, id=k, correlation=exchangeable", "gee yes ~ x, id=k, family=binomial, correlation=ar1",
    "mixed y ~ x + g + (1 | k)", "mixed y ~ x + (x | k), method=ml", "mixed yes ~ x + (1 | k), family=binomial",
    "gam y ~ s(x, k=4) + g", "gam count ~ s(x, k=3), family=negbin", "gam yes ~ lo(x, span=1) + s(w, df=2), family=binomial",
]
ON_A_FIT = [
    "anova m", "anova m, type=3", "confint m", "predict m", "predict m, at=[x=1]", "diagnose m", "check m", "vif m",
    "effects m", "means m g", "test m x == 0", "step m", "subsets m", "backtransform m", "boxcox m", "gof m", "odds m",
    "explain m", "compare m m", "tabulate m", "plot m", "plot residuals m", "plot qq m", "plot influence m",
    "plot roc m", "plot fit m x", "plot partial m x", "plot blups m",
]
ANALYSES = [
    "summary", "summary y, by=g", "cor y x z", "cor y x, method=spearman", "cor y x, method=kendall", "cov y x z",
    "ttest y", "ttest y ~ h; explain", "ttest y x, paired", "ranktest y ~ h; explain", "ranktest y ~ g",
    "ranktest y x, paired", "kstest y x", "normality y", "lm y ~ x, by=h",
    "m = lm y ~ g + k + dist(g, k, 1), simulations=3; anova m; predict m; explain m; plot m",
    "t = table g h; explain t; odds t; posthoc t; plot t; ca t", "table g", "table g h k, weights=count",
    "manova cbind(y, x) ~ g", "cancor cbind(y, x) ~ z + w", "lda g ~ x + y", "outliers y x z", "missing y x z",
    "p = pca y x z; plot scree p; plot biplot p; plot scaling p; envfit p ~ w + g, permutations=9",
    "pca y x z, matrix=covariance", "p = ca count w yes; plot p", "p = rda cbind(y, x) ~ z + g, permutations=9; plot p",
    "cca cbind(count, w, yes) ~ x, permutations=9", "dist y x g, method=gower", "dist count w, method=bray",
    ("d = dist y x z; p = mds d; plot p; n = mds d, method=nonmetric, starts=2; plot shepard n; c = cluster d, groups=2; "
     "plot dendrogram c; permanova d ~ g, permutations=9; dispersion d ~ g; mantel d d, permutations=9"),
    "i = impute y x z, method=multiple, m=3; lm y ~ x, data=i", "impute y x z, method=em",
    "plot scatter y ~ x, smooth=loess", "plot y ~ x, by=g, smooth=line", "plot w ~ count, log=xy", "plot hist y",
    "plot box y ~ g", "plot bar g", "plot qq y", "plot interaction y ~ g + h", "plot binned yes ~ x", "plot mosaic g h",
    "plot pairs y x z", "plot heatmap y x z", "plot stars y x z", "plot faces y x z",
    "plot y ~ x, file='a.svg', replace",
]
# What is missing in their data is rightly missing in their results.
PASSING_ON = [
    "list", "describe", "let a = y / x, by=g", "filter y > 0", "select y g", "drop y", "rename y=a", "sort g -y",
    "factor x", "aggregate [m=mean(y), s=sd(y)], by=g", "o = aggregate [m=mean(y)], by=g; join o, on=g; append o",
    "long y x, names=key, values=v", "let id = row(); wide, names=g, values=y",
    "let id = text(row()); select y x id; transpose, names=id",
    "expand count", "sample 3, replace", "standardize y x", "impute y x z, method=mean",
    "impute y x z, method=regression", "impute y x z, method=hotdeck", "drop y; undo", "print quantile(y, 0.3)",
    "scalar s = cor(y, x)", "assert y == y", "mark\naward y > 0\nend", "for v in columns y x\nprint sd({v})\nend",
    "repeat 2\ncollect [m=mean(y)]\nend", "save 'a.csv', replace; use 'a.csv'", "save 'a.xlsx', replace",
    "save 'a.sav', replace", "save 'a.dta', replace", "save 'a.html', replace", "objects",
]
# AICc is defined as missing for so few rows, a summary stands beside its count, an imputation carries its other
# columns along, a model with no terms has no overall test, and one pair has no correlation.
SELF_EXPLAINING = re.compile(r"aicc$|^summary summary\.|^impute first\.|^step p$|^cluster cophenetic$")
READ_NO_TABLE = "datasets help history input lab new quit report run seed set tutorial".split()


def sound_columns(rows):
    draw = random.Random(int(os.environ.get("TEST_SEED", 1)))
    columns = {name: [round(draw.gauss(3, 1), 3) for _ in range(rows)] for name in "yxz"}
    columns["w"] = [round(draw.uniform(1, 3), 3) for _ in range(rows)]
    columns["count"] = [int(draw.expovariate(0.1)) + 1 for _ in range(rows)]
    columns["yes"] = [draw.randrange(2) for _ in range(rows)]
    for name, levels, run in ("g", 3, 1), ("h", 2, 3), ("k", 4, 6):
        columns[name] = [f"{name}{row // run % levels}" for row in range(rows)]
    return columns


def opening(rows=48):
    columns = sound_columns(rows)
    lines = [",".join(columns)] + [",".join(map(str, row)) for row in zip(*columns.values())]
    return "input\n" + "\n".join(lines) + "\nend\n"


ALL_NUMBERS = " ".join(NUMBERS)
SPOILERS = {
    "no rows": "filter false",
    "one row": "filter row() == 1",
    "two rows": "filter row() in [1, 5]",
    "more columns than rows": "filter row() in [1, 5, 9, 22]",
    "all missing": f"let {ALL_NUMBERS} = . + NA",
    "missing factors": "let g h k = ifelse(NA, ., .)",
    "all constant": f"let {ALL_NUMBERS} = 1",
    "all zero": f"let {ALL_NUMBERS} = 0",
    "constant responses": "let y count yes = 1",
    "constant predictor": "let x = 0.1",
    "copied columns": "let x z = y",
    "one level": "let g h k = 'a'",
    "infinities": "let y x w count = ifelse(row() == 2, Inf, .); let z = ifelse(row() == 3, -Inf, z)",
    "huge": "let y x z w = . * 1e300",
    "tiny": "let y x z w = . * 1e-300",
    "huge and tiny": "let y = y * 1e300; let x = x * 1e-300",
}
GROUPS = ([[f"m = {fit}"] + ON_A_FIT for fit in FITS]
          + [line.split("; ") for line in ANALYSES + PASSING_ON])


def run_groups(spoiler, *options):
    """Runs each group on a fresh copy of the table; gives what was printed, and each line's group and statement."""
    script = opening() + spoiler + "\nspoilt = select " + " ".join(NUMBERS + FACTORS) + "\n"
    places = {}
    for group in GROUPS:
        script += "".join(f"scalar {name} = NA\n" for name in "mtpdnci") + "use spoilt\n"
        for statement in group:
            places[script.count("\n") + 1] = (group[0], statement)
            script += statement + "\n"
    with tempfile.TemporaryDirectory() as folder:
        run = subprocess.run([os.environ["QUADRAT"], "--keep-going", *options], input=script, cwd=folder,
                             capture_output=True, encoding="utf-8", timeout=600, check=False)
    return run, places


def outcomes(spoiler):
    run, places = run_groups(spoiler, "--json")
    records = {record["line"]: record for record in map(json.loads, run.stdout.splitlines())}
    lost = [place for line, place in places.items() if line not in records]
    assert run.returncode in (0, 1) and not lost and not run.stderr, (run.returncode, lost[:1], run.stderr[-2000:])
    assert not [record for line, record in records.items() if line not in places and "error" in record]
    return {place: records[line] for line, place in places.items()}


def gaps(record):
    """The values, and the columns of tables, that have something missing."""
    found = {name for name, value in record["values"].items() if value is None}
    for name, table in record["tables"].items():
        found |= {f"{name}.{column}" for row in table["rows"] for column, cell in zip(table["columns"], row) if cell is None}
    return {name for name in found if not SELF_EXPLAINING.search(f"{record['command']} {name}")}


def remarks(record):
    return set(record["notes"]) | {warning["code"] for warning in record["warnings"]}


class Degenerate(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.sound = outcomes("")

    def test_every_command_and_plot_is_tried(self):
        commands, plots = declared.commands(), declared.plots()
        worked = "\n".join(statement for (_, statement), record in self.sound.items() if "error" not in record)
        self.assertIn("hist", plots)
        self.assertEqual(commands - set(re.findall(r"^(?:\w+ = )?(\w+)", worked, re.M)) - set(READ_NO_TABLE), set())
        self.assertEqual(plots - set(re.findall(r"^plot (\w+)", worked, re.M)), set())

    def test_nothing_is_missing_without_a_word(self):
        passing_on = {line.split("; ")[0] for line in PASSING_ON}
        silent = []
        for name, spoiler in SPOILERS.items():
            excused = set(passing_on)
            for place, record in outcomes(spoiler).items():
                sound = self.sound[place]
                if "error" in record or "error" in sound or place[0] in excused:
                    continue
                if remarks(record) - remarks(sound):
                    excused.add(place[1])
                    continue
                if lacking := gaps(record) - gaps(sound):
                    silent.append(f"{name}: {' / '.join(dict.fromkeys(place))}: {' '.join(sorted(lacking))}")
        self.assertFalse(silent, "\n" + "\n".join(silent))

    def test_all_of_it_prints(self):
        for name, spoiler in SPOILERS.items():
            with self.subTest(name):
                run, _ = run_groups(spoiler)
                self.assertIn(run.returncode, (0, 1), run.stderr[-2000:])
                self.assertEqual(re.findall(r"^.*(?:\bnan\b|\binf\b|NaN|\(null\)).*", run.stdout + run.stderr, re.M), [])


if __name__ == "__main__":
    unittest.main()
