# SPDX-License-Identifier: GPL-2.0-only
"""What the benchmark times, and the targets.

Commands are for bash, in a scratch folder. $tree is the checkout being timed, whose vsimt is on
the PATH; $top is this checkout, and $bench has its programs. $stats are the options that make a
run record its work. A command without them may print the seconds of its work instead.
"""

import json
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

TOP = Path(__file__).resolve().parents[3]
EXAMPLE_TASKS = sorted((TOP / "build/share/vsimt/tasks").glob("*.task"))

OWN = ["vecadd 262144", "sgemm 128", "reduce 262144", "collatz 16384", "manyblocks 100000"]
TENFOLD = ["vecadd 2621440", "sgemm 272", "reduce 2621440", "collatz 131072", "manyblocks 1000000"]
SLOWEST = ["few_warps_chasing", "sparse_rows", "atomics_spread", "copy_vectors"]
SOLVERS = ["heat", "power", "cluster", "network", "gauss", "streams"]
MEMORIES = ["malloc", "pinned", "managed"]

# A row's figures are geometric means over its commands.
Rows = dict[str, list[str]]


@dataclass
class Options:
    smp: Path | None
    gpgpu_sim: Path | None
    traces: list[Path]


@dataclass
class Part:
    """`guest` has the options of tools/vm/run, or is None for the host. `setup` is not timed.

    A `long` part has a guest for each row, so that the checkouts take turns every few seconds.
    """
    title: str
    rows: Rows
    guest: str | None = ""
    setup: str = ""
    compared: bool = True
    shown: bool = True
    long: bool = False


def run(options: str, programs: list[str]) -> list[str]:
    return [f"vsimt run $stats {options} -- $bench/{program}" for program in programs]


def both_sizes(name: str, commands: Callable[[list[str]], list[str]]) -> Rows:
    return {f"{name}, own sizes": commands(OWN), f"{name}, ten times": commands(TENFOLD)}


def programs(_: Options) -> Part:
    return Part("The five programs, on v100", {
        **{program: run("", [program]) for program in [*OWN, *TENFOLD, "sgemm 256"]},
        **both_sizes("Functional", lambda sized: run("--functional", sized)),
        "f16 mma 1024, on h100": run("--profile h100", ["hgemm 1024 1"]),
        "f16 wgmma 1024, on h100": run("--profile h100", ["hgemm 1024 2"])})


def kernel_names() -> list[str]:
    return subprocess.check_output([TOP / "build/bench/kernels"], text=True).split()


def kernels(_: Options) -> Part:
    return Part("Ordinary kernels, on h100", {
        name: run("--profile h100 --lockstep", [f"kernels {name}"]) for name in kernel_names()},
        long=True)


def sampled(_: Options) -> Part:
    return Part("Programs that iterate, on h100", {
        f"{name}, {mode}": run(f"--profile h100 --lockstep --{mode}", [f"solvers {name}"])
        for name in SOLVERS for mode in ("sampled", "functional")}, compared=False)


def start(_: Options) -> Part:
    guest = "$tree/tools/vm/run --"
    return Part("In a new guest, whose start is included", {
        "Nothing": [f"{guest} true"],
        "vecadd": [f"{guest} vsimt run -q -- $bench/vecadd"],
        **{f"Fill and copy {mib} MiB, {memory}":
           [f"{guest} vsimt run -q -- $bench/fill {memory} {mib}"]
           for mib in (16, 256) for memory in MEMORIES}}, guest=None)


def calls(_: Options) -> Part:
    kib, mib = 1 << 10, 1 << 20
    interfaces = {
        "runtime": ["launch", "launch_and_wait", "launch_and_time", "launch_graph_of_ten",
                    "call_back", "make_stream",
                    *(f"{call} {size}" for call in ("upload", "download", "upload_pinned",
                                                    "set_memory", "allocate", "allocate_in_stream")
                      for size in (kib, mib))],
        "driver": ["launch", "launch_and_wait", f"upload {kib}", "load_module"],
        "blas": ["sgemm 16", "sgemm 256", "saxpy 256", "saxpy 262144"],
        "library": ["launch", "launch_and_wait", "launch_and_wait 1000000", "launch_batch",
                    f"allocate {kib}", f"allocate {64 * mib}", "raw_wait", "raw_launch_and_wait"]}
    return Part("One call", {
        f"{interface} {call}":
        [f"LD_LIBRARY_PATH=$tree/build/lib vsimt run -q -- $bench/{interface}_calls {call}"]
        for interface, names in interfaces.items() for call in names})


def save(name: str, contents: object) -> str:
    Path(name).write_text(json.dumps(contents))
    return name


def scenario_of(count: int) -> str:
    return save(f"scenario-{count}.json", {
        "streams": [{"name": f"s{i}", "priority": -(i % 2)} for i in range(8)],
        "ops": [{"name": f"k{i % 50}", "stream": f"s{i % 8}", "blocks": 1 + i * 37 % 100,
                 "threads": 128 << i % 4, "hold_us": 5 + i % 23} for i in range(count)]})


def trace_of(count: int) -> str:
    """As PyTorch writes it."""
    return save(f"trace-{count}.json", {"traceEvents": [
        {"ph": "X", "cat": category, "name": name, "pid": 0, "tid": 1, "ts": 20 * i + delay,
         "dur": 4 + i % 11, "args": {"correlation": i + 1, "device": 0, "stream": 7,
                                     "grid": [1 + i * 37 % 900, 1, 1], "block": [128, 1, 1]}}
        for i in range(count) for category, name, delay in
        (("cuda_runtime", "cudaLaunchKernel", 0), ("kernel", f"gemm_{i % 200}", 6))]})


def commands(_: Options) -> Part:
    reports = ["-q", "--stats out", "--ctas out", "--trace out", "--svg out", "--timeline"]
    return Part("Commands", {
        **{f"scenario {report.removesuffix(' out')}, {count} kernels":
           [f"vsimt scenario {report} {scenario_of(count)}"]
           for report in reports for count in (10, 4000)},
        **{f"compare, 4 runs of {count} kernels":
           [f"vsimt compare --policy queue=leftover,fair --seed 1,2 {scenario_of(count)}"]
           for count in (10, 4000)},
        **{f"import, {count} kernels": [f"vsimt import --profile h100 {trace_of(count)} -o out"]
           for count in (100, 100000)},
        "run, with no program": ["vsimt run -q -- true"],
        **{f"run, with a {kind} runtime": [f"vsimt run -q -- $bench/{program} 256"]
           for kind, program in (("shared", "vecadd"), ("static", "vecadd_static"))},
        "run --warps": ["vsimt run -q --warps 0 -- $bench/sgemm"],
        "translate sgemm": ["vsimt translate $bench/sgemm.ptx -o out"],
        "translate the kernels": ["vsimt translate $bench/kernels.ptx -o out"],
        "disasm the kernels": ["vsimt disasm kernels.vsb"],
        "occupancy": ["vsimt occupancy --threads 256"],
        "top --once": ["vsimt top --once"]},
        setup="vsimt translate $bench/kernels.ptx -o kernels.vsb")


def pair_of(first: Path, second: Path) -> str:
    return save(f"{first.stem}+{second.stem}.json", {
        "profile": "h100", "duration_us": 1000000, "processes": [{"name": "a"}, {"name": "b"}],
        "clients": [{"name": name, "process": name, "task": str(task), "priority": priority,
                     "arrivals": {"kind": "closed"}}
                    for name, task, priority in (("a", first, -1), ("b", second, 0))]})


def replay(options: Options) -> Part:
    tasks = [Path(trace.name.split(".")[0] + ".task") for trace in options.traces]
    for trace, task in zip(options.traces, tasks):
        subprocess.check_output([TOP / "build/bin/vsimt", "import", trace, "-o", task])
    pairs = list(zip(tasks, tasks[1:] + tasks[:1]) if tasks else combinations(EXAMPLE_TASKS, 2))
    first = pair_of(*pairs[0])
    return Part("A second of two jobs", {
        **{f"{a.stem} and {b.stem}": [f"vsimt scenario -q --policy shared {pair_of(a, b)}"]
           for a, b in pairs},
        **{f"The first pair, {option}": [f"vsimt scenario -q {option} {first}"]
           for option in ("--policy timeslice", "--policy latency", "--policy reef",
                          "--policy orion", "--policy lithos", "--requests out")}}, compared=False)


def policies(_: Options) -> Part:
    def under(options: str) -> list[str]:
        return run(options, OWN + TENFOLD)

    return Part("The five programs at both sizes, under policies", {
        "Built in": under(""), "Every block traced": under("--ctas /dev/null"),
        "A module of keys": under("--policy warp=laggard"),
        "A module with pick()": under("--policy warp=every-issue"),
        "Modules of the other levels":
        under("--policy context=lottery --policy queue=aging --policy place=neighbours")},
        setup="vsimt policy load $VSIMT_MODULE_DIR/tools/policies/*.ko")


def bpf(_: Options) -> Part:
    twins = ["warp={}lrr", "place={}round-robin"]
    return Part("BPF policies and their built-in twins, in QEMU's emulation", {
        policy: run(f"--policy {policy}", ["vecadd 32768"])
        for twin in twins for policy in (twin.format(""), twin.format("bpf-"))},
        "--kernel 6.12", "vsimt policy load $top/build/bpf/tools/policies/*.bpf.o", compared=False)


def workers(options: Options) -> Part:
    sizes = {"v100": TENFOLD, "tx2": TENFOLD,
             "h100": [f"kernels {name}" for name in kernel_names()[1::4]]}
    return Part("Workers: the five programs at ten times, and on h100 every fourth kernel", {
        f"{count} on {profile}": run(f"--workers {count} --profile {profile}", programs)
        for profile, programs in sizes.items() for count in (1, 2) if options.smp},
        f"--kernel '{options.smp}' --cpus 2", compared=False)


def limits(_: Options) -> Part:
    limit = "$top/tools/bench/speed/limits"
    grid = f"{limit} peak env LD_LIBRARY_PATH=$top/build/lib vsimt run -q -- $bench/library_calls"
    sections = [f"-- $bench/{program}" for program in [*OWN, "slowest"]]
    return Part("Limits", {
        "MiB of vecadd": [f"{limit} peak vsimt run -q -- $bench/vecadd"],
        **{f"MiB of {blocks} blocks": [f"{grid} launch_and_wait {blocks}"]
           for blocks in (10000, 1000000)},
        "Wake-ups": [f"{limit} wakes vsimt run -q --device /dev/vsimt0 -- $bench/vecadd"],
        **{f"Section {mode} {program}": [f"{limit} section vsimt run -q --lockstep {mode} {program}"]
           for mode in ("", "--functional")
           for program in [*sections, "--profile h100 -- $bench/hgemm 256 2"]}},
        compared=False, shown=False)


def peers(options: Options) -> Part:
    source = "$top/tools/bench/speed"
    pocl = "OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd POCL_MAX_PTHREAD_COUNT=1"
    # PoCL's first launch also compiles.
    forms = {"C": "$bench/peers {} 3", "PoCL": f"{pocl} $bench/peers {{}} 3 {source}/peers.cl",
             "Oclgrind": f"oclgrind --num-threads 1 $bench/peers {{}} 1 {source}/peers.cl"}
    setup = ""
    if options.gpgpu_sim:
        forms["GPGPU-Sim"] = f"(. '{options.gpgpu_sim}/setup_environment' release && ./{{}})"
        setup = f"cp '{options.gpgpu_sim}'/configs/tested-cfgs/SM7_QV100/* ." + "".join(
            f" && $CUDA_INSTALL_PATH/bin/nvcc -arch=sm_70 -cudart shared {source}/{name}.cu -o {name}"
            for name, _ in map(str.split, OWN))
    return Part("Peers, on one thread of the host", {
        **{f"{peer}, own sizes": list(map(form.format, OWN)) for peer, form in forms.items()},
        **{f"{peer}, sgemm 256": [forms[peer].format("sgemm 256")] for peer in ("PoCL", "Oclgrind")},
        "OpenBLAS, sgemm 1024":
        ["OPENBLAS_CORETYPE=Haswell OPENBLAS_NUM_THREADS=1 $bench/openblas 1024 3"]},
        None, setup, compared=False)


PARTS = {part.__name__: part for part in (programs, kernels, sampled, start, calls, commands,
                                          replay, policies, bpf, workers, limits, peers)}
