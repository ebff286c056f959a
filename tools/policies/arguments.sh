# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034 # for the scripts that source this file
#
# The arguments that build and try share.

# shellcheck source=tools/scripts/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../scripts/common.sh"

# Sets bpf, kernel, output, source, name and rest, and makes the folder $work.
parse_arguments()
{
	local options

	bpf='' kernel=''
	options=$(getopt -n vsimt -o +h -l "help,bpf,kernel:${output+,output:}" -- "$@") ||
		failure_status=2 die "--help lists the options"
	eval "set -- $options"
	while [ "$1" != -- ]; do
		case $1 in
		-h | --help) usage && exit ;;
		--bpf) bpf=1 ;;
		--kernel) kernel=$2 && shift ;;
		--output) output=$2 && shift ;;
		esac
		shift
	done
	source=${2-} rest=("${@:3}")
	[[ $source == *.c ]] || failure_status=2 die "name a policy's C file; --help says more"
	[ -r "$source" ] || die "cannot read $source"
	[[ $source != *.bpf.c ]] || bpf=1
	name=$(basename -- "$source" .c)
	name=${name%.bpf}
	work=$(mktemp -d /tmp/vsimt-policy.XXXXXX)
	trap 'rm -rf "$work"' EXIT
}
