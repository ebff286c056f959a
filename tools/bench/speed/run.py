#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Time vsimt through each of its interfaces, and print the tables of the performance page.

"make bench BENCH='ARGUMENT...'" builds what this needs.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from dataclasses import astuple, replace
from itertools import product
from math import nan
from pathlib import Path

sys.dont_write_bytecode = True

from results import Figures, Results, mean, part_table, targets_table
from suite import PARTS, TOP, Options, Part

SCRATCH = TOP / "build/bench/scratch"

# measure NUMBER COMMAND: leave its output, its statistics and, if it succeeds, its times.
PRELUDE = """
export LC_ALL=C
measure()
{
	local stats="-q --host-time --stats run/$1.json" start=$EPOCHREALTIME

	eval "$2" >run/$1.out 2>run/$1.err </dev/null && echo $start $EPOCHREALTIME >run/$1.time
}
"""


def read_figures(path: Path) -> Figures:
    start, end = map(float, path.with_suffix(".time").read_text().split())
    if path.with_suffix(".json").exists():
        stats = json.loads(path.with_suffix(".json").read_text())
        return Figures(end - start, stats["host"]["ns"] / 1e9, stats["warp_instructions"])
    printed = path.with_suffix(".out").read_bytes()
    return Figures(end - start, float(printed) if re.fullmatch(rb"[-+.e\d]+\n", printed) else nan)


def run_once(part: Part, tree: Path) -> dict[str, Figures]:
    """By command. The other checkout may lack what some of them need."""
    commands = [command for row in part.rows.values() for command in row]
    shutil.rmtree("run", ignore_errors=True)
    os.mkdir("run")
    Path("run/script").write_text("\n".join([PRELUDE, part.setup, *(
        f"measure {i} {shlex.quote(command)}" for i, command in enumerate(commands))]))
    guest = [] if part.guest is None else [
        f"{tree}/tools/vm/run", "--no-build", *shlex.split(part.guest), "--"]
    subprocess.run([*guest, "bash", "run/script"], stdout=subprocess.DEVNULL, check=False, env={
        **os.environ, "top": str(TOP), "tree": str(tree), "bench": str(SCRATCH.parent)})
    figures = {}
    for i, command in enumerate(commands):
        if Path(f"run/{i}.time").exists():
            figures[command] = read_figures(Path(f"run/{i}"))
        elif tree == TOP:
            sys.exit(f"vsimt: this failed: {command}\nSee {SCRATCH}/run/{i}.err")
    return figures


def measure(part: Part, trees: list[Path], runs: int, seconds: float) -> list[dict[str, Figures]]:
    """The best of each row, for each checkout. They take turns, and so share the host's moods."""
    samples: dict[tuple[Path, str], list[Figures]] = defaultdict(list)
    turns = [replace(part, rows=dict([row])) for row in part.rows.items()] if part.long else [part]
    began = time.monotonic()
    for done in range(1, runs + 1):
        for turn, tree in product(turns, trees if part.compared else [TOP]):
            for command, figures in run_once(turn, tree).items():
                samples[tree, command].append(figures)
        if (time.monotonic() - began) / done * (done + 1) > seconds:
            break

    def best(tree: Path, command: str) -> list[float]:
        return list(map(min, zip(*map(astuple, samples[tree, command] or [Figures()]))))

    return [{name: Figures(*map(mean, zip(*(best(tree, command) for command in row))))
             for name, row in part.rows.items()} for tree in trees]


def parse_arguments() -> argparse.Namespace:
    def path(text: str) -> Path:
        if not os.path.exists(text):
            raise argparse.ArgumentTypeError(f"there is no {text}")
        return Path(text).resolve()

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; or all")
    parser.add_argument("--only", default="", metavar="TEXT", help="the rows whose names have this")
    parser.add_argument("--base", type=path, metavar="DIR",
                        help="also time this built checkout, and give the gains over it")
    parser.add_argument("--runs", type=int, default=5, metavar="N", help="take the best of N (5)")
    parser.add_argument("--seconds", type=float, default=50, metavar="N",
                        help="but repeat a part only while it stays within this time (50)")
    parser.add_argument("--traces", type=path, nargs="+", default=[], metavar="FILE",
                        help="replay each of these beside the next, and not the example jobs")
    parser.add_argument("--smp", type=path, metavar="KERNEL", help="an SMP kernel, for workers")
    parser.add_argument("--gpgpu-sim", type=path, metavar="DIR",
                        help="a built GPGPU-Sim, whose toolkit is in $CUDA_INSTALL_PATH")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    if arguments.base and not (arguments.base / "build/bin/vsimt").exists():
        parser.error(f"{arguments.base} is not a built checkout")
    if arguments.runs < 1:
        parser.error("--runs needs a number from 1")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    options = Options(arguments.smp, arguments.gpgpu_sim, arguments.traces)
    trees = [TOP, arguments.base] if arguments.base else [TOP]
    ours: Results = {}
    base: Results = {}
    SCRATCH.mkdir(exist_ok=True)
    os.chdir(SCRATCH)
    model = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"Best of up to {arguments.runs} runs on {model[0]}, {len(model)} cores.\n")
    for name in arguments.parts or PARTS:
        part = PARTS[name](options)
        part.rows = {row: commands for row, commands in part.rows.items() if arguments.only in row}
        if not part.rows:
            continue
        for tree in trees if name == "policies" else []:
            subprocess.check_output([tree / "tools/scripts/module", "uml", "tools/policies"])
        print(f"vsimt: timing {name}", file=sys.stderr)
        ours[name], base[name], *_ = *measure(part, trees, arguments.runs, arguments.seconds), {}
        if part.shown:
            print(part_table(part.title, ours[name], base[name]), flush=True)
    print(targets_table(ours, base), end="")


main()
