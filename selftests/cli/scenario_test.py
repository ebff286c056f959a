#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""The scenario format, its mistakes, and the options of vsimt scenario."""

import json
import resource
import struct
from pathlib import Path

import tap
from harness import (DATA, EXAMPLES, SCRATCH, Json, contains, equal, kernel, play, save, scenario,
                     vsimt)

SAXPY: Json = {"name": "saxpy", "ptx": str(EXAMPLES / "saxpy.ptx"), "blocks": 1, "threads": 32}
ARGUMENTS: list[object] = [{"u32": 32}, {"f32": 2}, "x", "x"]
BUFFERS = [{"name": "x", "type": "f32", "count": 32}]


def refusal(contents: object, *options: str) -> str:
    return vsimt("scenario", *options, save("bad.json", contents).name, status=1).stderr


def test_defaults() -> None:
    run = play({"ops": [{"name": "K", "blocks": 1, "threads": 1, "hold_us": 2.5}]})
    equal((run.stats["profile"], run.stats["lockstep"]), ("v100", True))
    equal((run.entry("K")["registers"], run.rows[0]["stream"]), (32, "null"))
    assert abs(run.rows[0]["end_ns"] - run.rows[0]["start_ns"] - 2500) <= 1


def test_the_examples_of_the_man_pages() -> None:
    profile, work = (save(name, Path(f"Documentation/man/vsimt-{name}.5.rst").read_bytes()
                          .split(b"::\n\n")[1].split(b"\n\n")[0]) for name in ("profile", "scenario"))
    equal(play(work, "--profile", profile).stats["ctas"], 8)


def test_every_key() -> None:
    run = play(DATA / "every_key.json", "--dump", "b=b.bin")
    equal((SCRATCH / "b.bin").read_bytes(), b"\x07\x07\xff")
    equal((run.sms("k"), run.entry("k")["block"]), ([2, 2], [8, 4, 1]))
    assert run.ns("k", "start") > run.ns("fill", "end") + 12500


def test_a_real_kernel_computes_after_its_copy() -> None:
    run = play(EXAMPLES / "saxpy.json", "--dump", "y=y.bin")
    equal(struct.unpack("4096f", (SCRATCH / "y.bin").read_bytes()),
          tuple(0.5 * i + 1 + i % 2 for i in range(4096)))
    assert run.entry("copy")["end"] <= run.entry("uploaded")["end"] <= run.entry("saxpy")["start"]


def test_a_fault_ends_only_its_process() -> None:
    run = play({"processes": [{"name": "bad"}, {"name": "good"}], "buffers": BUFFERS,
                "ops": [{**SAXPY, "args": [{"u32": 33}, *ARGUMENTS[1:]]},
                        kernel("K", process="good")]}, status=1)
    contains(run.stderr, "process bad: illegal address", "saxpy.ptx:30", "cut short  illegal address")
    equal((run.stats["faults"], len(run.blocks("K"))), (1, 1))


def test_a_faults_message_has_no_control_characters() -> None:
    contains(refusal({"processes": [{"name": "a\x1b[2J"}], "buffers": BUFFERS,
                      "ops": [{**SAXPY, "args": [{"u32": 33}, *ARGUMENTS[1:]]}]}),
             "process a?[2J: illegal address")


def test_what_a_kernel_prints_is_shown() -> None:
    save("hello.ptx", b""".version 7.0 .target sm_75 .address_size 64
        .extern .func (.reg .u32 n) vprintf(.reg .u64 format, .reg .u64 values);
        .global .u8 text[4] = {104, 105, 10, 0};
        .entry hello() { .reg .u64 t; .reg .u32 n; cvta.global.u64 t, text; call (n), vprintf, (t, 0); }""")
    run = play({"ops": [{"name": "hello", "ptx": "hello.ptx", "blocks": 2, "threads": 1}]}, "--quiet")
    equal((run.stdout, run.stderr), ("", "hi\nhi\n"))


def test_deadlines_are_counted() -> None:
    run = play(scenario("toy", kernel("met", deadline_us=150_000), kernel("late", deadline_us=150_000)))
    equal([entry["deadlines_missed"] for entry in run.stats["kernels"]], [0, 1])


def test_options_override_the_file() -> None:
    work = {**scenario("toy", kernel("K", blocks=2)), "policies": {"place": "pack"}}
    equal(play(work).sms("K"), [0, 0])
    run = play(work, "--profile", "tx2", "--policy", "place=most-room", "--functional")
    equal((run.sms("K"), run.stats["profile"], run.stats["functional"]), ([0, 1], "tx2", True))


def test_the_seed_reaches_the_policies() -> None:
    work = scenario("toy", kernel("K", blocks=16, threads=384))
    first, again, other = (play(work, "--policy", "place=random", "--seed", seed).rows
                           for seed in (1, 1, 2))
    assert first == again != other


def test_a_shared_device_runs_in_host_time() -> None:
    run = play(scenario("toy", kernel("K", hold=0.1, at=2)), "--device", "/dev/vsimt0")
    contains(run.stderr, "profile is ignored")
    assert not run.stats["lockstep"] and 2 <= run.span("K")[0] < 100, run.span("K")
    assert abs(run.rows[0]["run_ns"] - 10_000_000) <= 1


def test_work_is_on_time_however_much_is_queued_before_it() -> None:
    bulk = [{"type": "delay", "stream": "bulk", "delay_us": 1000}] * 70_000
    work = scenario("v100", *bulk, kernel("K", "urgent", at=1))
    equal(play(work).rows[0]["submit_ns"], 100_000_000)
    contains(refusal(work, "--device", "/dev/vsimt0"), "ops[65536]: its process passes max_queued_ops")


def test_many_processes_and_buffers() -> None:
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (1024, limits[1]))
    run = play({"processes": [{"name": f"p{n}"} for n in range(1024)],
                "buffers": [{"name": f"b{n}", "type": "u8", "count": 2, "values": n % 251, "host": n % 2 == 0}
                            for n in range(70_000)],
                "ops": [kernel("K", process="p1023")]}, "--dump", "b69999=last.bin")
    resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    equal((run.rows[0]["process"], (SCRATCH / "last.bin").read_bytes()), ("p1023", bytes([69999 % 251] * 2)))


def test_files_as_people_save_them() -> None:
    text = json.dumps(scenario("toy", kernel("Größe", blocks=2)), indent=1, ensure_ascii=False)
    clean = play(save("clean.json", text.encode()))
    for variant in ("\ufeff" + text, text.replace("\n", "\r\n"), text.replace(": 2", ": 2.0")):
        equal(play(save("variant.json", variant.encode())), clean)
    contains(vsimt("scenario", "-", stdin=text).stderr, "Größe: 2 blocks")
    for encoding in ("utf-16", "utf-16-le", "latin-1"):
        contains(refusal(text.encode(encoding)), "save the file as UTF-8")


def test_a_mistake_has_its_line() -> None:
    text = b'{"comment": "a, [b] {c} \\" ,", "streams": [],\n "ops": [\n  {"name": "K", "blocks": 1,\n'
    contains(refusal(text + b'   "threads": 0, "hold_us": 1}]}'), "bad.json:4: ops[0].threads: must")
    contains(refusal(text + b'   "hold_us": 1}]}'), 'bad.json:3: ops[0]: "threads" is missing')
    contains(refusal(text + b'   "threads": 1,}]}'), "bad.json:4:17: not valid JSON", "last comma")
    contains(refusal(text + b'// threads'), "bad.json:4:1: ", "JSON has no comments")
    contains(refusal(text + b'   "blocks": 2}]}'), "bad.json:4:", "duplicate")


def test_mistakes_in_operations() -> None:
    op: Json
    for op, message in (
            (kernel("K", thread=1), "ops[0].thread: unknown key"),
            ({**kernel("K"), "blocks": "6"}, 'whole number from 1 to 2147483647, not "6"'),
            (kernel("K", hold=-1), "ops[0].hold_us: must be a number from 0"),
            (kernel("K", hold_us=[1, 2]), "has 2 values for 1 blocks"),
            (kernel("K", "missing"), '"missing" is not in the list of streams'),
            (kernel("K", sms="0-2"), "must name SMs from 0 to 1"),
            (kernel("K", threads=385), "ops[0]: 385 threads in a block"),
            (kernel("K", threads=70000), "ops[0]: 70000 threads in a block"),
            (kernel("K", blocks=99, cooperative=True), "only 24 fit at once"),
            ({"type": "memcpy"}, "must be one of (kernel copy"),
            ({"type": "wait", "for": "wait"}, "not in the operations before this one"),
            ({"type": "fill", "to": "x", "bytes": 129}, "from 1 to 128"),
            ({**SAXPY, "kernel": "axpy"}, 'no kernel "axpy"; it has: saxpy'),
            ({**SAXPY, "ptx": "none.ptx"}, "ops[0].ptx: none.ptx"),
            ({**SAXPY, "args": ARGUMENTS[:3]}, "takes 4 arguments, not 3"),
            ({**SAXPY, "args": [32, *ARGUMENTS[1:]]}, "args[0]: must be a buffer's name"),
            ({**SAXPY, "args": [{"u64": 32}, *ARGUMENTS[1:]]}, "args[0]: has 8 bytes")):
        contains(refusal({"profile": "toy", "buffers": BUFFERS, "ops": [op]}), message)


def test_mistakes_in_the_rest() -> None:
    for contents, message in (
            ({"version": 2, "new": 1}, "needs a newer vsimt"),
            ({}, '"ops" is missing'),
            ({"profile": "v10", "ops": []}, '"v10" is not a built-in profile (toy, '),
            ({"policies": {"queue": "lefover"}, "ops": []}, "leftover"),
            ({"streams": [{"name": "a"}, {"name": "a"}], "ops": []}, "streams[1].name")):
        contains(refusal(contents), message)
    contains(refusal(b"[]"), "must be an object, not []")
    contains(vsimt("scenario", "/dev/zero", status=1).stderr, "larger than the limit")
    contains(vsimt("scenario", "none.json", status=1).stderr, "cannot read none.json")


def test_mistakes_in_options() -> None:
    for options, message in (("--policy block=gto", "no level"), ("--workers 0", "from 1 to"),
                             ("--device /dev/vsimt0 --profile toy", "--profile needs a private"),
                             ("--warps 0:9-3", "TO of --warps")):
        contains(vsimt("scenario", *options.split(), "x.json", status=2).stderr, message)


tap.main()
