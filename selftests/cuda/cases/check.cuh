// SPDX-License-Identifier: GPL-2.0-only
/* Shared by every case. A case prints PASS and exits with 0 when all is right. */
#pragma once

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OK(call)	check_ok(call, __LINE__)
#define SAME(got, want)	check_same(got, want, #got, __LINE__)

static int wrong;

static inline void check_ok(cudaError_t error, int line)
{
	if (error == cudaSuccess)
		return;
	printf("FAIL line %d: %s\n", line, cudaGetErrorName(error));
	exit(1);
}

static inline void check_same(long long got, long long want, const char *what, int line)
{
	if (got != want && wrong++ < 10)
		printf("line %d: %s is %lld, expected %lld\n", line, what, got, want);
}

template <class T> T *zeroed(size_t n)
{
	T *d;

	OK(cudaMalloc(&d, n * sizeof(T)));
	OK(cudaMemset(d, 0, n * sizeof(T)));
	OK(cudaDeviceSynchronize());
	return d;
}

template <class T> T *upload(const T *h, size_t n)
{
	T *d = zeroed<T>(n);

	OK(cudaMemcpy(d, h, n * sizeof(T), cudaMemcpyHostToDevice));
	return d;
}

template <class T> T *download(const T *d, size_t n)
{
	T *h = (T *)malloc(n * sizeof(T));

	OK(cudaGetLastError());
	OK(cudaDeviceSynchronize());
	OK(cudaMemcpy(h, d, n * sizeof(T), cudaMemcpyDeviceToHost));
	return h;
}

static inline int verdict()
{
	puts(wrong ? "FAIL" : "PASS");
	return wrong != 0;
}
