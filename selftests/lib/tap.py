# SPDX-License-Identifier: GPL-2.0-only
"""TAP for Python tests: define test_* functions that assert, then call main()."""

import sys
import traceback
from typing import NoReturn


class Skip(Exception):
    """Raised, with the reason, by a test that cannot run here."""


def main() -> NoReturn:
    """Run the program's tests, or those whose names contain one of its arguments."""
    tests = {
        name.removeprefix("test_"): test
        for name, test in vars(sys.modules["__main__"]).items()
        if name.startswith("test_") and any(word in name for word in sys.argv[1:] or [""])
    }
    failed = False
    print(f"TAP version 13\n1..{len(tests)}", flush=True)
    for number, (name, test) in enumerate(tests.items(), 1):
        try:
            test()
            print(f"ok {number} {name}")
        except Skip as reason:
            print(f"ok {number} {name} # SKIP {reason}")
        except Exception:
            failed = True
            print(f"not ok {number} {name}")
            for line in traceback.format_exc().splitlines():
                print(f"# {line}")
        sys.stdout.flush()
    sys.exit(failed)
