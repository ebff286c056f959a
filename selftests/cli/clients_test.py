#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Tasks replay by the rule of vsimt-task(5), alone and as the clients of scenarios."""

import json
import random
import subprocess

import tap
from harness import SCRATCH, Json, contains, equal, load, play, save, vsimt


def task(name: str, *ops: str, blocks: int = 160) -> str:
    """Work 0 is a kernel, of which 160 blocks fill a V100; 1 is a copy, and 2 a fill."""
    rows = ["vsimt-task,1", "gpu,Mine,v100", "stream,0", "stream,0", "stream,0", f"name,{name}",
            f"kernel,0,{blocks},1,1,1024,1,1,32,0", "copy,1000000,to-device", "fill,4096", *ops, "end"]
    return save(f"{name}.task", "\n".join(rows).encode() + b"\n").name


SHORT = task("short", "op,0,0,99000,1000,0")
LONG = task("long", *["op,0,0,999000,1000,0"] * 4, blocks=1600)


def stats(*arguments: object) -> Json:
    vsimt("scenario", "-q", "--stats", "stats.json", *arguments)
    return dict(load("stats.json"))


def clients(*entries: Json, options: tuple[object, ...] = (), **more: object) -> list[Json]:
    source: Json = {"clients": [{"name": str(i), **entry} for i, entry in enumerate(entries)], **more}
    return list(stats(*options, save("clients.json", source))["clients"])


def near(got: float, wanted: float, part: float = 0.005) -> None:
    assert abs(got - wanted) <= part * wanted, f"got {got}, wanted {wanted}"


def test_random_tasks_follow_the_rule() -> None:
    chance = random.Random(1)
    for _ in range(5):
        rows, ends, streams, called = [], [0], [0, 0, 0], 0
        for count in range(60):
            stream = chance.randrange(3)
            time, gap, host, before = (chance.randrange(2000, 40000) for _ in range(4))
            waits, host_waits = ([chance.randint(1, count)] if count and chance.random() < 0.2 else []
                                 for _ in range(2))
            called = max([called + before, *(ends[-back] for back in host_waits)]) + host
            streams[stream] = max([called, streams[stream], *(ends[-back] for back in waits)]) + gap + time
            ends.append(streams[stream])
            # Each stream has a kind of work, so that nothing disturbs anything else.
            rows.append(f"op,{stream},{stream},{time},{gap},{host},0,0,{' '.join(map(str, waits))},"
                        f"{' '.join(map(str, host_waits))},{before}")
        got = stats(task("random", *rows))
        equal((got["profile"], got["clients"][0]["requests"]), ("Mine", 1))
        near(got["clients"][0]["mean_us"] * 1000, max(ends), 0.001)


def test_a_gap_may_last_seconds() -> None:
    near(stats(task("idle", "op,0,0,1000,9000000000,0"))["clients"][0]["mean_us"], 9e6)


def test_another_gpu_changes_the_time() -> None:
    half = save("half.json", {"base": "v100", "sms": 40})
    alone, smaller = stats(LONG), stats("--profile", half, LONG)
    equal((alone["launches"], alone["ctas"]), (4, 6400))
    near(alone["clients"][0]["p99_us"], 4000)
    assert 1.2 < smaller["clients"][0]["p99_us"] / 4000 < 2.01


def test_each_kind_of_arrivals() -> None:
    for arrivals, requests, rate, p99 in [
        ({"kind": "closed", "depth": 3}, 100, 10000, 300),
        ({"kind": "closed", "pause_us": 400}, 20, 2000, 100),
        ({"kind": "periodic", "period_us": 250}, 40, 4000, 100),
        ({"kind": "list", "at_us": [0, 2000, 2000, 2050, 20000]}, 3, 300, 250),
    ]:
        got, = clients({"task": SHORT, "arrivals": arrivals, "slo_us": 220},
                       warmup_us=1025, duration_us=10000)
        equal((got["requests"], got["slo_missed"] > 0), (requests, p99 > 220))
        near(got["per_second"], rate)
        near(got["p99_us"], p99)
        near(got["slowdown"], 1)


def test_priority_protects_a_service_and_a_seed_repeats() -> None:
    def beside_training(priority: int, seed: int) -> list[Json]:
        return clients({"task": SHORT, "priority": priority,
                        "arrivals": {"kind": "poisson", "per_second": 200}},
                       {"task": LONG, "arrivals": {"depth": 2}},
                       duration_us=300_000, options=("--seed", seed))

    equal_priority, protected = beside_training(0, 1), beside_training(-1, 1)
    assert equal_priority[0]["p99_us"] > 2 * protected[0]["p99_us"]
    assert protected[0]["slowdown"] > 1.1 and protected[1]["slowdown"] > 1
    equal(beside_training(-1, 1), protected)
    assert beside_training(-1, 2) != protected


def test_processes_keep_their_time_slices_between_requests() -> None:
    pair = clients({"task": SHORT, "process": "p", "arrivals": {"depth": 3}},
                   {"task": LONG, "process": "q", "arrivals": {"depth": 3}},
                   processes=[{"name": "p"}, {"name": "q"}], duration_us=200_000)
    near(pair[0]["slowdown"], 2.1, 0.1)
    near(pair[1]["slowdown"], 2.1, 0.1)


def test_the_summary_and_operations_beside_clients() -> None:
    run = play({"clients": [{"name": "serve", "task": SHORT, "slo_us": 500}], "duration_us": 2000,
                "ops": [{"name": "k", "blocks": 160, "threads": 1024, "hold_us": 1000, "at_us": 50}]})
    contains(run.stderr, "client serve: ", " a second, slowdown ", "p99 ", "missed by 1 ")
    equal({row["stream"] for row in run.rows}, {"null", "serve/0"})


def test_background_load_shows_in_top_until_it_is_interrupted() -> None:
    sender = subprocess.Popen(["vsimt", "scenario", "--device", "/dev/vsimt0", "--arrivals",
                               "periodic:period_us=2000", SHORT], cwd=SCRATCH, text=True,
                              stderr=subprocess.PIPE)
    rows: list[Json] = []
    try:
        while sender.poll() is None and not (rows and rows[0]["requests"] > 10):
            rows = json.loads(vsimt("top", "--json", "-d", 50, "vsimt0").stdout)["devices"][0]["requests"]
        picture = vsimt("top", "--once", "-d", 50, "vsimt0").stdout
    finally:
        sender.terminate()
    contains(sender.communicate()[1], "client short.task: ")
    near(rows[0]["p50_us"], 100, 0.01)
    near(rows[0]["per_second"], 500, 0.15)
    contains(picture, "P99 US", "short.task")


def test_background_load_may_be_given_an_end() -> None:
    got = stats("--device", "/dev/vsimt0", "--arrivals", "periodic:period_us=2000",
                "--set", "duration_us=9000", SHORT)
    assert 0 < got["clients"][0]["requests"] <= 5, got["clients"]


def test_a_task_from_a_pipe_or_a_spreadsheet() -> None:
    text = (SCRATCH / LONG).read_text()
    rows = [(line.split(",") + [""] * 12)[:12] for line in text.splitlines()]
    for form in (text, "".join(";".join(row) + "\r\n" for row in rows),
                 "".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in rows)):
        piped = json.loads(vsimt("scenario", "--stats", "-", "-", stdin=form).stdout)
        equal(piped["kernels"], stats(LONG)["kernels"])


def test_mistakes() -> None:
    mistakes: list[tuple[Json, str]] = [
        ({"task": "nothing.task"}, "nothing.task: No such file"),
        ({"task": "bad.json"}, "not a task"),
        ({"arrivals": {"kind": "poisson"}}, "per_second"),
        ({"arrivals": {"kind": "periodic", "period_us": 0}}, "at least a cycle"),
        ({"arrivals": {"kind": "list", "at_us": [2, 1]}}, "earlier than"),
        ({"arrivals": {"kind": "closed", "period_us": 1}}, "period_us"),
    ]
    for client, message in mistakes:
        source = save("bad.json", {"clients": [{"name": "c", "task": SHORT, **client}]})
        contains(vsimt("scenario", source, status=1).stderr, message)
    contains(vsimt("scenario", save("trace.json", {"traceEvents": []}), status=1).stderr, "vsimt import")
    contains(vsimt("scenario", "--arrivals", "poisson:9", SHORT, status=2).stderr, "KEY=NUMBER")
    contains(vsimt("scenario", "--arrivals", "closed", "bad.json", status=2).stderr, "for a task")


tap.main()
