#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Configs and results of the CUDA scheduling examiner."""

from collections.abc import Iterable

import tap
from harness import DATA, Json, Run, contains, equal, load, play, save, vsimt


def milliseconds(seconds: Iterable[float]) -> list[float]:
    return [round(time * 1e3, 1) for time in seconds]


def starts(run: Run, name: str) -> list[float]:
    return sorted(set(milliseconds(row["start_ns"] / 1e9 for row in run.blocks(name))))


def spin(label: str, ms: float, **more: object) -> Json:
    return {"filename": "./bin/timer_spin.so", "label": label, "thread_count": 32, "block_count": 1,
            "data_size": 0, "additional_info": round(ms * 1e6), **more}


def config(*benchmarks: Json, **more: object) -> Json:
    return {"name": "test", "max_iterations": 1, "max_time": 0, "cuda_device": 0,
            "benchmarks": list(benchmarks), **more}


def test_every_plugin() -> None:
    run = play(DATA / "examiner.json", "--profile", "tx2")
    equal((starts(run, "spin"), run.sms("spin")), ([0, 1], [0] * 4))
    equal((starts(run, "null"), run.blocks("null")[0]["stream"]), ([100], "null"))
    equal(run.entry("shared")["shared"], 40960)
    # 2 ms of the first kernel, 10 ms of delay after it, and 20 MB at 20 GB/s.
    equal((starts(run, "second"), run.sms("second")), ([313], [1]))
    equal(starts(run, "late"), [407])


def test_results() -> None:
    play(DATA / "examiner.json", "--profile", "tx2", "--results", "results")
    result = load("results/spin.json")
    times = result.pop("times")
    equal(result, {"scenario_name": "Every plug-in", "benchmark_name": "Timer Spin", "label": "spin",
                   "max_resident_threads": 4096, "data_size": 0, "release_time": 0, "PID": 1, "TID": 1})
    equal([next(iter(entry), None) for entry in times], [None] + ["cpu_times", "kernel_name"] * 2)
    equal(milliseconds(times[3]["execute_times"]), [1, 2])
    equal(milliseconds(times[4]["block_times"]), [1, 2, 1, 2])
    equal(milliseconds(times[4]["cuda_launch_times"]), [1, 1, 2])
    equal([times[4][key] for key in ("block_count", "thread_count", "block_smids")], [2, 256, [0, 0]])
    equal([entry.get("kernel_name") for entry in load("results/multi.json")["times"][2:]],
          ["first", "second"])
    equal(load("results/benchmark_2.json")["release_time"], 0.1)


def test_results_are_of_the_whole_run() -> None:
    done = vsimt("scenario", "--results", "part", "--window", "1500-", DATA / "examiner.json", status=2)
    contains(done.stderr, "leave out --window")


def test_results_stay_in_their_folder() -> None:
    play(config(spin("A", 1, log_name="../outside.json")), "--results", "inside")
    equal(load("inside/outside.json")["label"], "A")


def test_iterations_run_freely_or_in_step() -> None:
    pair = spin("short", 1), spin("long", 3)
    equal(starts(play(config(*pair, max_iterations=3)), "short"), [0, 1, 2])
    equal(starts(play(config(*pair, max_iterations=3, sync_every_iteration=True)), "short"), [0, 3, 6])
    equal(starts(play(config(*pair, max_iterations=0, max_time=0.004)), "long"), [0, 3])


def test_threads_that_wake_together_repeat_exactly() -> None:
    work = config(*(spin(label, 1) for label in "ABCD"), max_iterations=5, use_processes=True)
    first = play(work, "--policy", "context=shared")
    for _ in range(10):
        equal(play(work, "--policy", "context=shared"), first)


def test_only_a_valid_priority_makes_a_stream_nonblocking() -> None:
    null = spin("null", 5, filename="timer_spin_default_stream.so")
    for priority, start in ((0, 1), (-5, 1), (-6, 5), (1, 5)):
        run = play(config(null, spin("K", 1, release_time=0.001, stream_priority=priority)))
        equal(starts(run, "K"), [start])


def test_processes_are_sliced_or_share_by_percentage() -> None:
    work = config(spin("A", 5, block_count=80, mps_thread_percentage=75),
                  spin("B", 5, block_count=80, mps_thread_percentage=25), use_processes=True)
    run = play(work)
    assert run.stats["preemptions"] and starts(run, "B")[0] >= 2
    run = play(work, "--policy", "context=shared")
    equal((starts(run, "B"), set(run.sms("B"))), ([0], set(range(60, 80))))


def test_what_cannot_be_replayed_is_refused_by_name() -> None:
    counting = {"actions": [{"type": "kernel", "parameters": {"type": "counter_spin", "duration": 1}}]}
    for work, message in (
            (config(spin("A", 1, filename="./bin/mandelbrot.so")), "plug-in mandelbrot.so"),
            (config(spin("A", 1, filename="stream_action.so", additional_info=counting)), "counter_spin"),
            (config(spin("A", 1), max_iterations=0), "would never end"),
            (config(spin("A", 1, thread_count=2048)), "benchmarks[0]: 2048 threads")):
        contains(vsimt("scenario", save("bad.json", work), status=1).stderr, message)


tap.main()
