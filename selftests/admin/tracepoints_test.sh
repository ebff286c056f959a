#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The tracepoints, through ftrace and perf.
. selftests/lib/tap.sh

tracing=/sys/kernel/tracing
[ -d $tracing/events ] || mount -t tracefs none $tracing
cat >"$tmp/two.json" <<'END'
{"profile": "toy", "ops": [{"name": "two\nlines", "blocks": 2, "threads": 32, "hold_us": 1}]}
END

echo 1 >$tracing/events/vsimt/enable
vsimt scenario --quiet "$tmp/two.json" >/dev/null
echo 0 >$tracing/events/vsimt/enable
grep -o 'vsimt_.*' $tracing/trace >"$tmp/trace"

check_equal "ftrace has each event, in order" \
	"submit grant block_start block_start block_end block_end complete" \
	"$(sed 's/^vsimt_\([a-z_]*\):.*/\1/' "$tmp/trace" | xargs)"
check "a block's event has its SM and cycle" \
	grep -q 'block_end: device=vsimt-p0 .* block=1 sm=1 cycle=2000$' "$tmp/trace"
check "a name stays on its line" grep -qF 'what=two\012lines' "$tmp/trace"

if command -v perf >/dev/null; then
	perf stat -a -x, -o "$tmp/perf" -e vsimt:vsimt_block_start \
		vsimt scenario --quiet "$tmp/two.json" >/dev/null
	check "perf counts the blocks" grep -q '^2,.*vsimt:vsimt_block_start' "$tmp/perf"
else
	skip "perf counts the blocks" "perf is not installed"
fi
finish
