"""Print the shrunk failures among some seeds: python -m tests.python.certainty FIRST COUNT"""

import argparse
import re

from tests.python.certainty.comparison import hunt
from tests.python.certainty.generator import FEATURES
from tests.python.certainty.shrinking import describe, shrink

parser = argparse.ArgumentParser(prog="python -m tests.python.certainty", description=__doc__)
parser.add_argument("first", type=int)
parser.add_argument("count", type=int)
parser.add_argument("--shrink", type=int, default=20, help="how many failures to shrink (20)")
parser.add_argument("--without", nargs="+", default=(), choices=FEATURES, help="features to omit")
options = parser.parse_args()

totals, failures = hunt(range(options.first, options.first + options.count), options.without)
reports = {}
for seed, *failure in failures[: options.shrink]:
    files, fault = shrink(*failure)
    shape = re.sub(r"\d+", "", "".join(files.values())).strip()  # the same but for its numbering
    reports.setdefault(shape, describe(seed, files, fault))
for shape in sorted(reports, key=len):
    print(reports[shape], end="\n\n")
print(", ".join(f"{name}: {number}" for name, number in totals.items()))
raise SystemExit(bool(failures or totals["files not indexed"]))
