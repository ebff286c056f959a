#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
. selftests/lib/tap.sh

cd "$tmp" || exit
scenario="it's two.json"
# On two SMs, "wide" leaves room that only "small" can use.
cat >"$scenario" <<'END'
{"profile": "toy", "streams": [{"name": "a"}, {"name": "b"}],
 "ops": [{"name": "wide", "stream": "a", "blocks": 4, "threads": 256, "hold_us": 1000},
         {"name": "small", "stream": "b", "blocks": 2, "threads": 128, "hold_us": 2000}]}
END

table=$(vsimt compare --policy queue=leftover,backfill "$scenario" 2>progress)
check_match "the table has what varies, then the figures" \
	"^queue +cycles +speedup +ipc +wait_p50 +wait_p95 +wait_p99 +fairness$" "$table"
check_match "leftover makes one kernel wait" "^leftover +300[0-9]{4} +1.000 .* 0.96[0-9]$" "$table"
check_match "backfill is faster, and fair" "^backfill +200[0-9]{4} +1.49[0-9] .* 1.000$" "$table"
check_match "progress goes to stderr" "^\[2/2\] --policy=queue=backfill$" "$(<progress)"

sweep=(--policy "queue=leftover,backfill" --policy place=pack
	--policy "place=dyncta:period=100000,low=1" "$scenario")
direct=$(vsimt compare --quiet --format csv "${sweep[@]}")
check_equal "levels multiply" 5 "$(wc -l <<<"$direct")"
check_match "parameters stay with their policy, in one field" \
	'^toy,[^,]*,backfill,"dyncta:period=100000,idle=1,low=1,high=19",gto,0,[0-9]+,' "$direct"
check_match "speed-up between profiles goes by time" '"profile":"tx2".*"speedup":1\.49' \
	"$(vsimt compare --quiet --format json --profile toy,tx2 "$scenario" | tr -d ' \n')"

echo '{"base": "toy", "sms": 4}' >wide.json
check_match "a profile from a file goes by the file's name" "^wide.json +200[0-9]{4} " \
	"$(vsimt compare --quiet --profile toy,wide.json "$scenario")"

vsimt compare --commands "my runs" "${sweep[@]}" >jobs.txt
check_equal "there is a command for each run" 4 "$(wc -l <jobs.txt)"
if parallel --version 2>/dev/null | grep -q GNU; then
	check "GNU parallel runs them" env HOME="$tmp" parallel -j2 -a jobs.txt
else
	skip "GNU parallel runs them" "it is not installed"
	sh jobs.txt
fi
check_equal "merged, they give the same result" "$direct" \
	"$(vsimt compare --format csv --merge "my runs")"
check_fails "a merge takes no choices" "nothing to vary" vsimt compare --seed 2 --merge "my runs"
check_equal "a seed that is named twice runs once" 3 \
	"$(vsimt compare --commands seeds --seed 1,2,02 --repeat 3 "$scenario" | wc -l)"
check_fails "results are not mixed with earlier ones" "has results already" \
	vsimt compare --commands "my runs" "$scenario"
rm "my runs/run-3-of-4.json"
check_fails "a missing run is named" "run-3-of-4.json is missing" vsimt compare --merge "my runs"
check_fails "a file that holds no statistics" "two.json" vsimt compare --merge "$scenario"

# Two grids fill both SMs together. The first of them ends early only under gto.
cp "$OLDPWD"/tools/policies/sample.ptx .
cat >pair.json <<'END'
{"profile": "toy", "streams": [{"name": "a"}, {"name": "b"}],
 "buffers": [{"name": "in", "type": "u32", "count": 12288}],
 "ops": [{"name": "row_sums", "stream": "a", "blocks": 2, "threads": 192, "ptx": "sample.ptx",
          "args": ["in", "in", {"u32": 8}]},
         {"name": "row_sums", "stream": "b", "blocks": 2, "threads": 192, "ptx": "sample.ptx",
          "args": ["in", "in", {"u32": 8}]}]}
END
lead_under()
{
	vsimt scenario -q --policy "warp=$1" --ctas - pair.json |
		awk -F, 'NR == 2 { first = $5 } END { print int(100 * first / $5) }'
}
vsimt policy load "$VSIMT_MODULE_DIR/tools/policies/even.ko" >/dev/null
check "a grid's counters on an SM let two advance evenly" \
	test "$(lead_under gto)" -lt 80 -a "$(lead_under even)" -gt 90
vsimt policy unload even

check_fails "a mistyped policy is refused" "the choices are" \
	vsimt compare --policy queue=leftover,bakfill "$scenario"
check_equal "before anything runs" "" \
	"$(vsimt compare --profile toy,v10 "$scenario" 2>&1 | grep '^\[')"
check_fails "a program is told from a scenario" "a program goes after --" vsimt compare /bin/true
check_fails "a program that fails is reported" "run 1 failed with status 3" \
	vsimt compare --policy warp=gto -- sh -c 'exit 3'
check_match "a program's own output stays out of the table" "^warp .*cycles" \
	"$(vsimt compare --quiet --policy warp=gto,lrr -- echo noise | head -n 1)"
finish
