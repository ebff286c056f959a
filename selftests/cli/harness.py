# SPDX-License-Identifier: GPL-2.0-only
"""Write scenarios, run them, and read what vsimt reports."""

import csv
import json
import subprocess
import tempfile
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path
from typing import Any

Json = dict[str, Any]

DATA = Path("selftests/cli/data").resolve()
EXAMPLES = Path("tools/cli/examples").resolve()
FOLDER = tempfile.TemporaryDirectory()
SCRATCH = Path(FOLDER.name)

# Tests count time in units so long that the latencies of a launch round away.
UNIT_US = 100_000


def vsimt(*arguments: object, status: int = 0, stdin: str = "") -> subprocess.CompletedProcess[str]:
    done = subprocess.run(["vsimt", *map(str, arguments)], input=stdin, text=True,
                          capture_output=True, cwd=SCRATCH, timeout=100)
    assert done.returncode == status, f"status {done.returncode}: {done.stderr}"
    return done


def save(name: str, contents: object) -> Path:
    path = SCRATCH / name
    path.write_bytes(contents if isinstance(contents, bytes) else json.dumps(contents).encode())
    return path


def load(name: str) -> Any:
    return json.loads((SCRATCH / name).read_text())


def load_rows(name: str) -> list[Json]:
    with (SCRATCH / name).open(newline="") as file:
        return [{key: text if key in ("kernel", "process", "stream") else int(text)
                 for key, text in row.items()} for row in csv.DictReader(file)]


def kernel(name: str, stream: str = "null", blocks: int = 1, threads: int = 32,
           hold: float = 1, at: float = 0, **more: object) -> Json:
    return {"name": name, "stream": stream, "blocks": blocks, "threads": threads,
            "hold_us": hold * UNIT_US, "at_us": at * UNIT_US, **more}


def scenario(profile: str | Json, *ops: Json, **streams: Json) -> Json:
    """Declare each stream that an operation names; the keywords give streams' settings."""
    names = dict.fromkeys(op.get("stream", "null") for op in ops)
    return {"profile": profile, "ops": list(ops),
            "streams": [{"name": name, **streams.get(name, {})} for name in names if name != "null"]}


def units(ns: float) -> float:
    return round(ns / 1000 / UNIT_US, 1)


@dataclass
class Run:
    rows: list[Json]
    stats: Json
    stdout: str
    stderr: str

    def blocks(self, name: str) -> list[Json]:
        rows = sorted((row for row in self.rows if row["kernel"] == name), key=itemgetter("block"))
        assert rows, f"{name} ran no block"
        return rows

    def sms(self, name: str) -> list[int]:
        return [row["sm"] for row in self.blocks(name)]

    def starts(self, name: str) -> list[float]:
        return [units(row["start_ns"]) for row in self.blocks(name)]

    def entry(self, name: str) -> Json:
        kinds = self.stats["kernels"] + self.stats["transfers"] + self.stats["events"]
        return next(entry for entry in kinds if entry["name"] == name)

    def ns(self, name: str, moment: str) -> float:
        return float(self.entry(name)[moment] * 1000 / self.stats["clock_mhz"])

    def span(self, name: str) -> tuple[float, float]:
        return units(self.ns(name, "start")), units(self.ns(name, "end"))

    def waits(self, name: str) -> dict[str, float]:
        """What the kernel's last block waited for, leaving out what rounds to nothing."""
        row = self.blocks(name)[-1]
        return {key[5:-3]: units(ns) for key, ns in row.items() if key[:5] == "wait_" and units(ns)}


def play(source: Json | Path, *options: object, status: int = 0) -> Run:
    path = source if isinstance(source, Path) else save("scenario.json", source)
    done = vsimt("scenario", "--ctas", "ctas.csv", "--stats", "stats.json", *options, path,
                 status=status)
    return Run(load_rows("ctas.csv"), load("stats.json"), done.stdout, done.stderr)


def check_no_slices_overlap(events: list[Json]) -> None:
    """Perfetto reports an import error for slices of one track that overlap."""
    free_from: dict[int, int] = {}
    for start, length, track in sorted((round(event["ts"] * 1000), round(event["dur"] * 1000),
                                        event["tid"]) for event in events if event["ph"] == "X"):
        assert start >= free_from.get(track, 0), f"track {track} has an overlap at {start} ns"
        free_from[track] = start + length


def equal(got: object, wanted: object) -> None:
    assert got == wanted, f"got {got}, wanted {wanted}"


def contains(text: str, *pieces: str) -> None:
    for piece in pieces:
        assert piece in text, f"no {piece!r} in:\n{text}"
