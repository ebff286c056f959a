#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# vsimt policy list, set and new, and their refusals.
. selftests/lib/tap.sh

active()
{
	vsimt policy list "$1" | awk '$2 == "*" { print $3 }'
}

check_equal "each level starts on its default" "timeslice leftover most-room gto" \
	"$(active context) $(active queue) $(active place) $(active warp)"
check "set takes several levels" vsimt policy set queue=edf place=dyncta:period=512,low=10
check_equal "they are in force" "edf dyncta" "$(active queue) $(active place)"
check_match "with the parameters given, and defaults for the rest" \
	"\[period=512,idle=1,low=10,high=19\]" "$(vsimt policy list place)"

check_fails "an unknown name gets the choices" '"fifo"; the choices are leftover, backfill, fair' \
	vsimt policy set queue=fifo
check_fails "an unknown level too" "choices are context, queue" vsimt policy set block=pack
check_fails "an unknown parameter too" "it has period, idle" vsimt policy set place=dyncta:x=1
check_fails "a value out of range" "from 0 to 100" vsimt policy set place=dyncta:low=101
check_fails "a value that is no number" "whole number" vsimt policy set place=dyncta:low=-1
check_fails "a choice without a level is the context's" "no context policy" vsimt policy set edf
check_equal "a refusal changes nothing" "edf dyncta" "$(active queue) $(active place)"
vsimt policy set queue=default place=default
check_equal "\"default\" is the level's default" "leftover most-room" "$(active queue) $(active place)"

check_fails "a built-in cannot be unloaded" "built in" vsimt policy unload edf
check_fails "nor what is not a policy" "no policy \"vsimt\" is loaded" vsimt policy unload vsimt
check_fails "a file that is no module" "not a .c, .ko or .bpf.o" vsimt policy load README.md
check_fails "an option before build" "after 'build'" vsimt policy --bpf build mine.c

cd "$tmp" || exit
echo precious >mine.c
check_fails "new overwrites nothing" "File exists" vsimt policy new warp mine
check_equal "the file is intact" precious "$(<mine.c)"
check_fails "new refuses a name that the driver would" "lower-case" vsimt policy new warp ../Mine
finish
