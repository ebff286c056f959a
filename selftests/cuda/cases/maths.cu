// SPDX-License-Identifier: GPL-2.0-only
/* The maths functions, on seeded and edge values, against the host's long double ones. */
#include <float.h>

#include "check.cuh"

/* X(name, arguments, largest error in units of the last place: float, double) */
#define FUNCTIONS(X) \
	X(sqrt, (x), 1, 1) X(cbrt, (x), 2, 2) X(hypot, (x, y), 3, 2) X(pow, (x, y), 4, 2) \
	X(exp, (x), 3, 2) X(exp2, (x), 3, 2) X(expm1, (x), 2, 3) \
	X(log, (x), 2, 1) X(log2, (x), 2, 2) X(log10, (x), 3, 2) X(log1p, (x), 2, 2) \
	X(sin, (x), 2, 2) X(cos, (x), 2, 2) X(tan, (x), 4, 4) \
	X(asin, (x), 3, 4) X(acos, (x), 3, 4) X(atan, (x), 3, 4) X(atan2, (x, y), 3, 4) \
	X(sinh, (x), 3, 3) X(cosh, (x), 3, 3) X(tanh, (x), 3, 3) \
	X(asinh, (x), 4, 3) X(acosh, (x), 4, 3) X(atanh, (x), 4, 3) \
	X(erf, (x), 3, 4) X(erfc, (x), 5, 20) X(tgamma, (x), 6, 20) \
	X(lgamma, (3 + fabs(x)), 6, 20) \
	X(floor, (x), 0, 0) X(ceil, (x), 0, 0) X(trunc, (x), 0, 0) X(rint, (x), 0, 0) \
	X(round, (x), 0, 0) X(fmod, (x, y), 0, 0) X(fdim, (x, y), 1, 1) X(copysign, (x, y), 0, 0) \
	X(ldexp, (x, -140), 1, 1)

#define COUNT(...) +1

static const double edges[] = {
	0.0, -0.0, 1, -1, 0.5, -0.5, 2, -3, 2.5, 10, 88.5, -100, 1e-40, 1e-310, 709.5, 12345678,
	INFINITY, -INFINITY, NAN,
};

enum { EDGES = sizeof(edges) / sizeof(*edges), N = 2048, KINDS = 0 FUNCTIONS(COUNT) };

template <class T> __global__ void evaluate(const T *xs, const T *ys, T *out)
{
	int i = blockIdx.x * blockDim.x + threadIdx.x;
	T x = xs[i], y = ys[i];

	out += i * KINDS;
#define EVALUATE(name, arguments, ...) *out++ = name arguments;
	FUNCTIONS(EVALUATE)
}

template <class T>
static void compare(const char *name, T x, T y, T got, long double want, int ulps)
{
	T rounded = want, unit = nextafter(fabs(rounded), (T)INFINITY) - fabs(rounded);

	if (isnan(rounded) ? isnan(got) : got == rounded || fabsl(got - want) <= ulps * unit)
		return;
	if (wrong++ < 30)
		printf("%s(%a, %a) in %zu bytes is %a, expected %La: %.1Lf units\n", name, x, y,
		       sizeof(T), got, want, fabsl(got - want) / unit);
}

static double random_value()
{
	return ldexp(2 * drand48() - 1, lrand48() % 14 - 5);
}

template <class T> static void check_all()
{
	T xs[N], ys[N], *out = zeroed<T>(N * KINDS);

	for (int i = 0; i < N; i++) {
		xs[i] = i < EDGES * EDGES ? edges[i / EDGES] : random_value();
		ys[i] = i < EDGES * EDGES ? edges[i % EDGES] : random_value();
	}
	evaluate<<<N / 64, 64>>>(upload(xs, N), upload(ys, N), out);
	out = download(out, N * KINDS);
	for (int i = 0; i < N; i++) {
		T x = xs[i], y = ys[i];

#define COMPARE(name, arguments, single, full) \
	compare(#name, x, y, *out++, name##l arguments, sizeof(T) == 4 ? single : full);
		FUNCTIONS(COMPARE)
	}
}

int main()
{
	srand48(1);
	check_all<float>();
	check_all<double>();
	return verdict();
}
