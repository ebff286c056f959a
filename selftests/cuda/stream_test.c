// SPDX-License-Identifier: GPL-2.0-only
/* Streams, events, callbacks and threads. */
#include <pthread.h>

#include "runtime.h"

TEST_F(cuda, streams_keep_their_settings)
{
	int least, greatest, priority;
	cudaStream_t stream;
	unsigned int flags;

	OK(cudaDeviceGetStreamPriorityRange(&least, &greatest));
	EXPECT_LT(greatest, least);
	OK(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -1000));
	OK(cudaStreamGetPriority(stream, &priority));
	OK(cudaStreamGetFlags(stream, &flags));
	EXPECT_EQ(greatest, priority);
	EXPECT_EQ(cudaStreamNonBlocking, flags);
	OK(cudaStreamDestroy(stream));
	GIVES(InvalidResourceHandle, cudaStreamQuery(stream));
	GIVES(InvalidResourceHandle, cudaStreamDestroy(stream));
	GIVES(InvalidResourceHandle, cudaStreamDestroy(NULL));
	GIVES(InvalidValue, cudaStreamCreateWithFlags(&stream, 2));
}

TEST_F(cuda, hints_are_kept_and_copied)
{
	cudaStreamAttrID id = cudaStreamAttributeSynchronizationPolicy;
	cudaStreamAttrValue value = {};
	cudaStream_t stream;

	OK(cudaStreamCreate(&stream));
	GIVES(InvalidValue, cudaStreamSetAttribute(stream, id, &value));
	value.syncPolicy = cudaSyncPolicyYield;
	OK(cudaStreamSetAttribute(stream, id, &value));
	OK(cudaStreamGetAttribute(NULL, id, &value));
	EXPECT_EQ(cudaSyncPolicyAuto, value.syncPolicy);
	OK(cudaStreamCopyAttributes(NULL, stream));
	OK(cudaStreamGetAttribute(NULL, id, &value));
	EXPECT_EQ(cudaSyncPolicyYield, value.syncPolicy);
}

TEST_F(cuda, event_flags_are_checked)
{
	cudaEvent_t event;

	GIVES(InvalidValue, cudaEventCreateWithFlags(&event, cudaEventInterprocess));
	OK(cudaEventCreate(&event));
	GIVES(IllegalState, cudaEventRecordWithFlags(event, NULL, cudaEventRecordExternal));
	GIVES(InvalidValue, cudaEventRecordWithFlags(event, NULL, 8));
	GIVES(InvalidValue, cudaStreamWaitEvent(NULL, event, 8));
}

TEST_F(cuda, only_blocking_streams_wait_for_the_null_stream)
{
	cudaStream_t free_running;

	OK(cudaStreamCreateWithFlags(&free_running, cudaStreamNonBlocking));
	OK(stay(LONG_STAY, NULL));
	OK(stay(1, free_running));
	OK(cudaStreamSynchronize(free_running));
	GIVES(NotReady, cudaStreamQuery(cudaStreamLegacy));
	EXPECT_EQ(cudaSuccess, cudaGetLastError());
	OK(stay(1, cudaStreamPerThread));
	OK(cudaStreamSynchronize(cudaStreamPerThread));
	OK(cudaStreamQuery(NULL));
}

TEST_F(cuda, events_measure_device_time)
{
	cudaEvent_t start, end, untimed;
	float ms;
	int khz;

	OK(cudaDeviceGetAttribute(&khz, cudaDevAttrClockRate, 0));
	OK(cudaEventCreate(&start));
	OK(cudaEventCreate(&end));
	OK(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
	OK(cudaEventQuery(start));
	GIVES(InvalidResourceHandle, cudaEventElapsedTime(&ms, start, end));
	OK(cudaEventRecord(start, NULL));
	OK(stay(LONG_STAY, NULL));
	OK(cudaEventRecord(end, NULL));
	OK(cudaEventRecord(untimed, NULL));
	GIVES(NotReady, cudaEventElapsedTime(&ms, start, end));
	OK(cudaEventSynchronize(untimed));
	OK(cudaEventElapsedTime(&ms, start, end));
	EXPECT_LE(LONG_STAY, (long)(ms * khz));
	EXPECT_GE(LONG_STAY + LONG_STAY / 20, (long)(ms * khz));
	GIVES(InvalidResourceHandle, cudaEventElapsedTime(&ms, start, untimed));
	OK(cudaEventDestroy(end));
	GIVES(InvalidResourceHandle, cudaEventQuery(end));
}

TEST_F(cuda, an_event_keeps_its_newest_record)
{
	cudaEvent_t start, event;
	cudaStream_t slow, fast;
	float early, late;

	OK(cudaStreamCreate(&slow));
	OK(cudaStreamCreate(&fast));
	OK(cudaEventCreate(&start));
	OK(cudaEventCreate(&event));
	OK(cudaEventRecord(start, fast));
	OK(stay(LONG_STAY, slow));
	OK(cudaEventRecord(event, slow));
	OK(cudaEventRecord(event, fast));
	OK(cudaEventSynchronize(event));
	OK(cudaEventElapsedTime(&early, start, event));
	GIVES(NotReady, cudaStreamQuery(slow));
	OK(cudaDeviceSynchronize());
	OK(cudaEventElapsedTime(&late, start, event));
	EXPECT_TRUE(early == late);
}

TEST_F(cuda, a_wait_outlasts_its_event_and_that_events_stream)
{
	int *value = device_ints(1);
	cudaStream_t first, second;
	cudaEvent_t event;

	OK(cudaStreamCreate(&first));
	OK(cudaStreamCreate(&second));
	OK(cudaEventCreate(&event));
	OK(stay(LONG_STAY, first));
	OK(cudaMemsetAsync(value, 1, 1, first));
	OK(cudaEventRecord(event, first));
	OK(cudaStreamDestroy(first));
	OK(cudaStreamWaitEvent(second, event, 0));
	OK(cudaEventDestroy(event));
	OK(add(value, 1, 10, second));
	EXPECT_EQ(11, fetch(value));
}

TEST_F(cuda, a_capture_ends_with_its_stream)
{
	int *value = device_ints(1);
	cudaStream_t stream;

	OK(cudaStreamCreate(&stream));
	OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
	OK(add(value, 1, 10, stream));
	OK(cudaStreamDestroy(stream));
	OK(add(value, 1, 1, NULL));
	OK(cudaDeviceSynchronize());
	EXPECT_EQ(1, fetch(value));
}

TEST_F(cuda, many_events)
{
	static cudaEvent_t events[20000];
	float ms;

	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		OK(cudaEventCreate(&events[i]));
		OK(cudaEventRecord(events[i], NULL));
	}
	OK(cudaDeviceSynchronize());
	for (size_t i = 1; i < ARRAY_SIZE(events); i++) {
		OK(cudaEventElapsedTime(&ms, events[i - 1], events[i]));
		ASSERT_TRUE(ms >= 0);
		OK(cudaEventDestroy(events[i - 1]));
	}
}

static void triple(void *value)
{
	*(int *)value *= 3;
}

static void note_status(cudaStream_t stream, cudaError_t status, void *notes)
{
	((cudaError_t *)notes)[0] = status;
	((cudaError_t *)notes)[1] = cudaStreamQuery(stream);
}

TEST_F(cuda, callbacks_run_in_stream_order)
{
	cudaError_t notes[2] = { cudaErrorUnknown };
	int *value;

	OK(cudaMallocHost((void **)&value, sizeof(*value)));
	*value = 0;
	for (int round = 0; round < 3; round++) {
		OK(add(value, 1, 1, NULL));
		OK(cudaLaunchHostFunc(NULL, triple, value));
	}
	OK(cudaStreamAddCallback(NULL, note_status, notes, 0));
	OK(cudaDeviceSynchronize());
	EXPECT_EQ(39, *value);
	EXPECT_EQ(cudaSuccess, notes[0]);
	GIVES(NotPermitted, notes[1]);
}

TEST_F(cuda, after_a_fault_only_callbacks_with_a_status_run)
{
	cudaError_t notes[2] = {};
	int value = 1;

	OK(stay(LONG_STAY, NULL));
	OK(add(NULL, 1, 1, NULL));
	OK(cudaLaunchHostFunc(NULL, triple, &value));
	OK(cudaStreamAddCallback(NULL, note_status, notes, 0));
	OK(cudaDeviceReset());
	GIVES(IllegalAddress, notes[0]);
	EXPECT_EQ(1, value);
}

enum { THREADS = 8, ROUNDS = 30 };

/* Gives NULL if all is right. */
static void *work(void *failure)
{
	for (int round = 0; round < ROUNDS; round++) {
		int *device, value = round;
		cudaEvent_t event;

		cudaEventCreate(&event);
		cudaMallocAsync((void **)&device, sizeof(value), cudaStreamPerThread);
		cudaMemcpyAsync(device, &value, sizeof(value), cudaMemcpyDefault,
				cudaStreamPerThread);
		add(device, 1, 1, cudaStreamPerThread);
		cudaMemcpyAsync(&value, device, sizeof(value), cudaMemcpyDefault,
				cudaStreamPerThread);
		cudaLaunchHostFunc(cudaStreamPerThread, triple, &value);
		cudaFreeAsync(device, cudaStreamPerThread);
		cudaEventRecord(event, cudaStreamPerThread);
		cudaEventSynchronize(event);
		cudaEventDestroy(event);
		if (cudaGetLastError() || value != 3 * (round + 1))
			return failure;
	}
	return NULL;
}

TEST_F(cuda, threads_work_at_once_and_keep_their_own_errors)
{
	pthread_t threads[THREADS];
	void *result;

	GIVES(InvalidDevice, cudaSetDevice(1));
	for (int i = 0; i < THREADS; i++)
		ASSERT_EQ(0, pthread_create(&threads[i], NULL, work, threads));
	for (int i = 0; i < THREADS; i++) {
		pthread_join(threads[i], &result);
		EXPECT_EQ(NULL, result);
	}
	GIVES(InvalidDevice, cudaGetLastError());
}

TEST_HARNESS_MAIN
