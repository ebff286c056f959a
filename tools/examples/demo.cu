// SPDX-License-Identifier: MIT
/*
 * Draw the Mandelbrot set twice: a large picture, and on another stream a small
 * preview that is launched after it. How long the preview waits is up to the scheduler.
 */
#include <stdio.h>
#include <stdlib.h>

#define TILE	16
#define LIMIT	64
#define ONE	4096	/* fixed point, so that host and device must agree exactly */

__host__ __device__ static int escape_time(int column, int row, int size)
{
	int cx = 3 * ONE * column / size - 2 * ONE;
	int cy = 3 * ONE * row / size - 3 * ONE / 2;
	int x = 0, y = 0, steps = 0;

	while (steps < LIMIT && x * x + y * y <= 4 * ONE * ONE) {
		int next_x = (x * x - y * y) / ONE + cx;

		y = 2 * x * y / ONE + cy;
		x = next_x;
		steps++;
	}
	return steps;
}

__device__ static void draw(int *pixels)
{
	int size = gridDim.x * TILE;
	int column = blockIdx.x * TILE + threadIdx.x;
	int row = blockIdx.y * TILE + threadIdx.y;

	pixels[row * size + column] = escape_time(column, row, size);
}

__global__ void picture(int *pixels)
{
	draw(pixels);
}

__global__ void preview(int *pixels)
{
	draw(pixels);
}

static void check(cudaError_t error)
{
	if (error != cudaSuccess) {
		fprintf(stderr, "demo: %s\n", cudaGetErrorString(error));
		exit(1);
	}
}

static int count_wrong(const int *pixels, int size)
{
	int wrong = 0;

	for (int i = 0; i < size * size; i++)
		wrong += pixels[i] != escape_time(i % size, i / size, size);
	return wrong;
}

int main(void)
{
	const int large = 256, small = 64;
	cudaStream_t streams[2];
	int *pixels[2], wrong;

	for (int i = 0; i < 2; i++) {
		check(cudaStreamCreate(&streams[i]));
		check(cudaMallocManaged(&pixels[i], large * large * sizeof(int)));
	}
	picture<<<dim3(large / TILE, large / TILE), dim3(TILE, TILE), 0, streams[0]>>>(pixels[0]);
	preview<<<dim3(small / TILE, small / TILE), dim3(TILE, TILE), 0, streams[1]>>>(pixels[1]);
	check(cudaGetLastError());
	check(cudaDeviceSynchronize());

	wrong = count_wrong(pixels[0], large) + count_wrong(pixels[1], small);
	printf("%d pixels checked on the host, %d wrong: %s\n", large * large + small * small,
	       wrong, wrong ? "FAIL" : "PASS");
	return wrong != 0;
}
