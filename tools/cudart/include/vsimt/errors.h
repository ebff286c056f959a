/* SPDX-License-Identifier: MIT */
/* The error codes that the runtime gives or that programs test for. */
#ifndef VSIMT_CUDA_ERRORS_H
#define VSIMT_CUDA_ERRORS_H

/* X(name, value, meaning) */
#define VSIMT_CUDA_ERRORS(X) \
	X(cudaSuccess, 0, "no error") \
	X(cudaErrorInvalidValue, 1, "invalid argument") \
	X(cudaErrorMemoryAllocation, 2, "out of memory") \
	X(cudaErrorInitializationError, 3, "initialization error") \
	X(cudaErrorCudartUnloading, 4, "the runtime is shutting down") \
	X(cudaErrorInvalidConfiguration, 9, "invalid configuration argument") \
	X(cudaErrorInvalidPitchValue, 12, "invalid pitch argument") \
	X(cudaErrorInvalidSymbol, 13, "invalid device symbol") \
	X(cudaErrorInvalidHostPointer, 16, "invalid host pointer") \
	X(cudaErrorInvalidDevicePointer, 17, "invalid device pointer") \
	X(cudaErrorInvalidMemcpyDirection, 21, "invalid copy direction") \
	X(cudaErrorInsufficientDriver, 35, "the driver is older than the runtime") \
	X(cudaErrorDevicesUnavailable, 46, "the device is busy or unavailable") \
	X(cudaErrorMissingConfiguration, 52, "a kernel was called without a configuration") \
	X(cudaErrorInvalidDeviceFunction, 98, "invalid device function") \
	X(cudaErrorNoDevice, 100, "no CUDA-capable device is detected") \
	X(cudaErrorInvalidDevice, 101, "invalid device ordinal") \
	X(cudaErrorInvalidKernelImage, 200, "invalid kernel image") \
	X(cudaErrorDeviceUninitialized, 201, "invalid device context") \
	X(cudaErrorNoKernelImageForDevice, 209, "no kernel image is available for the device") \
	X(cudaErrorUnsupportedLimit, 215, "the device has no such limit") \
	X(cudaErrorPeerAccessUnsupported, 217, "peer access is not supported") \
	X(cudaErrorInvalidPtx, 218, "the PTX could not be translated") \
	X(cudaErrorUnsupportedPtxVersion, 222, "unsupported PTX version") \
	X(cudaErrorOperatingSystem, 304, "a system call failed") \
	X(cudaErrorInvalidResourceHandle, 400, "invalid resource handle") \
	X(cudaErrorIllegalState, 401, "the operation is not allowed in this state") \
	X(cudaErrorSymbolNotFound, 500, "named symbol not found") \
	X(cudaErrorNotReady, 600, "device not ready") \
	X(cudaErrorIllegalAddress, 700, "an illegal memory access was encountered") \
	X(cudaErrorLaunchOutOfResources, 701, "too many resources requested for launch") \
	X(cudaErrorLaunchTimeout, 702, "the launch timed out") \
	X(cudaErrorPeerAccessAlreadyEnabled, 704, "peer access is already enabled") \
	X(cudaErrorPeerAccessNotEnabled, 705, "peer access is not enabled") \
	X(cudaErrorSetOnActiveProcess, 708, "the device is already in use by this process") \
	X(cudaErrorContextIsDestroyed, 709, "the context is destroyed") \
	X(cudaErrorAssert, 710, "device-side assert triggered") \
	X(cudaErrorHostMemoryAlreadyRegistered, 712, "the memory is already registered") \
	X(cudaErrorHostMemoryNotRegistered, 713, "the memory is not registered") \
	X(cudaErrorHardwareStackError, 714, "the call stack overflowed") \
	X(cudaErrorIllegalInstruction, 715, "an illegal instruction was encountered") \
	X(cudaErrorMisalignedAddress, 716, "misaligned address") \
	X(cudaErrorInvalidAddressSpace, 717, "invalid address space") \
	X(cudaErrorInvalidPc, 718, "invalid program counter") \
	X(cudaErrorLaunchFailure, 719, "unspecified launch failure") \
	X(cudaErrorCooperativeLaunchTooLarge, 720, "too many blocks in cooperative launch") \
	X(cudaErrorNotPermitted, 800, "operation not permitted") \
	X(cudaErrorNotSupported, 801, "operation not supported") \
	X(cudaErrorUnknown, 999, "unknown error")

#define VSIMT_CUDA_ERROR_VALUE(name, value, ...) name = (value),

typedef enum cudaError {
	VSIMT_CUDA_ERRORS(VSIMT_CUDA_ERROR_VALUE)
} cudaError_t;

#endif
