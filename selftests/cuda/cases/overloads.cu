// SPDX-License-Identifier: GPL-2.0-only
/* The C++ forms of the runtime's calls, and the calls whose structs differ between versions. */
#include "check.cuh"

__device__ int total;

template <class T> __global__ void __launch_bounds__(256) add(const T *values, long long times)
{
	atomicAdd(&total, values[threadIdx.x] * times);
}

static void check_device()
{
	cudaDeviceProp prop;
	int sms, slots;

	OK(cudaGetDeviceProperties(&prop, 0));
	OK(cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0));
	OK(cudaDeviceGetAttribute(&slots, cudaDevAttrMaxBlocksPerMultiprocessor, 0));
	SAME(prop.warpSize, 32);
	SAME(prop.multiProcessorCount, sms);
	SAME(prop.maxBlocksPerMultiProcessor, slots);
	SAME(prop.memoryPoolsSupported, 1);
}

int main()
{
	cudaMemLocation device = { cudaMemLocationTypeDevice, 0 };
	cudaLaunchAttribute overlap = { cudaLaunchAttributeProgrammaticStreamSerialization };
	cudaLaunchConfig_t config = {};
	cudaFuncAttributes attributes;
	int grid, block, sum;
	short *values;

	check_device();
	OK(cudaMallocManaged(&values, 256 * sizeof(*values)));
	for (int i = 0; i < 256; i++)
		values[i] = i;
	OK(cudaMemAdvise(values, 512, cudaMemAdviseSetPreferredLocation, device));
	OK(cudaMemPrefetchAsync(values, 512, device, 0));
	OK(cudaFuncGetAttributes(&attributes, add<short>));
	SAME(attributes.maxThreadsPerBlock, 256);
	OK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, add<short>));
	SAME(block, 256);

	config.attrs = &overlap;
	config.numAttrs = 1;
	config.gridDim = 1;
	config.blockDim = block;
	OK(cudaLaunchKernelEx(&config, add<short>, values, 2));
	add<<<1, 257>>>(values, 1);
	SAME(cudaGetLastError(), cudaErrorInvalidValue);
	OK(cudaMemcpyFromSymbol(&sum, total, sizeof(sum)));
	SAME(sum, 255 * 256);
	return verdict();
}
