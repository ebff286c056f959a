#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Statistics, the summary, traces and pictures."""

import json
import os
import pty
import re
import resource
import subprocess
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

import tap
from harness import (EXAMPLES, SCRATCH, Json, check_no_slices_overlap, contains, equal, kernel, load,
                     play, save, scenario, vsimt)

SVG = "{http://www.w3.org/2000/svg}"
TWO_WAVES = scenario("toy", kernel("K", "a", blocks=6, threads=128, shared=520),
                     kernel("L", "b", threads=96, at=0.5),
                     {"type": "copy", "stream": "b", "bytes": 1_000_000_000})


def tracks(name: str) -> dict[tuple[str, str], list[Json]]:
    """A trace's slices by the names of their process and thread, in the order that Perfetto shows."""
    events = load(name)["traceEvents"]
    known = {(event["name"], event["tid"]): value for event in events if event["ph"] == "M"
             for value in event["args"].values()}
    check_no_slices_overlap(events)
    found: dict[tuple[str, str], list[Json]] = defaultdict(list)
    for event in sorted((event for event in events if event["ph"] == "X"),
                        key=lambda event: (known["process_sort_index", event["pid"]],
                                           known["thread_sort_index", event["tid"]], event["ts"])):
        found[known["process_name", event["pid"]], known["thread_name", event["tid"]]].append(event)
    return found


def test_waiting_times() -> None:
    run = play(scenario("toy", kernel("K", blocks=200, threads=384, hold_us=list(range(200)))))
    waits = sorted(row["start_ns"] - row["submit_ns"] for row in run.rows)
    for summary in (run.stats["wait_cycles"], run.stats["processes"][0]["wait_cycles"]):
        for percent in (50, 90, 95, 99):
            assert 1 <= summary[f"p{percent}"] / waits[2 * percent - 1] < 1.01, summary
        equal((summary["max"], summary["mean"]), (waits[-1], round(sum(waits) / 200)))
    equal(sum(run.stats["wait_reasons"].values()), sum(waits))


def test_cycles_count_idle_time_only_in_lockstep() -> None:
    work = scenario("v100", kernel("A", hold=0.01), {"type": "delay", "delay_us": 50_000},
                    kernel("B", hold=0.01))
    for option, meaning in (("--lockstep", "end"), ("--device=/dev/vsimt0", "busy_cycles")):
        run = play(work, option)
        equal((run.stats["cycles"], run.stats["end"]), (run.stats[meaning], run.entry("B")["end"]))
        equal(round(run.stats["busy_cycles"] / run.stats["clock_mhz"], -2), 2000)
        assert run.stats["end"] / run.stats["clock_mhz"] > 52_000


def test_counters_add_up() -> None:
    stats = play(EXAMPLES / "saxpy.json").stats
    for parts in (stats["kernels"], stats["processes"], stats["sms"]):
        for key in ("ctas", "warp_instructions", "thread_instructions", "l1_misses"):
            equal(sum(part[key] for part in parts), stats[key])
    saxpy = stats["kernels"][0]
    assert abs(saxpy["ipc"] * saxpy["cycles"] / saxpy["warp_instructions"] - 1) < 1e-5
    assert 0.9 < saxpy["lane_utilization"] <= 1 and 0 < saxpy["achieved_occupancy"] <= 8 / 64, saxpy
    assert "host" not in stats and play(EXAMPLES / "saxpy.json", "--host-time").stats["host"]["ns"]


def test_the_manual_has_every_key() -> None:
    words = re.findall(r"\w+", Path("Documentation/man/vsimt-reports.5.rst").read_text())
    run = play(EXAMPLES / "saxpy.json", "--host-time")
    lists = [value[0] for value in run.stats.values() if isinstance(value, list) and value]
    for entry in (run.stats, run.stats["wait_reasons"], run.stats["wait_cycles"], *lists):
        equal(set(entry) - set(words), set())
    equal({key for key in run.rows[0] if not key.startswith("wait_")} - set(words), set())


def test_the_manual_lists_the_reasons_for_waiting() -> None:
    declared = re.findall(r'X\(\w+, "(\w+)", "', Path("uapi/vsimt_trace.h").read_text())
    table = Path("Documentation/man/vsimt-reports.5.rst").read_text().split("=============== ===")[1]
    equal(re.findall(r"^(\w+) ", table, re.M), declared)
    equal(list(play(TWO_WAVES).stats["wait_reasons"]), declared)


def test_the_summary_says_what_limited_each_kernel() -> None:
    contains(play(TWO_WAVES).stderr, "K: 6 blocks of 128 threads in 200 ms",
             "2 blocks an SM, limited by shared: 67% possible, 67% achieved",
             "for the last block: shared 100%", "tail       100 ms (50%)", "queue 100%")
    assert re.search(r"stalls .*: memory \d\d%", play(EXAMPLES / "saxpy.json").stderr)
    equal(play(TWO_WAVES, "--quiet").stderr, "")


def test_functional_mode_shows_no_figures_of_timing() -> None:
    text = play(EXAMPLES / "saxpy.json", "--functional").stderr
    contains(text, "v100 (functional", "issue      active lanes 100%")
    assert "stalls" not in text and "IPC" not in text, text
    contains(vsimt("scenario", "--functional", "--warps", 0, EXAMPLES / "saxpy.json", status=2).stderr,
             "leave out --functional")


def test_a_merge_warns_of_cycles_that_do_not_compare() -> None:
    vsimt("scenario", "--stats", "timed", EXAMPLES / "saxpy.json")
    vsimt("scenario", "--stats", "functional", "--functional", EXAMPLES / "saxpy.json")
    equal(vsimt("compare", "--merge", "timed", "timed").stderr, "")
    contains(vsimt("compare", "--merge", "timed", "functional").stderr, "functional differs")


def speeds_and_fairness(work: Json, policy: str) -> list[float]:
    speeds = [process["relative_speed"] for process in play(work, "--policy", policy).stats["processes"]]
    runs = json.loads(vsimt("compare", "--merge", "--format=json", "stats.json").stdout)["runs"]
    return [round(figure, 2) for figure in (*speeds, runs[0]["fairness"])]


def test_a_starved_process_shows_in_fairness() -> None:
    # The hog's streams slow each other, and the victim's launches of one name differ in size.
    hog = [kernel("H", f"s{n}", blocks=4, threads=384, hold=0.5) for n in range(9)]
    victim = [kernel("V", "v", blocks=blocks, hold=0.5) for blocks in (1, 24)]
    work = {**scenario({"base": "toy", "switch_us": 0}, *hog, *victim, v={"process": "victim"}),
            "processes": [{"name": "hog", "priority": -1}, {"name": "victim"}]}
    equal(speeds_and_fairness(work, "context=priority"), [1, 0.1, 0.6])
    equal(speeds_and_fairness(work, "context=timeslice"), [0.9, 0.5, 0.92])


def test_processes_that_never_meet_are_not_slowed() -> None:
    work = {**scenario("toy", *[kernel("short", hold_us=0.1)] * 5,
                       kernel("waves", "v", blocks=3, threads=384, at=1), v={"process": "q"}),
            "processes": [{"name": "p"}, {"name": "q"}]}
    equal(speeds_and_fairness(work, "context=timeslice"), [1, 1, 1])


def test_the_summary_keeps_to_the_longest_kernels() -> None:
    text = play(scenario("toy", *(kernel(f"K{n}", hold=1 + n % 10) for n in range(20)))).stderr
    equal(re.findall(r"^  (K\d+):", text, re.M), ["K7", "K8", "K9", "K17", "K18", "K19"])
    contains(text, "and 14 other kernels")


def test_the_trace_has_streams_engines_and_sms() -> None:
    play(TWO_WAVES, "--trace", "trace.json")
    found = {track: [event["name"] for event in events if event["name"] != "queued"]
             for track, events in tracks("trace.json").items()}
    equal((found["main", "stream a"], found["main", "stream b"]), (["K"], ["L", "copy"]))
    equal(found["copy engines", "copy engine 0"], ["copy"])
    equal(sorted(name for track in found if track[0][:2] == "SM" for name in found[track]),
          ["K"] * 6 + ["L"])
    equal(list(dict.fromkeys(process for process, _ in found)), ["main", "copy engines", "SM 0", "SM 1"])


def test_copies_that_take_turns_on_an_engine_have_a_track_each() -> None:
    ops = [{"type": "copy", "name": name, "process": name, "bytes": 1 << 20} for name in "pq"]
    play({"processes": [{"name": "p"}, {"name": "q"}], "ops": ops}, "--trace", "trace.json")
    first, second = tracks("trace.json")["copy engines", "copy engine 0"]
    assert second["ts"] < first["ts"] + first["dur"] and first["tid"] != second["tid"]


def test_the_picture_has_each_block_to_scale() -> None:
    play(TWO_WAVES, "--svg", "picture.svg")
    boxes = {box.findtext(SVG + "title"): {key: float(box.attrib[key]) for key in ("x", "y", "height")}
             for box in ElementTree.parse(SCRATCH / "picture.svg").iter(SVG + "rect") if len(box)}
    equal(set(boxes), {f"K: {block}" for block in range(6)} | {"L: 0"})
    assert abs(boxes["L: 0"]["height"] / boxes["K: 0"]["height"] - 96 / 128) < 0.01
    assert boxes["K: 2"]["y"] < boxes["K: 0"]["y"] < boxes["K: 1"]["y"]
    assert boxes["K: 0"]["x"] == boxes["K: 3"]["x"] < boxes["K: 4"]["x"] - 200


def test_a_context_switch_is_not_drawn_as_idle_time() -> None:
    work = {**scenario({"base": "toy", "switch_us": 100_000}, kernel("K", hold=2),
                       kernel("L", "b", at=1), b={"process": "q"}),
            "processes": [{"name": "p"}, {"name": "q", "priority": -1}]}
    text = play(work, "--policy", "context=priority", "--svg", "picture.svg", "--timeline").stdout
    assert re.search(r"SM 0 +\|a{15}/{15}b{15}a{15}\|\nSM 1 +\| {14,15}/{15,17} +\|", text), text
    spans = [re.findall(r"H(\d+)", group[1].attrib["d"]) for group in
             ElementTree.parse(SCRATCH / "picture.svg").iter(SVG + "g")
             if group.findtext(SVG + "title") == "context switch"]
    equal([(round(int(span[0]), -1), round(int(span[-2]), -1)) for span in spans], [(350, 550)] * 2)


def test_the_text_timeline() -> None:
    text = play(TWO_WAVES, "--timeline").stdout
    for row in (r"SM 0 +\|A{20}A+a* {18,20}\|", r"copy 0 +\| {39,41}={19,21}\|",
                r"kernel A +\|#{40,41} +\|", r"kernel B +\| {9,10}\.{9,11}#{20,22} +\|", "A = K +B = L"):
        assert re.search(row, text), f"no {row} in:\n{text}"


def test_a_kernel_does_not_wait_after_its_last_block() -> None:
    text = play(EXAMPLES / "saxpy.json", "--timeline").stdout
    assert re.search(r"kernel A +\|\.+#+ +\|", text), text


def test_long_copies_do_not_crowd_out_the_kernels() -> None:
    copy = {"type": "copy", "bytes": 100_000_000_000}
    work = scenario("toy", copy, kernel("K", at=100), copy)
    text = play(work, "--timeline").stdout
    for row in (r"copy 0 +\|={15,16} +={15,16}\|", r"\| +#{30,32} +\|", r"9.95 s +\+100 ms +\+200 ms"):
        assert re.search(row, text), f"no {row} in:\n{text}"


def test_the_warp_view() -> None:
    run = play(EXAMPLES / "saxpy.json", "--warps", 0)
    equal((run.stdout.count("|\n warp"), run.stdout.count("\nscheduler ")), (8, 4))
    start, end = run.entry("saxpy")["start"], run.entry("saxpy")["end"]
    whole = play(EXAMPLES / "saxpy.json", "--warps", f"0:{start}-{end}").stdout
    contains(whole, f" {run.stats['sms'][0]['warp_instructions']} issues", "mmmm")
    contains(play(EXAMPLES / "saxpy.json", "--warps", "0:0-9").stdout, f"cycles {start}-{end}")
    contains(play(EXAMPLES / "saxpy.json", "--warps", 0, "--window", "1s-").stdout,
             "no kernel ended in the window")


def test_the_warp_view_shows_tensor_cores() -> None:
    product = ("mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 "
               "{r0, r1}, {r2, r3}, {r2}, {r0, r1};")
    save("mma.ptx", f""".version 7.0 .target sm_80 .address_size 64
        .entry K(.param .u64 out) {{ .reg .b32 r<4>; .reg .b64 at; {product * 2}
        ld.param.u64 at, [out]; st.global.b32 [at], r0; }}""".encode())
    launch = {"name": "K", "ptx": "mma.ptx", "blocks": 1, "threads": 32, "args": ["out"]}
    shown = play({"profile": "a100", "buffers": [{"name": "out", "type": "u32", "count": 1}],
                  "ops": [launch]}, "--warps", 0).stdout
    assert re.search(r"\|.*tt.*\|\n.*\|.*T.*\|", shown) and "?" not in shown, shown


def test_names_stay_text() -> None:
    name = '<b a="1">&,\n\x1b[2J\\' + "é" * 200
    run = play(scenario("toy", kernel(name, name), kernel("=1+1")), "--svg", "picture.svg",
               "--trace", "trace.json", "--timeline")
    equal([row["kernel"] for row in run.rows], [name, "'=1+1"])
    equal((run.rows[0]["stream"], run.stats["kernels"][0]["name"]), (name, name))
    equal(tracks("trace.json")["main", "stream " + name][-1]["name"], name)
    contains("".join(ElementTree.parse(SCRATCH / "picture.svg").getroot().itertext()), '<b a="1">&,')
    assert "\x1b" not in run.stdout + run.stderr


def test_a_million_blocks_give_small_reports_in_little_memory() -> None:
    work = scenario("v100", kernel("K", blocks=1_000_000, threads=256, hold_us=1))
    subprocess.run(["vsimt", "scenario", "--quiet", "--stats", "stats.json", "--svg", "picture.svg",
                    "--trace", "trace.json", "--timeline", save("million.json", work)],
                   cwd=SCRATCH, check=True, capture_output=True)
    assert resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss < 48 * 1024
    assert (SCRATCH / "picture.svg").stat().st_size < 1 << 20
    text = (SCRATCH / "trace.json").read_text()
    merged = sum(map(int, re.findall(r'"merged_blocks":(\d+)', text)))
    assert len(text) < 32 << 20
    equal(merged + len(re.findall(r'"block":\d', text)), 1_000_000)
    equal(load("stats.json")["kernels"][0]["ctas"], 1_000_000)


def test_a_long_run_shows_progress_on_a_terminal() -> None:
    child, terminal = pty.fork()
    if not child:
        os.execvp("vsimt", ["vsimt", "run", "--", "cat"])
    seen = b""
    while b"blocks]" not in seen:
        seen += os.read(terminal, 4096)
    os.write(terminal, b"\x04")
    equal(os.waitpid(child, 0)[1], 0)
    contains(seen.decode(), "[vsimt: ", "0 launches")


tap.main()
