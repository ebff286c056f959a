#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# vsimt cc: the commands that it makes, and its errors.
# shellcheck source=selftests/lib/tap.sh
. selftests/lib/tap.sh

unset VSIMT_CC
cd "$tmp" || exit

check_equal "nvcc gets the flags that vsimt needs" "-arch=compute_75 -cudart shared a.cu -o a" \
	"$(vsimt cc --nvcc=echo a.cu -o a)"
check_equal "the user's architecture stays" "-cudart shared -arch=sm_80 a.cu" \
	"$(VSIMT_CC=nvcc=echo vsimt cc -arch=sm_80 a.cu)"
check_fails "no file" "no file to build" vsimt cc
check_fails "an unknown compiler" "nvcc or clang" env VSIMT_CC=gcc vsimt cc a.cu
check_fails "a missing compiler" "absent: No such file" vsimt cc --clang=absent a.cu
check_fails "a missing value" "-o needs a value" vsimt cc --clang a.cu -o
check_fails "separate compilation" "needs nvcc" vsimt cc --clang -rdc=true a.cu
check_fails "declining it is no error" "absent.cu" vsimt cc --clang -rdc=false absent.cu
echo '__managed__ int x; __global__ void k() { x++; }' >managed.cu
check_fails "a __managed__ variable" "need nvcc" vsimt cc --clang managed.cu
check_fails "a missing source" "absent.cu" vsimt cc --clang absent.cu

mkdir "a folder" scratch
echo 'int offset(void) { int new = 2; return new; }' >part.c
cat >"a folder/main.cu" <<'END'
extern "C" int offset(void);
__global__ void kernel(float *x) { *x = expf(*x); }
int main() { return VALUE + offset(); }
END
check "clang builds C and CUDA together" env TMPDIR="$tmp/scratch" \
	vsimt cc --clang -arch=sm_75 -D VALUE=40 -Xcompiler -Wall,-O1 "a folder/main.cu" part.c -lcudart
./a.out
check_equal "the program finds its runtime" 42 $?
check_equal "no temporary file is left" "" "$(ls -A scratch)"
cat >interrupted <<'END'
#!/bin/bash
touch "${@: -1}"
kill "$PPID"
END
chmod +x interrupted
{ TMPDIR="$tmp/scratch" vsimt cc --clang=./interrupted managed.cu; } 2>/dev/null
check_equal "nor after a signal" "143 " "$? $(ls -A scratch)"
check "an old Makefile's options" vsimt cc --clang -std=c++11 -Xptxas -v --ptxas-options=-v \
	-DVALUE=1 "a folder/main.cu" part.c -lcuda -lcudart_static -o old
./old
check_equal "its program runs" 3 $?
cat >root.cu <<'END'
extern "C" double rsqrt(double) noexcept { return 10; }
__global__ void kernel(float *x) { *x = rsqrtf(*x) + rsqrt(2.0); }
int main() { return rsqrt(1.0) + rsqrtf(0.25f); }
END
vsimt cc --clang root.cu -o root && ./root
check_equal "the host has rsqrt(), whether or not libm does" 12 $?
vsimt cc --clang -ptx -DVALUE=1 "a folder/main.cu"
check_match "-ptx" '\.entry _Z6kernelPf' "$(<main.ptx)"
finish
