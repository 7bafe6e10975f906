"""A fit whose iterations run away is never given as sound."""
import json
import os
import subprocess
import unittest

FEW_CLUSTERS = (
    "new 66; let id = ceiling(row() / 6); let x = rnorm(); let e = rnorm(); let e = mean(e), by=id; "
    "let b = x + 4 * e + rnorm() > 1; let k = rpois(exp(x / 2 + 2 * e))"
)
FITS = "; ".join(
    f"gee {response} ~ x, id=id, correlation=unstructured, family={family}"
    for response, family in (("b", "binomial"), ("k", "poisson"))
)


class Runaway(unittest.TestCase):
    def test_gee_with_too_few_clusters_for_its_correlation(self):
        script = "\n".join(f"seed {seed}; {FEW_CLUSTERS}; {FITS}" for seed in range(1, 41))
        call = [os.environ["QUADRAT"], "--json", "--keep-going", "-e", script]
        results = map(json.loads, subprocess.run(call, capture_output=True, check=False).stdout.splitlines())
        runaways = [fit for fit in results if fit.get("command") == "gee" and float(fit["values"]["scale"]) > 1e20]
        self.assertGreater(len(runaways), 5)
        for fit in runaways:
            self.assertIn("not_converged", [warning["code"] for warning in fit["warnings"]], f"seed {fit['line']}")


if __name__ == "__main__":
    unittest.main()
