"""Runs the benchmarks, and prints a table. They need PyTorch, and those of the window a display."""

import argparse
import importlib
import json
import platform
import sys
from dataclasses import asdict
from pathlib import Path

from playground.ui.base import blas

PARTS = ("training", "real_size", "curvature", "scaling", "tables", "window", "answers", "startup")
# It takes ten minutes, so it runs only when named.
SLOW_PARTS = ("memory",)


def main():
    parser = argparse.ArgumentParser("python tests/benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS + SLOW_PARTS, default=PARTS)
    parser.add_argument("--json", type=Path, metavar="OUT.json")
    arguments = parser.parse_args()
    results = []
    for part in arguments.only:
        measure = importlib.import_module(part).measure
        blas.use_one_thread()  # After the import, which may have loaded a peer's own.
        for each in measure():
            results.append(each)
            verdict = ("met" if each.is_met else "MISSED") if each.target else ""
            figure = f"{each.measured:8.3g} {each.unit:22} {each.target:7} {verdict:7}"
            print(f"{each.work:56}{figure} {each.detail}", flush=True)
    if arguments.json:
        rows = [asdict(each) | {"met": each.is_met} for each in results]
        report = {"platform": platform.platform(), "python": platform.python_version(), "results": rows}
        arguments.json.write_text(json.dumps(report, indent=1, ensure_ascii=False), "utf-8")
    sys.exit(not all(each.is_met for each in results))


main()
