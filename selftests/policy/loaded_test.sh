#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The example policies and the bad ones: as BPF where the kernel can, and else as modules.
. selftests/lib/tap.sh

under=build/selftests/policy/under
levels=(context queue place warp)

if [ -e /sys/kernel/btf/vsimt ] && [ "$VSIMT_KERNEL" != 6.1 ]; then
	kind=bpf
	files=(build/bpf/tools/policies/*.bpf.o build/bpf/selftests/policy/bad_*.bpf.o)
	examples=(context=bpf-shared queue=bpf-edf place=bpf-round-robin warp=bpf-lrr)
	twins=(context=shared queue=edf place=round-robin warp=lrr)
else
	kind=module
	files=("$VSIMT_MODULE_DIR"/{tools/policies,selftests/policy}/*.ko)
	examples=(context=lottery:slice_us=100 queue=aging:step_us=1 place=neighbours
		warp=laggard:period=256 warp=every-issue)
	twins=("" "" "" "" warp=gto)
fi

# line CHOICE: what "under" said about it
line()
{
	awk -v choice="$1" '$1 == choice { $1 = ""; print }' "$tmp/runs"
}

cycles()
{
	line "$1" | cut -d' ' -f2
}

check "$kind policies load" vsimt policy load "${files[@]}"
check_match "they are listed" "^queue +bad +$kind " "$(vsimt policy list queue)"
check_fails "a name is taken once" "already" vsimt policy load "${files[0]}"

# shellcheck disable=SC2068 # the empty ones drop out
$under "${levels[@]/%/=default}" "${examples[@]}" ${twins[@]} >"$tmp/runs" 2>&1
for i in "${!examples[@]}"; do
	choice=${examples[i]} name=${examples[i]#*=}
	check_match "$choice gives right results" "active=${name%:*} evictions=0" "$(line "$choice")"
	if [ -n "${twins[i]}" ]; then
		check_equal "$choice takes the cycles of ${twins[i]}" "$(cycles "${twins[i]}")" \
			"$(cycles "$choice")"
	fi
	if [ "${twins[i]}" != warp=gto ]; then
		check "$choice differs from the default" \
			test "$(cycles "$choice")" != "$(cycles "${choice%%=*}=default")"
	fi
done

# By the values of enum fault.
reasons=("returned|out of range|answered" "future|answered" "." "." "." "vsimt_sm\(\) with 256")
choices=()
for level in "${levels[@]}"; do
	for fault in "${!reasons[@]}"; do
		choices+=("$level=bad:fault=$fault,after=$((fault % 2 * 10000))")
	done
done
$under "${choices[@]}" >"$tmp/runs" 2>&1 || cat "$tmp/runs"
for i in "${!choices[@]}"; do
	check_match "${choices[i]} is evicted, and the results are right" \
		"active=default evictions=1 reason: .*(${reasons[i % ${#reasons[@]}]})" \
		"$(line "${choices[i]}")"
done
check_fails "a policy may refuse to start" "refused to start" $under queue=bad:fault=6

check_fails "unloading wants the level of a name that several have" "say LEVEL=bad" \
	vsimt policy unload bad
for level in "${levels[@]}"; do
	check_match "a $level policy is unloaded in the middle of work" "active=default evictions=0" \
		"$($under -c "vsimt policy unload $level=bad" "$level=bad:after=1000000000" 2>&1)"
done
check "the examples unload" vsimt policy unload "${examples[@]%:*}"
check_equal "none is left" "" "$(vsimt policy list | awk -v kind=$kind '$3 == kind')"

if [ $kind = bpf ]; then
	check_fails "the verifier refuses a write to a view" "only read is supported" \
		vsimt policy load build/bpf/selftests/policy/writes_view.bpf.o
else
	check_fails "BPF is refused with the reason" "lacks CONFIG_BPF|Linux 6.12|no BTF" \
		vsimt policy load any.bpf.o
fi
finish
