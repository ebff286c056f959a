# SPDX-License-Identifier: GPL-2.0-only

$(call test,selftests/admin/debugfs_test.py,uml)
$(call test,selftests/admin/control_test.py,uml)
$(call test,selftests/admin/top_test.py,uml)
$(call test,selftests/admin/tracepoints_test.sh,debug)
