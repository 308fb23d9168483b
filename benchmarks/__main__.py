"""Runs the named benchmarks, or all of them."""

import argparse
import importlib
import inspect
from pathlib import Path

NAMES = sorted(
    path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py")
)

parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
parser.add_argument(
    "--size", type=float, default=1.0, help="a share of the full size, for the largest of them"
)
given = parser.parse_args()
names = given.names or NAMES
if unknown := set(names) - set(NAMES):
    parser.error(f"no benchmark {', '.join(unknown)}; choose from {', '.join(NAMES)}")
for name in names:
    print(f"\n# {name}\n", flush=True)
    main = importlib.import_module(f".bench_{name}", __package__).main
    main(*[given.size for _ in inspect.signature(main).parameters])
