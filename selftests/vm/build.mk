# SPDX-License-Identifier: GPL-2.0-only

$(call test,selftests/vm/run_test.py,host)
$(call test,selftests/vm/demo_test.sh,host)
