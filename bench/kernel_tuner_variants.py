#!/usr/bin/env python3
"""Kernel Tuner's strategies on a recording of the corpus's tiled GEMM, judged as bench/variants is.

    pip install kernel_tuner scikit-learn
    bench/kernel_tuner_variants.py [RECORDING.csv [SEEDS]]
"""
import csv
import json
import random
import re
import statistics
import sys
import tempfile
import warnings
from pathlib import Path

import kernel_tuner
import numpy

STRATEGIES = ["random_sample", "bayes_opt", "genetic_algorithm", "dual_annealing", "pso", "greedy_ils"]
BUDGETS = [50, 100]
Point = tuple[int, ...]


def read_recording(path: Path) -> tuple[list[str], dict[Point, tuple[int, int]]]:
    header, *rows = csv.reader(line for line in path.read_text().splitlines() if not line.startswith("#"))
    return header[3:], {tuple(map(int, row[3:])): (int(row[1]), int(row[2])) for row in rows}


def restrictions() -> list[str]:
    """The workload's constraints as Python. Those on the problem's size hold for every point."""
    workload = json.loads((Path(__file__).parent / "../kernels/tiled_gemm.json").read_text())
    extents = set(workload["launches"][0]["problem"])
    return [text.replace("||", "or") for text in workload["constraints"] if not extents & set(re.findall(r"\w+", text))]


def search(names: list[str], times: dict[Point, tuple[int, int]], cache: Path, strategy: str, seed: int) -> list[Point]:
    """The distinct points that a strategy visits, in order."""
    values = {name: sorted({point[at] for point in times}) for at, name in enumerate(names)}
    if not cache.exists():
        entries = {
            ",".join(map(str, point)): {
                **dict(zip(names, point)), "time": seen / 1e6 if seen else "RuntimeFailedConfig",
                "compile_time": 0, "verification_time": 0, "benchmark_time": 0, "strategy_time": 0, "framework_time": 0}
            for point, (seen, _) in times.items()}
        cache.write_text(json.dumps({"device_name": "recorded", "kernel_name": "k", "problem_size": [1],
                                     "tune_params_keys": names, "tune_params": values, "objective": "time", "cache": entries}))
    random.seed(seed)
    numpy.random.seed(seed)
    results, _ = kernel_tuner.tune_kernel(
        "k", "kernel void k() {}", [1], [], values, lang="OpenCL", cache=str(cache), simulation_mode=True, quiet=True,
        restrictions=restrictions(),
        strategy=strategy, strategy_options={"max_fevals": max(BUDGETS)})
    return list(dict.fromkeys(tuple(result[name] for name in names) for result in results))


def main() -> None:
    warnings.simplefilter("ignore")
    names, times = read_recording(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent / "recordings/h200-tiled-gemm.csv")
    seeds = range(1, 1 + (int(sys.argv[2]) if sys.argv[2:] else 20))
    optimum = min(judged for _, judged in times.values() if judged)
    with tempfile.TemporaryDirectory() as folder:
        for strategy in STRATEGIES:
            runs = [search(names, times, Path(folder) / "cache.json", strategy, seed) for seed in seeds]
            for budget in BUDGETS:
                shares = [optimum / min(times[point] for point in run[:budget] if times[point][0])[1] for run in runs]
                print(f"{strategy:18} {budget:4} variants: mean {statistics.mean(shares):.3f}, worst {min(shares):.3f}", flush=True)


if __name__ == "__main__":
    main()
