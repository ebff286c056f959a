# SPDX-License-Identifier: GPL-2.0-only
"""The benchmark's figures, as reStructuredText tables, and the verdicts on them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from math import inf, isfinite, nan, pow, prod
from statistics import median

from suite import MEMORIES, OWN, SLOWEST, SOLVERS, TENFOLD


@dataclass
class Figures:
    """The seconds of the whole process and of its work, and its warp instructions."""
    whole: float = nan
    work: float = nan
    instructions: float = nan


# By part and row.
Results = dict[str, dict[str, Figures]]


def mean(values: Iterable[float]) -> float:
    """Geometric, and unknown if any value is."""
    listed = list(values)
    return prod(pow(value, 1 / len(listed)) for value in listed) if listed else nan


def table(rows: list[list[str]]) -> str:
    """Columns with no figure are left out."""
    columns = [column for column in zip(*rows) if any(column[1:])]
    widths = [max(map(len, column)) for column in columns]
    rule = ["=" * width for width in widths]
    head, *body = ([cell.rjust(width) if i else cell.ljust(width)
                    for i, (cell, width) in enumerate(zip(row, widths))] for row in zip(*columns))
    return "".join("  ".join(row).rstrip() + "\n" for row in [rule, head, rule, *body, rule])


def number(value: float, unit: str = "") -> str:
    if not isfinite(value):
        return ""
    return (f"{value:.0f}" if value >= 100 else f"{value:.3g}") + unit


def duration(seconds: float) -> str:
    scale, unit = (1e6, " us") if seconds < 1e-3 else (1e3, " ms") if seconds < 1 else (1, " s")
    return number(seconds * scale, unit)


def rate(ours: Figures, base: Figures) -> float:
    """Instructions count as the base counts them, if it ran."""
    count = base.instructions if isfinite(base.instructions) else ours.instructions
    return (count or nan) / ours.work / 1e6


def part_table(title: str, ours: dict[str, Figures], base: dict[str, Figures]) -> str:
    rows = [[title, "Whole", "Gain", "Work", "Gain", "M/s"]]
    for name, new in ours.items():
        old = base.get(name, Figures())
        # A program that repeats a call runs for a set time.
        whole = nan if isfinite(new.work) and not isfinite(new.instructions) else new.whole
        rows.append([name, duration(whole), number(old.whole / whole, "x"), duration(new.work),
                     number(old.work / new.work, "x"), number(rate(new, old))])
    return table(rows)


def targets_table(ours: Results, base: Results) -> str:
    """Those whose parts have run."""
    def get(part: str, row: str, results: Results = ours) -> Figures:
        return results.get(part, {}).get(row, Figures())

    def work(part: str, *rows: str) -> float:
        return mean(get(part, row).work for row in rows)

    def gain(part: str, *rows: str) -> float:
        return mean(get(part, row, base).work for row in rows) / work(part, *rows)

    def speed(*rows: str) -> float:
        return mean(rate(get("programs", row), get("programs", row, base)) for row in rows)

    def over(choose: Callable[[list[float]], float], values: Iterable[float]) -> float:
        return choose(list(filter(isfinite, values)) or [nan])

    def policy(row: str) -> float:
        return work("policies", row) / work("policies", "Built in")

    kernels, own = list(ours.get("kernels", {})), work("programs", *OWN)
    functional = "Functional, own sizes", "Functional, ten times"
    pairs = [figures.whole for row, figures in ours.get("replay", {}).items() if " and " in row]
    fills = [get("start", row, base).whole / get("start", row).whole
             for row in (f"Fill and copy 256 MiB, {memory}" for memory in MEMORIES)]
    blas = work("peers", "OpenBLAS, sgemm 1024")
    # The figure, its unit, and the least and the most that it should be.
    targets: list[tuple[str, float, str, float, float]] = [
        ("Ordinary kernels: gain", gain("kernels", *kernels), "x", 3, inf),
        ("The least gain of any", over(min, (gain("kernels", row) for row in kernels)), "x", 1, inf),
        ("The least of the four that were slowest",
         over(min, (gain("kernels", row) for row in SLOWEST)), "x", 5, inf),
        ("Five programs, own sizes: gain", gain("programs", *OWN), "x", 2, inf),
        ("Five programs, ten times: gain", gain("programs", *TENFOLD), "x", 2, inf),
        ("Five programs, own sizes", speed(*OWN), " M/s", 50, inf),
        ("Five programs, ten times", speed(*TENFOLD), " M/s", 50, inf),
        ("Functional mode: gain", gain("programs", *functional), "x", 2.5, inf),
        ("Functional mode", speed(*functional), " M/s", 80, inf),
        ("Sampled mode: speed against functional mode",
         work("sampled", *(f"{name}, functional" for name in SOLVERS)) /
         work("sampled", *(f"{name}, sampled" for name in SOLVERS)), "x", 0.8, inf),
        ("Filling and copying 256 MiB: least gain", over(min, fills), "x", 3, inf),
        ("A second of replay: median", over(median, pairs), " s", 0, 1),
        ("A second of replay: worst", over(max, pairs), " s", 0, 5),
        *((f"Two workers against one, {gpu}",
           work("workers", f"1 on {gpu}") / work("workers", f"2 on {gpu}"), "x", least, inf)
          for gpu, least in (("h100", 1.8), ("v100", 1.8), ("tx2", 1))),
        ("Time under a module of keys", policy("A module of keys"), "x", 0, 1.15),
        ("Time under a module with pick()", policy("A module with pick()"), "x", 0, 2),
        ("Time with every block traced", policy("Every block traced"), "x", 0, 1.1),
        ("Five programs, time against plain C's", own / work("peers", "C, own sizes"), "x", 0, inf),
        ("Five programs, speed against GPGPU-Sim's",
         get("peers", "GPGPU-Sim, own sizes").whole / own, "x", 0, inf),
        ("sgemm 256, time against PoCL's",
         work("programs", "sgemm 256") / work("peers", "PoCL, sgemm 256"), "x", 0, 6),
        ("sgemm 256, speed against Oclgrind's",
         work("peers", "Oclgrind, sgemm 256") / work("programs", "sgemm 256"), "x", 200, inf),
        *((f"f16 {kind} 1024, time against OpenBLAS's sgemm",
           work("programs", f"f16 {kind} 1024, on h100") / blas, "x", 0, 10)
          for kind in ("mma", "wgmma")),
        ("A million empty blocks", work("calls", "library launch_and_wait 1000000"), " s", 0, 0.3),
        ("Their memory against that of 10,000", work("limits", "MiB of 1000000 blocks") /
         work("limits", "MiB of 10000 blocks"), "x", 0, 1.1),
        ("Empty launches, in batches", 1 / work("calls", "library launch_batch"), " k/s", 200, inf),
        ("Memory of vecadd, with the module", work("limits", "MiB of vecadd"), " MiB", 0, 64),
        ("Translating sgemm", get("commands", "translate sgemm").whole * 1e3, " ms", 0, 50),
        ("The longest FPU section", over(max, (figures.work for row, figures in ours.get(
            "limits", {}).items() if row.startswith("Section"))), " us", 0, 100),
        ("Wake-ups of an idle device in a second", work("limits", "Wake-ups"), "", 0, 0)]
    rows = [[text, number(value, unit)] + (["", ""] if (least, most) == (0, inf) else [
        f"at least {least}{unit}" if least else f"at most {most}{unit}",
        "met" if least <= value <= most else "**missed**"])
        for text, value, unit, least, most in targets if isfinite(value)]
    return table([["Figure", "Measured", "Target", "Verdict"], *rows]) if rows else ""
