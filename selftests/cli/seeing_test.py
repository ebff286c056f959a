#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Comparing clients, and seeing why their requests took so long."""

import csv
import io
import json
import statistics
import subprocess
from xml.etree import ElementTree

import tap
from harness import SCRATCH, Json, check_no_slices_overlap, contains, equal, load, save, vsimt

SVG = "{http://www.w3.org/2000/svg}"


def task(name: str, us: int) -> str:
    """One kernel, whose one wave fills a V100."""
    rows = ["vsimt-task,1", "gpu,Mine,v100", "stream,0", f"name,{name}",
            "kernel,0,160,1,1,1024,1,1,32,0", f"op,0,0,{us * 1000 - 1000},1000,0", "end\n"]
    return save(f"{name}.task", "\n".join(rows).encode()).name


SERVE: Json = {"name": "serve<", "task": task("short", 100), "process": "p", "priority": -1,
               "slo_us": 500, "arrivals": {"kind": "poisson", "load": 0.1}}
TRAIN: Json = {"name": "train", "task": task("long", 1000), "process": "q", "arrivals": {"depth": 2}}


def mix(*clients: Json, name: str = "mix.json") -> str:
    return save(name, {"profile": "v100", "duration_us": 20000, "clients": clients,
                       "processes": [{"name": "p", "priority": -1}, {"name": "q"}]}).name


MIX = mix(SERVE, TRAIN)


def rows_of(text: str) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(text)))


def test_a_sweep_gives_each_client_its_figures_with_intervals() -> None:
    sweep = ["--quiet", "--policy", "context=timeslice,priority", "--repeat", 3,
             "--set", "serve<.arrivals.load=0.1,0.4", MIX]
    got = json.loads(vsimt("compare", "--format", "json", "--jobs", 3, "--svg", "plot.svg",
                           *sweep).stdout)
    equal([(run["context"][:2], run["set"]["serve<.arrivals.load"], run["seed"], run["speedup"])
           for run in got["runs"]],
          [(name, part, seed, None) for name in ("ti", "pr") for part in (0.1, 0.4) for seed in (1, 2, 3)])
    means = [mean for mean in got["means"] if mean["client"] == "serve<"]
    rates = [run["clients"][0]["per_second"] for run in got["runs"][-3:]]
    assert abs(means[3]["mean"]["per_second"] - statistics.mean(rates)) < 0.01
    assert abs(means[3]["ci95"]["per_second"] - 4.303 * statistics.stdev(rates) / 3 ** 0.5) < 0.01
    assert 3400 < statistics.mean(rates) < 4600
    assert means[2]["mean"]["p99_us"] < means[0]["mean"]["p99_us"] / 3

    picture = ElementTree.parse(SCRATCH / "plot.svg")
    contains(" ".join(picture.getroot().itertext()), "p99 latency of serve<", "of train a second")
    equal(len(list(picture.iter(SVG + "circle"))), 2 * 4 + 2)


def test_a_rate_that_is_set_replaces_the_files_load() -> None:
    runs = json.loads(vsimt("compare", "--format", "json", "--set", "train.arrivals.pause_us=1e6",
                            "--set", "serve<.arrivals.per_second=2000,6000", MIX).stdout)["runs"]
    equal([round(run["clients"][0]["per_second"] / 2000) for run in runs], [1, 3])


def test_null_removes_an_item() -> None:
    for place in ("train", "clients.train", "clients.1"):
        vsimt("scenario", "-q", "--stats", "alone.json", "--set", f"{place}=null", MIX)
        equal([client["name"] for client in load("alone.json")["clients"]], ["serve<"])


def test_the_plot_replaces_no_input_of_the_runs() -> None:
    other, gpu = task("other", 5), save("gpu.json", {}).name
    for options in (["--svg", "short.task"], ["--svg", other, "--set", f"train.task={other}"],
                    ["--svg", gpu, "--profile", gpu]):
        contains(vsimt("compare", *options, MIX, status=1).stderr, "it is an input")


def test_commands_merge_into_the_same_table() -> None:
    sweep = ["--set", 'train.arrivals={"kind":"closed","depth":1},{"depth":2}', "--seed", "1,2", MIX]
    table = vsimt("compare", "--quiet", *sweep).stdout
    equal(table.split("\n")[0].split()[:7],
          ["train.arrivals", "client", "p50_us", "p99_us", "slo_missed", "per_second", "slowdown"])
    contains(table, "+-")
    commands = vsimt("compare", "--commands", "runs", *sweep).stdout
    subprocess.run(["sh"], input=commands, text=True, cwd=SCRATCH, check=True)
    equal(vsimt("compare", "--merge", "runs").stdout, table)
    equal([row["client"] for row in rows_of(vsimt("compare", "--merge", "--format=csv", "runs").stdout)],
          ["serve<", "train"] * 4)


def test_a_starved_client_has_no_latency() -> None:
    rows = rows_of(vsimt("compare", "--quiet", "--format=csv", "--policy", "context=priority",
                         "--set", "q.priority=-5", "--set", "duration_us=500", MIX).stdout)
    equal((rows[1]["requests"], rows[1]["p99_us"]), ("0", ""))


def test_a_negative_variable_stays_a_number_in_csv() -> None:
    rows = rows_of(vsimt("compare", "--quiet", "--format=csv", "--set", "q.priority=-5",
                         "--set", "name=-x", "--set", "duration_us=500", MIX).stdout)
    equal((rows[0]["q.priority"], rows[0]["name"]), ("-5", "'-x"))


def test_the_slowest_request_says_what_it_waited_for() -> None:
    source = mix({**SERVE, "arrivals": {"kind": "list", "at_us": [300, 300]}}, TRAIN, name="two.json")
    for policy, cause, words in [("timeslice", "context", "its process's turn"),
                                 ("shared", "room", "room on SMs")]:
        summary = vsimt("scenario", "--policy", f"context={policy}", "--requests", "requests.csv",
                        source).stderr
        first, second = (row for row in rows_of((SCRATCH / "requests.csv").read_text())
                         if row["client"] == "serve<")
        assert abs(int(first["latency_ns"]) - int(first[f"wait_{cause}_ns"]) - 100_000) < 30_000, first
        equal((first["arrival_ns"], first["missed"], second["start_ns"]), ("300000", "1", first["end_ns"]))
        contains(summary, "slowest    request 1, from 0.300 ms", "earlier requests")
        contains(vsimt("scenario", "--policy", f"context={policy}", "--set",
                       "serve<.arrivals.at_us=[300]", source).stderr, words)


def test_time_slices_lost_in_the_middle_of_a_kernel_are_blamed_on_them() -> None:
    vsimt("scenario", "-q", "--policy", "context=timeslice:slice_us=300", "--requests", "requests.csv",
          mix({**TRAIN, "name": "other", "process": "p"}, TRAIN, name="two.json"))
    last = rows_of((SCRATCH / "requests.csv").read_text())[-2]
    assert int(last["wait_context_ns"]) > 2 * int(last["wait_slowed_ns"]) > 0, last


def test_a_window_limits_every_report() -> None:
    vsimt("scenario", "-q", "--requests", "all.csv", "--ctas", "blocks.csv", MIX)
    vsimt("scenario", "-q", "--window", "10ms-14000", "--requests", "part.csv", "--ctas", "ctas.csv",
          "--stats", "stats.json", "--trace", "trace.json", "--svg", "part.svg", MIX)
    ended = [row for row in rows_of((SCRATCH / "all.csv").read_text())
             if 10e6 <= int(row["end_ns"]) <= 14e6]
    stats = load("stats.json")
    equal((stats["launches"], stats["ctas"], stats["cycles"]),
          (len(ended), 160 * len(ended), 4000 * stats["clock_mhz"]))
    equal([row for row in rows_of((SCRATCH / "part.csv").read_text()) if row["measured"] == "1"], ended)
    worst = max(int(row["latency_ns"]) for row in ended if row["client"] == "serve<")
    assert abs(stats["clients"][0]["max_us"] * 1000 - worst) < 10
    blocks = rows_of((SCRATCH / "ctas.csv").read_text())
    equal([(row["launch"], row["block"], row["end_ns"]) for row in blocks if int(row["end_ns"]) <= 14e6],
          [(row["launch"], row["block"], row["end_ns"]) for row in
           rows_of((SCRATCH / "blocks.csv").read_text()) if 10e6 <= int(row["end_ns"]) <= 14e6])
    events = load("trace.json")["traceEvents"]
    check_no_slices_overlap(events)
    assert all(10000 <= event["ts"] <= 14000 for event in events if event["ph"] in "iC")
    assert {"SMs", "switch", "serve<"} <= {event["name"] for event in events}
    contains((SCRATCH / "part.svg").read_text(), ">10 ms<", ">+4 ms<")


def test_a_client_keeps_its_colour() -> None:
    def fills(*clients: Json) -> set[str]:
        vsimt("scenario", "-q", "--window", "0-3ms", "--svg", "run.svg", mix(*clients, name="c.json"))
        return {box.attrib["fill"] for box in ElementTree.parse(SCRATCH / "run.svg").iter(SVG + "rect")
                if box.findtext(SVG + "title", "").startswith("long")}

    equal(len(fills(TRAIN)), 1)
    equal(fills({**SERVE, "arrivals": {"kind": "list", "at_us": [0]}}, TRAIN), fills(TRAIN))


def test_mistakes() -> None:
    for arguments, status, message in [
        (["scenario", "--window", "5ms-1ms"], 2, "TO is later"),
        (["scenario", "--window", "1h-2h"], 2, "not '1h'"),
        (["scenario", "--set", "clients.7.slo_us=1"], 2, "has no place clients.7.slo_us"),
        (["scenario", "--set", "train.slo=1"], 1, "mix.json: clients[1].slo: unknown key"),
        (["scenario", "--policy", "lrr"], 1, 'no context policy "lrr", but warp=lrr; the'),
        (["compare", "--set", "train.slo_us"], 2, "PATH=VALUE"),
    ]:
        contains(vsimt(*arguments, MIX, status=status).stderr, message)


tap.main()
