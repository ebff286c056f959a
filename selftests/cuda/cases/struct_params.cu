// SPDX-License-Identifier: GPL-2.0-only
/*
 * Mixed-size arguments, padded and over-aligned structs, and a run-time index into a by-value
 * array.
 */
#include "check.cuh"

struct Odd {
	signed char c[3];
};

struct Padded {
	signed char c;
	double d;
	short s[5];
};

struct alignas(16) Wide {
	long long a;
	int b;
};

__global__ void unpack(signed char c, Wide w, Odd o, short s, Padded p, bool flag, long long *out)
{
	int t = threadIdx.x;

	p.s[t] += t; /* each thread changes only its own copy */
	long long *r = out + t * 4;

	r[0] = c + s + flag;
	r[1] = w.a + w.b;
	r[2] = o.c[t % 3] + p.c + (long long)p.d;
	r[3] = p.s[t] * 1000 + p.s[(t + 1) % 5];
}

int main()
{
	Odd o = { { -1, 2, -3 } };
	Padded p = { -9, 4096.0, { 10, -20, 30, -40, 50 } };
	Wide w = { 1LL << 40, -77 };
	long long *d = zeroed<long long>(20);

	unpack<<<1, 5>>>(-5, w, o, -300, p, true, d);
	long long *h = download(d, 20);

	for (int t = 0; t < 5; t++) {
		SAME(h[t * 4], -304);
		SAME(h[t * 4 + 1], w.a + w.b);
		SAME(h[t * 4 + 2], o.c[t % 3] + 4087);
		SAME(h[t * 4 + 3], (p.s[t] + t) * 1000 + p.s[(t + 1) % 5]);
	}
	return verdict();
}
