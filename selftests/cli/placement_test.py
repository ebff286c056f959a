#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""The rules of where a block goes and when it fits, each with and without the rule."""

import tap
from harness import UNIT_US, Json, Run, equal, kernel, play, scenario

KIB = 1024


def volta(sms: int = 1, **fields: object) -> Json:
    return {"base": "v100", "sms": sms, "tpc_sms": min(sms, 2), **fields}


def concurrently(profile: str | Json, *kernels: Json) -> Run:
    return play(scenario(profile, *({**op, "stream": op["name"]} for op in kernels)))


def first_wave(run: Run) -> int:
    return run.starts("K").count(0)


def test_a_block_needs_each_resource_on_one_sm() -> None:
    for reason, fitting, shape in (("threads", 4, kernel("K", threads=768, regs=16)),
                                   ("registers", 4, kernel("K", threads=256, regs=96)),
                                   ("shared", 4, kernel("K", shared=40 * KIB)),
                                   ("block_slots", 64, kernel("K"))):
        run = concurrently(volta(2), {**shape, "blocks": fitting + 1})
        equal((first_wave(run), run.waits("K")), (fitting, {reason: 1}))
        equal(run.entry("K")["limiters"], [reason])


def test_a_block_goes_where_most_further_blocks_of_its_kernel_fit() -> None:
    """SM 0 has the most free threads, and SM 1 the most free shared memory."""
    residents = (kernel("A", shared=768, sms=[0]), kernel("B", threads=192, sms=[1]))
    equal(concurrently("toy", *residents, kernel("K", blocks=2, threads=64)).sms("K"), [0, 0])
    equal(concurrently("toy", *residents, kernel("K", blocks=2, shared=384)).sms("K"), [1, 1])


def test_ties_follow_the_profile() -> None:
    for profile, order in (({"base": "p100", "sms": 6}, [0, 1, 2, 3, 4, 5]),
                           (volta(6), [0, 2, 4, 1, 3, 5]),
                           (volta(6, tie_stride=1), [0, 1, 2, 3, 4, 5])):
        equal(concurrently(profile, kernel("K", blocks=12)).sms("K"), order * 2)


def test_registers_round_up_for_each_warp() -> None:
    grid = kernel("K", blocks=16, threads=128, regs=33)
    equal(first_wave(concurrently(volta(), grid)), 12)
    equal(first_wave(concurrently(volta(register_unit=1), grid)), 15)


def test_registers_belong_to_a_quarter_of_the_sm() -> None:
    grid = kernel("K", blocks=22, regs=96)
    equal(first_wave(concurrently(volta(), grid)), 20)
    equal(first_wave(concurrently(volta(register_partitions=1), grid)), 21)


def test_warps_are_dealt_to_quarters_in_rotation() -> None:
    """The first quarter is full and the others nearly empty, so K fits unless it is dealt that."""
    def wait(fields: Json, last_warps: int) -> dict[str, float]:
        return concurrently(volta(**fields), kernel("A", regs=255), kernel("B", threads=96, regs=8),
                            kernel("C", regs=255), kernel("D", threads=32 * last_warps, regs=8),
                            kernel("K", regs=64)).waits("K")

    equal(wait({}, 3), {"registers": 1})
    equal(wait({}, 2), {})
    equal(wait({"register_partitions": 1}, 3), {})


def every_other_ends_early(shape: Json) -> list[Json]:
    return [{**shape, "name": f"F{n}", "hold_us": (1 + n % 2) * UNIT_US} for n in range(8)]


def test_registers_do_not_fragment() -> None:
    fillers = every_other_ends_early(kernel("", threads=128, regs=64))
    equal(concurrently(volta(), *fillers, kernel("K", threads=128, regs=255)).starts("K"), [1])


def test_shared_memory_fragments() -> None:
    ops = *every_other_ends_early(kernel("", shared=11 * KIB)), kernel("K", shared=47 * KIB)
    equal(concurrently(volta(), *ops).waits("K"), {"shared": 2})
    equal(concurrently(volta(shared_contiguous=0), *ops).waits("K"), {"shared": 1})


def test_the_carveout_of_a_busy_tpc_cannot_grow() -> None:
    ops = kernel("A"), kernel("K", shared=KIB)
    equal(concurrently(volta(2), *ops).waits("K"), {"carveout": 1})
    equal(concurrently(volta(2, carveout_kib=[]), *ops).waits("K"), {})
    run = concurrently(volta(2, tpc_sms=1), *ops)
    equal((run.waits("K"), run.sms("K")), ({}, [1]))


def test_a_kernel_needs_the_carveout_of_its_full_occupancy() -> None:
    """A's 32 blocks would take 32 KiB. Two of K's fit in that, or just do not."""
    for shared, wait in ((16 * KIB, {}), (16 * KIB + 1, {"carveout": 1})):
        run = concurrently(volta(), kernel("A", shared=KIB), kernel("K", threads=1024, shared=shared))
        equal(run.waits("K"), wait)


def test_more_local_memory_drains_the_device_once() -> None:
    ops = kernel("A"), kernel("K", local=KIB + 4), kernel("again", local=KIB + 4)
    run = concurrently(volta(), *ops)
    equal((run.waits("K"), run.starts("again")), ({"local": 1}, [1]))
    equal(concurrently(volta(), kernel("A"), kernel("K", local=KIB)).waits("K"), {})
    equal(concurrently(volta(local_reserve=0), *ops).waits("K"), {})


def test_sms_that_are_freed_together_refill_one_at_a_time() -> None:
    run = concurrently("toy", kernel("A", blocks=2, threads=384), kernel("K", blocks=4, threads=128))
    equal((run.starts("K"), run.sms("K")), ([1] * 4, [0, 0, 0, 1]))


def test_sms_refill_before_a_finished_kernel_s_successor_is_eligible() -> None:
    ops = [kernel(name, stream, 2, 384) for name, stream in (("A", "a"), ("next", "a"), ("K", "b"))]
    run = play(scenario({"base": "toy", "launch_latency": 0}, *ops, a={"priority": -1}))
    equal((run.starts("K"), run.starts("next")), ([1, 1], [2, 2]))


def test_a_cooperative_grid_starts_all_at_once() -> None:
    for cooperative, starts in ((True, [1, 1]), (False, [0, 1])):
        grid = kernel("K", blocks=2, threads=384, hold=2, cooperative=cooperative)
        equal(concurrently("toy", kernel("A"), grid).starts("K"), starts)


def test_masks_of_process_stream_and_launch_all_apply() -> None:
    work = scenario(volta(8), kernel("K", "s", blocks=6, sms="0-1,3-7"), s={"sms": [1, 2, 3, 4, 7]})
    run = play({**work, "processes": [{"name": "p", "partition": "2-7"}]})
    equal(sorted(run.sms("K")), [3, 3, 4, 4, 7, 7])


tap.main()
