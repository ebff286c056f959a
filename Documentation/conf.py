# SPDX-License-Identifier: GPL-2.0-only
"""Sphinx settings. "make docs" sets the environment."""

import os
import sys
from pathlib import Path

kernel = Path(os.environ["KERNEL_SOURCE"])
sys.path[:0] = [str(kernel / "Documentation/sphinx"), str(kernel / "tools/lib/python")]
sys.dont_write_bytecode = True

project = "vsimt"
author = "the vsimt authors"
version = release = os.environ["VSIMT_VERSION"]

extensions = ["kerneldoc"]
kerneldoc_bin = str(kernel / "scripts/kernel-doc")
kerneldoc_srctree = os.environ["srctree"] = str(Path(__file__).resolve().parent.parent)
# Otherwise kernel-doc's own warnings would not reach Sphinx's -W.
os.environ["KDOC_WERROR"] = "1"

primary_domain = "c"
highlight_language = "none"
c_id_attributes = ["__user", "__rcu", "__packed", "__must_check"]
exclude_patterns = ["ABI"]

html_show_copyright = False
html_theme_options = {"description": "A virtual GPU in a Linux kernel module", "page_width": "70em"}
