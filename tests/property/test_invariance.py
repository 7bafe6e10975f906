"""A change to the table or the formula that carries no information changes a result only as it must."""
import json
import math
import os
import random
import re
import subprocess
import unittest
from collections import Counter

FITS = [
    "lm y ~ x + z + g * h", "lm y ~ x + z + g, weights=w", "lm y ~ x + z + g, weights=w, se=hc3",
    "lm y ~ x + z + g, weights=w, cluster=k", "lm y ~ x + z + g, weights=w, sampling", "lm log(size) ~ x + poly(z, 2) + g",
    "lm y ~ poly(x, 3) + z + g, weights=w", "lm y ~ z + x * g, weights=w, se=hc2", "glm yes ~ z + x * g, family=binomial",
    "glm count ~ x + g + k + biadd(g, k, 1), family=poisson, simulations=0", "mixed y ~ z + g + x + (x | k)",
    "lm size ~ x + z + g, weights=w", "lm y ~ x + g + k + dist(g, k, 1), weights=w, simulations=0",
    "glm yes ~ x + z + g, family=binomial, weights=f", "glm yes ~ x + z + g, family=binomial, firth",
    "glm h ~ x + z + g, family=binomial, link=probit, success='h1', cluster=k",
    "glm cbind(a, b) ~ x + z + g, family=quasibinomial", "glm count ~ x + z + g, family=poisson, weights=f",
    "glm count ~ x + z + g, family=negbin, weights=f", "glm size ~ x + z + g, family=gamma, link=log, weights=w",
    "glm size ~ x + z + g, family=gamma", "glm size ~ x + z + g, family=inverse_gaussian, link=log",
    "glm y ~ x + z + g, weights=w", "nls size ~ p * exp(q * z), start=[p=1, q=0.1], weights=w",
    "multinom grade ~ x + z + g, weights=f", "ordinal grade ~ x + z + g, weights=f", "loglin ~ g * h + grade, weights=f",
    "gee y ~ x + z + g, id=k, correlation=exchangeable, weights=w",
    "gee yes ~ x + z + g, id=k, time=visit, family=binomial, correlation=ar1",
    "mixed y ~ x + z + g + (1 | k), weights=w", "mixed y ~ x + z + g + (z | k), method=ml",
    "mixed count ~ x + z + g + (1 | k), family=poisson",
    "gam y ~ x + s(z, k=5) + g, weights=w", "gam count ~ z + s(x, k=5) + g, family=poisson",
    "gam y ~ z + lo(x, span=0.7) + g, weights=w", "gam yes ~ z + s(x, df=3) + g, family=binomial",
]
ON_A_FIT = [
    "anova m", "anova m, type=1", "anova m, type=3", "confint m", "predict m, data=first, interval=confidence",
    "diagnose m", "check m",
    "vif m", "effects m", "means m g", "test m z == 0", "step m", "subsets m", "backtransform m", "boxcox m", "gof m",
    "odds m", "compare m m",
]
ANALYSES = [
    "summary y, by=g", "ttest y ~ h", "ttest y ~ h, equal", "ttest y x, paired", "ranktest y ~ h", "ranktest count ~ h",
    "ranktest count ~ g", "ranktest a b, paired", "kstest y ~ h", "kstest count ~ h", "normality y", "cor y x z",
    "cor y x count, method=spearman", "cor y x count, method=kendall", "cov y x z", "lm y ~ x, by=g, weights=w",
    "t = table g grade, weights=f; odds t; posthoc t; ca t", "table g h, exact", "table g, weights=f",
    "table h yes g, weights=f", "manova cbind(y, size) ~ x + z + g * h", "cancor cbind(y, size) ~ x + z + g",
    "lda g ~ x + z + y", "outliers y x z", "p = pca y x z; envfit p ~ size + g, permutations=9",
    "pca y x z, matrix=covariance", "ca a b count", "rda cbind(y, size) ~ x + z + g, permutations=9",
    "cca cbind(a, b, count) ~ x + z + g, permutations=9", "dist y x g, method=gower", "dist a b count, method=bray",
    "dist a b count, method=chisq", "dist a b count, method=canberra",
    "dist a yes count, method=jaccard", "summary y x, by=k", "aggregate [m=mean(y), s=sd(y), q=median(y)], by=k; list",
    ("d = dist y x z; mds d; cluster d, groups=3; cluster d, linkage=ward; permanova d ~ size + g, permutations=9; "
     "dispersion d ~ g; e = dist y x z, method=manhattan; mantel d e, permutations=9"),
    "standardize y x; list y x", "missing y x gappy", "cor y x gappy, missing=pairwise", "cor y x gappy, missing=em",
    *(f"impute y x gappy, method={method}; list gappy" for method in ("regression", "hotdeck", "em")),
]
RESAMPLING = [
    "m = lm y ~ x + g; confint m, method=bootstrap, reps=99", "lm y ~ g + k + dist(g, k, 1), simulations=19",
    "table g k, simulations=9999", "i = impute y x gappy, method=multiple, m=5; lm y ~ gappy, data=i",
    "d = dist y x z; mds d, method=nonmetric, starts=3; permanova d ~ g; mantel d d, permutations=99",
    "rda cbind(y, size) ~ x + g", "p = pca y x z; envfit p ~ size + g",
]
GROUPS = [[f"m = {fit}", *ON_A_FIT] for fit in FITS] + [line.split("; ") for line in ANALYSES]
FACTORS = ["g", "h", "k", "grade"]


def draw_rows(count, seed):
    """Measurements are multiples of 2^-12, so that a shift is exact."""
    draw = random.Random(seed)
    clusters = [(draw.gauss(0, 1), draw.gauss(0, 1)) for _ in range(8)]
    rows = []
    for i in range(count):
        x, z, (level, slope) = draw.gauss(0, 1), draw.gauss(0, 1), clusters[i % 8]
        g = (i // 8 + draw.randrange(2)) % 3
        signal = 0.4 * x + 0.3 * z + 0.3 * g + 0.4 * level
        measured = {"x": x, "z": z, "y": 3 * signal + slope * z + math.sin(2 * z) + draw.gauss(0, 1),
                    "size": math.exp(0.3 * signal + draw.gauss(0, 0.3)), "w": draw.uniform(0.5, 3)}
        rows.append({name: round(value * 4096) / 4096 for name, value in measured.items()} | {
            "id": i + 1, "visit": i // 8, "f": draw.randint(1, 3), "a": draw.randint(1, 9), "b": draw.randint(1, 9),
            "count": 1 + int(draw.expovariate(0.3) * math.exp(signal / 2) + 2 * math.sin(2 * x) ** 2),
            "yes": int(signal + draw.gauss(0, 2) > 0), "gappy": round(signal + draw.gauss(0, 1), 3) if i % 7 else "NA",
            "g": f"g{g}", "h": f"h{draw.randrange(2)}", "k": f"k{i % 8}",
            "grade": f"grade{min(2, max(0, round(signal + draw.gauss(0.7, 1.5))))}"})
    return rows


ROWS = draw_rows(72, int(os.environ.get("TEST_SEED", 1)))


def among_strangers(**fixed):
    """The rows, with others among them that have far values and, in some, levels of their own."""
    rows = list(ROWS)
    for i, row in enumerate(draw_rows(4, 2)):
        far = {name: row[name] + 50 for name in ("x", "y", "z", "size", "count")}
        levels = {name: name + ("", "0b")[i % 2] for name in FACTORS if i < 2}
        rows.insert(17 * i, row | far | levels | {"id": 0} | fixed)
    return rows


def typed(rows):
    lines = [",".join(ROWS[0])] + [",".join(str(row[name]) for name in ROWS[0]) for row in rows]
    return "\n".join(["input", *lines, "end\n"])


def run(script, *options):
    done = subprocess.run([os.environ["QUADRAT"], "--keep-going", "--json", *options], input=script, capture_output=True,
                          encoding="utf-8", env={**os.environ, "OMP_WAIT_POLICY": "passive"}, check=False)
    assert done.returncode in (0, 1) and not done.stderr, done.stderr[-2000:]
    return done.stdout.splitlines()


def script_for(opening, groups, rewrite=str):
    """Each group starts from the same table. Also gives the group and statement on each line."""
    script, places = opening + "\nwhole = filter true\n", {}
    for group in groups:
        script += "scalar m = NA\nuse whole\nseed 1\n"
        for statement in group:
            places[script.count("\n") + 1] = f"{group[0]} / {statement}"
            script += (rewrite(statement) if statement is group[0] else statement) + "\n"
    return script, places


def entries(record, ids):
    """All that a result holds, by `table[row].column`. Rows of the data go by their ids, and strangers are left out."""
    if "error" in record:
        return {"error": record["error"]["message"]}
    found = record["values"] | {f"warning {warning['code']}": True for warning in record["warnings"]}
    for name, table in record["tables"].items():
        seen = Counter()
        of_data = len(table["rows"]) >= len(ROWS) or name == "farthest"
        columns = [f"#{ids[int(column) - 1]}" if column.isdigit() and of_data else column for column in table["columns"]]
        for position, row in enumerate(table["rows"], 1):
            cells = dict(zip(columns, row))
            number = cells.pop("row", position if name == "data" and of_data else "")
            key = [f"#{ids[int(number) - 1]}" if str(number).isdigit() and of_data else str(number)] if number else []
            key = " ".join(key + [cell for cell in cells.values() if isinstance(cell, str)])
            key = re.sub(r"\b(g|h|k|grade)\d+_(\d)", r"\1\2", key)
            seen[key] += 1
            found |= {f"{name}[{key}{'+' * (seen[key] - 1)}].{column}": cell for column, cell in cells.items()
                      if not isinstance(cell, str) and not key.startswith("#0")}
    return found


def results(rows, about="", rewrite=str, then=""):
    """Those of the groups whose first statement matches `about`, by `first statement / statement / entry`."""
    first = sorted({row["id"]: row for row in rows if row["id"] in (1, 2, 3)}.items())
    groups = [group for group in GROUPS if re.search(about, group[0])]
    script, places = script_for("first = " + typed([row for _, row in first]) + typed(rows) + then, groups, rewrite)
    ids = [row["id"] for row in rows if not (then.startswith("filter") and row["id"] == 0)]
    records = {record["line"]: record for record in map(json.loads, run(script, "--threads", "1"))}
    assert not [record for line, record in records.items() if line not in places and "error" in record]
    return {place: entries(records[line], ids) for line, place in places.items()}


def close(a, b, slack=0.0):
    if isinstance(a, (int, float)) and isinstance(b, (int, float)):
        return abs(a - b) <= 1e-5 * max(abs(a), abs(b)) + 1e-8 + slack
    return a == b


def changed(names, change):
    return [row | {name: change(row[name]) for name in names.split() if row[name] != "NA"} for row in ROWS]


def replacing(old, new):
    return lambda statement: statement.replace(old, new)


DRAWN = r"/ (permanova|mantel|envfit|rda|cca) .*\.p$|/ mantel .* p$"

KEEPING_ROWS = "summary|aggregate|standardize|missing|impute|.*gower|.*gappy"


def goes_with_the_units(name, plain, large, small):
    """Tests stay as they are; a logarithm moves equally both ways; anything else may go as a power of the unit."""
    if not all(isinstance(value, int | float) for value in (plain, large, small)):
        return False
    if re.search(r"loglik|[ab]ic|deviance|log_|means\[", name) and close(plain, (large + small) / 2, 1e-6):
        return True
    powers = [0] if re.search(r"(^|\.)(p|r2|statistic|f|df\w*)$", name) else [0, 1, -1, 2, -2, 0.5, -0.5, 6]
    return any(close(plain, large / 1e6**power) and close(plain, small * 1e6**power) for power in powers)


class Invariance(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.plain = results(ROWS)

    def expect(self, *others, unless=(), law=lambda _, *values: close(*values), plain=None):
        """Each entry of the others obeys the law beside the plain one, unless its name matches one of the patterns."""
        self.assertTrue(others[0])
        excused = re.compile("|".join([*unless, "^$"]))
        faults = []
        for place in others[0]:
            versions = [version[place] for version in (plain or self.plain, *others)]
            if all("error" in version for version in versions):
                continue
            names = ["error"] if any("error" in v for v in versions) else dict.fromkeys(n for v in versions for n in v)
            wrong = [(name, *values) for name in names for values in [[version.get(name) for version in versions]]
                     if values.count(values[0]) < len(values) and not law(name, *values)
                     and not excused.search(f"{place} / {name}")]
            if wrong:
                faults.append(f"{place}: {len(wrong)} like {wrong[0]}")
        self.assertFalse(bool(faults), "\n" + "\n".join(faults))

    def test_every_statement_works_somewhere(self):
        worked = {part for place, found in self.plain.items() if "error" not in found for part in place.split(" / ")}
        self.assertEqual({statement for group in GROUPS for statement in group} - worked, set())

    def test_row_order(self):
        self.expect(results(random.Random(3).sample(ROWS, len(ROWS))), unless=[DRAWN, "durbin_watson", r"groups\[#"])

    def test_a_missing_value_drops_its_row(self):
        for name in "y x z size count yes a g h k grade w f visit".split():
            with self.subTest(name):
                about = rf"^(?!{KEEPING_ROWS}|.*by=g).*\b{name}\b(?!=\d)"
                self.expect(results(among_strangers(**{name: "NA"}), about), unless=["/ dropped$"])

    def test_a_column_that_leaves_no_rows_is_named(self):
        for name in "y x size count b g k w f".split():
            found = results(changed(name, lambda _: "NA"), rf"^(?!{KEEPING_ROWS}).*\b{name}\b(?!=\d)")
            firsts = {place: each.get("error", "") for place, each in found.items() if len(set(place.split(" / "))) == 1}
            self.assertEqual({place: error for place, error in firsts.items() if not re.search(rf"[`(]{name}[`),]", error)}, {})

    def test_a_weight_of_zero_drops_its_row(self):
        """But to `table` and `loglin` it is a cell with a count of 0."""
        self.expect(results(among_strangers(w=0, f=0), "^(?!.*(by=g|table|loglin)).*weights="))

    def test_a_condition_drops_rows(self):
        def with_condition(statement):
            return re.sub(r"(, (?![^(\[]*[)\]]|s=|q=)|$)", r" if id > 0\1", statement, count=1)
        self.expect(results(among_strangers(), "^(?!standardize|impute)", with_condition), unless=["/ (e = |mantel)"])

    def test_unused_levels_take_no_part(self):
        self.expect(results(among_strangers(), then="filter id > 0"))

    def test_a_count_is_so_many_copies(self):
        """To `glm` a row is one observation, whatever its weight, so only what the likelihood gives is alike."""
        copies = [row | {"f": 1} for row in ROWS for _ in range(row["f"])]
        self.expect(results(copies, "weights=f"),
                    unless=[r"^m = glm.* / (n|df_\w+|.*bic|.*aicc|.*df_residual)$",
                            r"^m = glm.* / (diagnose|check|gof|means|backtransform)"])

    def test_order_of_levels(self):
        rows = [row | {name: f"{name}{9 - int(row[name][-1])}_{row[name][-1]}" for name in "gk"} for row in ROWS]
        against_the_reference = [r"\(Intercept\)|\b[gk]\[|thresholds|pairs\[", "/ odds ", r"\* [gh].*([.\[](h\[|x)|/ vif)",
                                 "mixed.* / anova.*(df2|p)$", "loglin.* / diagnose"]
        self.expect(results(rows, r"\b[gk]\b"), unless=against_the_reference)

    def test_groups_go_by_value_and_not_by_how_they_print(self):
        about = r"(cluster|id|by)=k|\| k\)"
        plain = results(changed("k", lambda k: int(k[1:])), about)
        for origin, step in (10**14, 1), (0.5, 2**-50):
            with self.subTest(origin):
                found = results(changed("k", lambda k, origin=origin, step=step: origin + step * int(k[1:])), about)
                self.expect(found, plain=plain, unless=[r"blups\[|\]\.k$"])

    def test_an_aliased_column_adds_nothing(self):
        """It also sends the solver down its safe road, where the plain fits take the fast one."""
        for term, given_it in ("I(3 * x + 1)", r"(anova|terms|tests)\[x"), ("I(0 * x + 0.1)", "^$"):
            with self.subTest(term):
                self.expect(results(ROWS, r"^(?!cancor|lda).*~ x \+ ", replacing("~ x + ", f"~ x + {term} + ")),
                            unless=[r"I\(", "warning aliased", "/ (step|subsets|vif) m", "type=3 / error", given_it])

    def test_an_offset_moves_only_its_coefficient(self):
        """And what is measured against the null model, which keeps the offset."""
        self.expect(results(ROWS, r"^m = (?!multinom).*~ x \+ ", replacing("~ x + ", "~ x + offset(x / 8) + ")),
                    unless=[r"\[x\]", "/ (step|subsets|effects|boxcox) m", r"checks\[reset",
                            r"/ (\w*r2\w*|f|p|g2|wald|null_deviance|explained|overall.*)$"])

    def test_a_scaled_term_keeps_its_constants_for_new_rows(self):
        found = results(ROWS, r"^m = .*\+ z \+ g(,| \+ \(1)", replacing("+ z +", "+ scale(z) +"))
        self.expect({place: each for place, each in found.items() if re.search("/ (predict|means|compare)", place)})

    def test_every_spelling_of_a_success(self):
        for no, yes in ("FALSE", "TRUE"), ("no", "yes"):
            with self.subTest(yes):
                self.expect(results(changed("yes", [no, yes].__getitem__), "^m = .* yes ~"))

    def test_units(self):
        """A gamma fit's likelihood takes its weights as counts, as R's does; and loadings decide an axis's sign."""
        for names, about in [("x", r"^(?!.*(d = |covariance|paired)).*\bx\b"), ("w", "^(?!.*gamma).*weights=w"),
                             ("y size", r"^(?!.*(d = |covariance|paired|nls|log\()).*\b(y|size)\b"),
                             ("y x z size gappy", "^(?!m = )")]:
            with self.subTest(names):
                scaled = (results(changed(names, lambda value, by=by: value * by), about) for by in (1e6, 1e-6))
                self.expect(*scaled, law=goes_with_the_units,
                            unless=[r"ratios\[(\w+:)?x", r"chances\[x", "/ trace$", r"^lda.*\.dim", r"link=log.*\(Intercept\)",
                                    r"inverse_gaussian.* / (check|gof)"])

    def test_origin(self):
        """Beside 1e8 a double keeps eight decimals, and a sum over the rows about five."""
        def stays_or_moves_along(_, plain, moved):
            return close(plain, moved, 1e-5) or (isinstance(moved, float | int) and close(plain, moved - 1e8, 1e-7))
        for names, about in ("x", r"^(?!.*paired).*\bx\b"), ("y gappy", r"^(?!.*paired).*\by\b"):
            with self.subTest(names):
                self.expect(results(changed(names, lambda value: value + 1e8), about), law=stays_or_moves_along,
                            unless=[r"\(Intercept\)", "thresholds", r"chances\[x",
                                    r"x \* g.*([.\[]g\[|type=3 / anova\[g\]|standardized|/ vif m / error)"])


class Threads(unittest.TestCase):
    def expect_same_bytes(self, copies, groups):
        """On the table repeated with noise. Each group's first statement must work."""
        opening = (f"first = {typed(ROWS[:3])}{typed(ROWS)}let n = {copies}; expand n\n"
                   "let x y z gappy = . + rnorm(0, 0.3); let size = size * runif(0.8, 1.2); let visit = row(), by=k")
        script, places = script_for(opening, groups)
        one, *others = (run(script, "--threads", str(threads)) for threads in (1, 2, 5))
        firsts = {f"{group[0]} / {group[0]}" for group in groups}
        failed = [json.loads(line) for line in one if '"error":' in line[:40]]
        self.assertEqual([record for record in failed if places[record["line"]] in firsts], [])
        for other in others:
            self.assertEqual([a[:200] for a, b in zip(one, other, strict=True) if a != b], [])

    def test_fits_and_analyses(self):
        """The cheapest passes start threads only on so many rows. A summary stands in for each row's own results."""
        def brief(statement):
            if scored := re.search(r"\b(pca|rda|cca|lda|ca|outliers) .*", statement):
                table = {"ca": "rows", "outliers": "cases"}.get(scored[1], "scores")
                return [f"p = {scored[0]}, quiet", f"summary, data=p${table}"]
            return [statement] + ["summary y x gappy"] * bool(re.match("standardize|impute", statement))
        threaded_on_fewer_rows = r"dist|biadd|multinom|ordinal|gee|gam .*(family|lo\()|firth"
        self.expect_same_bytes(3000, [brief(group[0]) for group in GROUPS
                                      if not re.search(f"{threaded_on_fewer_rows}|normality|exact", group[0])])

    def test_commands_on_fits(self):
        """A pass is cut in pieces from 16,384 rows."""
        brief = {"diagnose m": "r = diagnose m, quiet; summary, data=r$cases", "anova m, type=3": "", "subsets m": ""}
        self.expect_same_bytes(230, [[brief.get(statement, statement) for statement in group]
                                     for group in GROUPS[:len(FITS)]])

    def test_distances(self):
        groups = [group for group in GROUPS if re.match("(d = )?dist", group[0])]
        self.expect_same_bytes(12, [[re.sub("(.*dist .*)", r"\1, quiet", statement) for statement in group] + ["cluster"]
                                    for group in groups])

    def test_resampling_and_searches(self):
        searches = [[f"m = {fit}", "subsets m"] for fit in FITS]
        self.expect_same_bytes(2, [line.split("; ") for line in RESAMPLING] + searches)


if __name__ == "__main__":
    unittest.main()
