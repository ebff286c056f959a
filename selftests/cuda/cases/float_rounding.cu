// SPDX-License-Identifier: GPL-2.0-only
/* Directed rounding, saturating conversion, subnormals and .ftz, compared bit for bit. */
#include "check.cuh"

enum { K = 9 };

__global__ void round_off(float *o, const float *f, const int *n)
{
	o[0] = __fadd_ru(f[0], f[1]);
	o[1] = __fadd_rd(f[0], -f[1]);
	o[2] = __int2float_rz(n[0]);
	o[3] = __int2float_rn(n[0]);
	o[4] = __float2int_rn(f[2]);
	o[5] = __float2int_rz(f[3]) == 0x7fffffff;
	o[6] = f[4] * f[5];
	float flushed;

	asm("mul.ftz.f32 %0, %1, %2;" : "=f"(flushed) : "f"(f[4]), "f"(f[5]));
	o[7] = flushed;
	o[8] = fminf(f[6], f[2]);
}

static int bits(float f)
{
	int i;

	memcpy(&i, &f, 4);
	return i;
}

int main()
{
	float f[] = { 1, ldexpf(1, -30), 2.5f, 1e20f, -ldexpf(1, -125), 0.125f, NAN };
	int n = (1 << 25) + 3;
	float want[K] = {
		nextafterf(1, 2), nextafterf(1, 0), (float)(n - 3), (float)(n + 1), 2, 1,
		-ldexpf(1, -128), -0.0f, 2.5f,
	};
	float *d = zeroed<float>(K), *h;

	round_off<<<1, 1>>>(d, upload(f, 7), upload(&n, 1));
	h = download(d, K);
	for (int i = 0; i < K; i++)
		SAME(bits(h[i]), bits(want[i]));
	return verdict();
}
