#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Loading a task: its file, its GPU among the driver's profiles, and its kernels' demands."""

import gzip
import json
from pathlib import Path

from harness import DATA, SCRATCH, Json, imported, run, save
from tap import main

LOAD = Path("build/selftests/import/load").resolve()
SMALL = (DATA / "small.task").read_text()


def load(task: object) -> tuple[Json, int, list[list[int]]]:
    profile, span, *demands = run(LOAD, save(task)).stdout.splitlines()
    return json.loads(profile), int(span), [list(map(int, line.split())) for line in demands]


def test_the_nearest_profile_is_the_base() -> None:
    profile, span, _ = load(gzip.compress(SMALL.encode()))
    assert (profile["name"], profile["sms"], profile["clock_mhz"]) == ("Half an A100", 54, 1410)
    assert span == 4_004_000


def test_a_known_gpu_is_its_built_in_profile() -> None:
    for name in "v100", "a100", "h100", "rtx2080ti", "tx2":
        imported("name,duration_us\nk,5\n", "--profile", name)
        profile = load(SCRATCH / "task")[0]
        assert profile == json.loads(run("vsimt", "profiles", "--json", name).stdout), name


def test_demands() -> None:
    gemm, stream, skinny, collective, counted, copy, fill = load(SMALL)[2]
    dram = 1555200 * 1000
    assert 400_000 < gemm[1] <= 1_000_000 and gemm[3] < dram / 2
    assert stream[1] == 0 and dram / 2 < stream[3] < dram and stream[2] == stream[3]
    assert skinny[1] < gemm[1] / 4 and skinny[3] > 2 * gemm[3]
    assert collective[0] < 50_000 and collective[3] < dram / 50
    # 54 SMs of four parts, for 1,410,000 cycles. L2's bytes were not counted.
    assert counted == [250_000, 100_000, stream[2], 5000]
    assert copy == fill == [0] * 4


def test_empty_cells_are_zero() -> None:
    bare = SMALL.replace("op,0,0,", "op,,,").replace("kernel,0,", "kernel,,").replace("minor,0", "minor")
    assert load(bare) == load(SMALL)


def test_bad_tasks() -> None:
    for old, new, reason in (
            ("vsimt-task,1", "vsimt-task,2", "needs a newer vsimt"),
            ("vsimt-task,1", "{}", "this is not a task"),
            ("end\n", "", "cut short"),
            ("end\n", "end\nfill,1\n", "nothing may follow"),
            ("op,6,0,", "op,7,0,", "line 26: work is '7'"),
            ("op,6,0,", "op,6,2,", "stream is '2'"),
            ("op,6,0,2000", "op,6,0,0", "at least 1"),
            (",1 2,", ",1 6,", "earlier operations"),
            (",1 2,", ",0,", "earlier operations"),
            ("kernel,3,8,", "kernel,3,0,", "a grid must have"),
            ("field,sms", "field,warp", "the field is 'warp'"),
            ("ncclKernel", "a\x1b", "printable")):
        message = run(LOAD, save(SMALL.replace(old, new)), status=1).stderr
        assert reason in message, message


main()
