# SPDX-License-Identifier: GPL-2.0-only

$(call copy,build/include/vsimt/uapi,$(wildcard uapi/*.h))
