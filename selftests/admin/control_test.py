#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""An administrator's controls in sysfs and configfs."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import tap
from device import (CONFIGFS, DEBUGFS, SYSFS, busy_client, documented, eventually, hold, keys,
                    running, table)

FIRST = SYSFS / "vsimt0"


def refused(file: Path, text: str) -> int:
    try:
        file.write_text(text)
    except OSError as error:
        return error.errno
    raise AssertionError(f"{file} took {text!r}")


@contextmanager
def draft() -> Iterator[Path]:
    folder = CONFIGFS / "test"
    folder.mkdir()
    try:
        yield folder
    finally:
        folder.rmdir()


def test_every_file_is_documented() -> None:
    files = [*FIRST.glob("policy/*"), *FIRST.glob("client/*"),
             *Path("/sys/module/vsimt/parameters").iterdir(),
             *(file for file in FIRST.iterdir() if file.is_file() and file.name not in ("dev", "uevent"))]
    assert {str(file).replace("vsimt0", "vsimt<N>") for file in files} == set(documented("sysfs-vsimt"))
    with draft() as folder:
        assert ({str(file).replace("/test", "/<name>") for file in [folder, *folder.iterdir()]} ==
                set(documented("configfs-vsimt")))


def test_policies_switch_by_name() -> None:
    warp = FIRST / "policy/warp"
    assert "[gto]" in warp.read_text().split()
    warp.write_text("swl:warps=3\n")
    assert "[swl:warps=3]" in warp.read_text().split() and keys("policies")["warp"] == "swl:warps=3"
    for text in "fifo\n", "swl:wraps=3\n", "leftover\n":
        assert refused(warp, text) == errno.EINVAL
    warp.write_text("default\n")
    assert keys("policies")["warp"] == "gto"


def test_workers_change_while_work_runs() -> None:
    with running(hold("k")):
        (FIRST / "workers").write_text("3\n")
        assert keys("summary")["workers"] == "3"
        assert refused(FIRST / "workers", "0") == errno.EINVAL
        assert refused(FIRST / "workers", "17") == errno.EDQUOT
        (FIRST / "workers").write_text("1")


def test_a_running_client_is_moved_to_a_partition() -> None:
    with running(hold("k", 80)):
        client = busy_client()["client"]
        (FIRST / "client/partition").write_text(f"{client} 2-3,8\n")
        eventually(lambda: [row["sm"] for row in table("blocks")] == list("223388"))
        assert busy_client()["partition"] == "2-3,8"
        assert refused(FIRST / "client/partition", f"{client} 80") == errno.ERANGE
        assert refused(FIRST / "client/partition", client) == errno.EINVAL


def test_weight_and_priority() -> None:
    with running(hold("k")):
        client = busy_client()["client"]
        (FIRST / "client/weight").write_text(f"{client} 400\n")
        (FIRST / "client/priority").write_text(f"{client} -3\n")
        assert refused(FIRST / "client/weight", f"{client} 0") == errno.EINVAL
        assert refused(FIRST / "client/weight", "heavy") == errno.EINVAL
        assert refused(FIRST / "client/weight", "99999 5") == errno.ESRCH
        assert (busy_client()["weight"], busy_client()["priority"]) == ("400", "-3")


def test_cancel_and_budget_end_the_work() -> None:
    for file, value, fault in ("cancel", "", "CANCELLED"), ("budget", " 1000", "BUDGET"):
        with running(hold("k")) as process:
            client = busy_client()["client"]
            (FIRST / "client" / file).write_text(f"{client}{value}\n")
            assert process.wait(30) != 0
            assert (table("faults")[-1]["client"], table("faults")[-1]["fault"]) == (client, fault)
            assert table("kernels")[-1]["status"] == fault


def test_a_launch_left_without_its_sms_ends_and_the_policy_stays() -> None:
    (FIRST / "policy/context").write_text("shared")
    with running(hold("k", sms="0-1")) as process:
        (FIRST / "client/partition").write_text(f"{busy_client()['client']} 5")
        assert process.wait(30) != 0
    assert table("faults")[-1]["fault"] == "STRANDED" and keys("policies")["context"] == "shared"
    (FIRST / "policy/context").write_text("default")


def test_a_device_from_configfs() -> None:
    with draft() as folder:
        (folder / "profile").write_text("p100\n")
        (folder / "fields").write_text("sms=6 clock_mhz=1000\n")
        (folder / "workers").write_text("2\n")
        (folder / "functional").write_text("1\n")
        (folder / "enable").write_text("1\n")
        name = (folder / "device").read_text().strip()
        summary = keys("summary", name)
        assert (summary["sms"], summary["workers"], summary["timing"]) == ("6", "2", "functional")
        assert (DEBUGFS / name / "profile").read_text() == (folder / "fields").read_text()
        assert refused(folder / "fields", "sms=7") == errno.EBUSY
        with running(hold("k"), device=name) as process:
            (folder / "enable").write_text("0\n")
            assert process.wait(30) != 0
        assert not Path("/dev", name).exists() and not (DEBUGFS / name).exists()
        (folder / "enable").write_text("1\n")
    assert keys("objects", ".")["devices"] == "1"


def test_configfs_names_each_mistake() -> None:
    with draft() as folder:
        fields = (folder / "fields").read_text()
        for file, text, reason in (("profile", "v99", "the choices are toy"),
                                   ("enable", "maybe", "0 or 1"),
                                   ("fields", "sms=4 smz=3", "smz: no such field"),
                                   ("fields", "sms=many", "sms: expected"),
                                   ("fields", "carveout_kib=1,,2", "carveout_kib: expected")):
            assert refused(folder / file, text) == errno.EINVAL
            assert reason in (folder / "error").read_text()
        assert (folder / "fields").read_text() == fields, "a refused write changes nothing"
        for text, reason in ("sms=0", "sms is 0"), ("sm_shared=1000", "carveout_kib ends at 96"):
            (folder / "fields").write_text(f"{fields} {text}")
            assert refused(folder / "enable", "1") == errno.EINVAL
            assert reason in (folder / "error").read_text()
        (folder / "fields").write_text("carveout_kib=")
        (folder / "enable").write_text("1")
        assert (folder / "error").read_text() == "\n"


tap.main()
