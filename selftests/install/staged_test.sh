#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# make install, uninstall and deb, in temporary directories.
. selftests/lib/tap.sh

prefix="$tmp/home/my prefix"
stage=$tmp/stage
version=$(vsimt version | cut -d' ' -f2)

completions()
{
	local COMP_WORDS=(vsimt "$@") COMP_CWORD=$#

	. tools/package/completion.bash
	_vsimt vsimt "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
	echo "${COMPREPLY[*]}"
}

# shellcheck disable=SC2046 # the flags are words
link_with_pkg_config()
{
	printf '#include <%s>\n' libvsimt.h vsimt_ptx.h >"$tmp/user.c"
	echo 'int main(void) { return !vsimt_open; }' >>"$tmp/user.c"
	cc -o "$tmp/user" "$tmp/user.c" $(PKG_CONFIG_PATH=$stage/usr/lib/pkgconfig \
		pkg-config --define-prefix --cflags --libs vsimt vsimt-ptx)
}

check "install with DESTDIR" make install PREFIX=/usr DESTDIR="$stage"
for file in bin/vsimt lib/libvsimt.so.1 lib/vsimt/libcudart.so.13 share/man/man1/vsimt.1 \
	lib/vsimt/{libcuda.so.1,audit.so,libvsimt-clock.so,libcublas.so.12} "src/vsimt-$version/dkms.conf" \
	lib/udev/rules.d/70-vsimt.rules share/bash-completion/completions/vsimt; do
	check "it has $file" test -e "$stage/usr/$file"
done
check_equal "no CUDA runtime where the linker looks" "" \
	"$(find "$stage/usr/lib" -maxdepth 1 -name 'libcu*')"
check_equal "no link is broken or absolute" "" "$(find "$stage" -xtype l -o -lname '/*')"
check_equal "every user can read it" "" "$(find "$stage/usr" ! -perm -004)"
check "the headers and libraries serve a program" link_with_pkg_config
check_equal "completion of a command" sandbox "$(completions sand)"
check_equal "completion of an option" --profile "$(completions run --prof)"
check "uninstall" make uninstall PREFIX=/usr DESTDIR="$stage"
check_equal "it leaves no file" "" "$(find "$stage" ! -type d)"

check_fails "a relative prefix is refused" "absolute" make install PREFIX=here
check "install in a private prefix" make install PREFIX="$prefix"
check_equal "the installed sandbox runs the installed command" "$prefix/bin/vsimt" \
	"$(cd "$tmp" && VSIMT_BUILD=$tmp/build "$prefix/bin/vsimt" sandbox -- \
		sh -c 'test -c /dev/vsimt0 && command -v vsimt')"
if command -v nvcc >/dev/null; then
	nvcc selftests/cuda/cases/const_symbols.cu -o "$tmp/plain"
	check_equal "it runs a program that nvcc built with no flags" PASS \
		"$(cd "$tmp" && VSIMT_BUILD=$tmp/build "$prefix/bin/vsimt" sandbox -- \
			vsimt run --quiet -- sh -c ./plain 2>&1)"
else
	skip "a program with a static runtime" "nvcc is not installed"
fi
check_match "the installed command builds and tries a policy" "mine:warps=2" \
	"$(cd "$tmp" && export VSIMT_BUILD=$tmp/build && "$prefix/bin/vsimt" policy new warp mine &&
		"$prefix/bin/vsimt" policy try mine.c --quiet)"
# Profiles come from the module.
check_equal "completion of a profile" $'v100\ntpu-v5e' "$(tools/vm/run --no-build -- \
	bash -c "$(declare -f completions); completions run --profile v1; completions profiles tp")"

check "make deb" make deb
deb=build/vsimt_${version}_amd64.deb
check_match "it depends on DKMS and the libraries" "dkms.*libc6.*libjansson" \
	"$(dpkg-deb -f "$deb" Depends)"
check_equal "root owns its files" root/root "$(dpkg-deb -c "$deb" | cut -d' ' -f2 | sort -u)"
finish
