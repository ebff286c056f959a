#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""vsimt top, as text, as JSON and on a terminal."""

import fcntl
import json
import os
import pty
import select
import signal
import struct
import subprocess
import termios

import tap
from device import hold, running


def top(*arguments: str) -> str:
    return subprocess.run(["vsimt", "top", *arguments], check=True, text=True,
                          stdout=subprocess.PIPE).stdout


def read_until(terminal: int, text: bytes) -> None:
    seen = b""
    while text not in seen:
        assert select.select([terminal], [], [], 30)[0], seen
        seen += os.read(terminal, 4096)


def resize(terminal: int, rows: int, columns: int) -> None:
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))


def test_json_has_the_tables_and_rates() -> None:
    with running(hold('12 "\u00e9"', 161)):
        pictures = [json.loads(line) for line in top("--json", "-n", "2", "-d", "50").splitlines()]
    assert len(pictures) == 2 and pictures[0]["version"] == 1
    device, = pictures[1]["devices"]
    assert device["summary"]["resident_blocks"] == 160 and len(device["sms"]) == 80
    assert device["streams"][0]["name"] == '12 "\u00e9"' and device["policies"]["warp"] == "gto"
    assert device["rates"]["run_cycles"] > 0 and device["rates"]["ctas"] == 0


def test_text_shows_the_map_and_no_control_character() -> None:
    with running(hold("k\x1b[2J", 81)):
        text = top("--once", "/dev/vsimt0")
    assert "\n  0 #555555555 5555555555" in text and "\x1b" not in text
    assert "running" in text and " hold " in text


def test_an_unknown_device_is_named() -> None:
    done = subprocess.run(["vsimt", "top", "vsimt9"], text=True, capture_output=True)
    assert done.returncode == 1 and "no device is called vsimt9" in done.stderr


def test_a_terminal_is_redrawn_when_resized() -> None:
    terminal, inside = pty.openpty()
    resize(terminal, 5, 30)
    process = subprocess.Popen(["vsimt", "top"], stdin=inside, stdout=inside,
                               env={"TERM": "vt100", "PATH": os.environ["PATH"]})
    try:
        read_until(terminal, b"device 1 of 1")
        resize(terminal, 24, 80)
        process.send_signal(signal.SIGWINCH)
        read_until(terminal, b"RECENT KERNEL")
        os.write(terminal, b"q")
        assert process.wait(30) == 0
    finally:
        process.kill()


tap.main()
