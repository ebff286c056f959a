// SPDX-License-Identifier: MIT
/* Asking about a device, and changing a private one. */
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "internal.h"

int vsimt_get(int fd, enum vsimt_query_kind kind, uint32_t index, void *data, uint32_t size)
{
	struct vsimt_query query = {
		.kind = kind,
		.index = index,
		.data = vsimt_address(data),
		.size = size,
	};

	return vsimt_ioctl(fd, VSIMT_IOCTL_QUERY, &query, NULL) ?: (int)query.size;
}

/* The index of @name, in a kind of query whose answers begin with their name. */
static int find_index(int fd, enum vsimt_query_kind kind, const char *noun, const char *name)
{
	char found[VSIMT_NAME_SIZE], choices[512] = "";
	int index, ret;

	for (index = 0; (ret = vsimt_get(fd, kind, index, found, sizeof(found))) >= 0; index++) {
		size_t used = strlen(choices);

		if (!strcmp(found, name))
			return index;
		snprintf(choices + used, sizeof(choices) - used, "%s%s", used ? ", " : "", found);
	}
	if (ret != -ENOENT)
		return ret;
	return vsimt_fail(ENOENT, "no %s is named '%.64s'; the choices are %s", noun, name,
			  choices);
}

int vsimt_get_builtin(int fd, const char *name, struct vsimt_profile *profile, uint32_t size)
{
	int index = find_index(fd, VSIMT_QUERY_BUILTIN_PROFILE, "built-in profile", name);

	return index < 0 ? index : vsimt_get(fd, VSIMT_QUERY_BUILTIN_PROFILE, index, profile, size);
}

int vsimt_get_limit(int fd, const char *name, uint64_t *value)
{
	int ret = find_index(fd, VSIMT_QUERY_LIMIT, "limit", name);
	struct vsimt_limit limit;

	if (ret >= 0)
		ret = vsimt_get(fd, VSIMT_QUERY_LIMIT, ret, &limit, sizeof(limit));
	if (ret < 0)
		return ret;
	*value = limit.value;
	return 0;
}

int vsimt_set_workers(int group, uint32_t workers)
{
	struct vsimt_device_set set = { .mask = VSIMT_DEVICE_SET_WORKERS, .workers = workers };

	return vsimt_ioctl(group, VSIMT_IOCTL_DEVICE_SET, &set, &set.why);
}

int vsimt_set_lockstep(int group, int lockstep)
{
	struct vsimt_device_set set = { .mask = VSIMT_DEVICE_SET_CLOCK, .lockstep = !!lockstep };

	return vsimt_ioctl(group, VSIMT_IOCTL_DEVICE_SET, &set, &set.why);
}

int vsimt_set_policy(int group, enum vsimt_policy_level level, const char *spec)
{
	struct vsimt_policy_set set = { .level = level };
	size_t length = strlen(spec);

	if (length >= sizeof(set.spec))
		return vsimt_fail(E2BIG, "a policy and its parameters take at most %zu characters",
				  sizeof(set.spec) - 1);
	memcpy(set.spec, spec, length);
	return vsimt_ioctl(group, VSIMT_IOCTL_POLICY_SET, &set, &set.why);
}

int vsimt_read_trace(int group, struct vsimt_trace_record *records, unsigned int count)
{
	ssize_t bytes = TEMP_FAILURE_RETRY(read(group, records, count * sizeof(*records)));

	if (bytes < 0)
		return vsimt_fail(errno, "cannot read the trace: %m");
	return bytes / sizeof(*records);
}

/* @value * @times / @per, exact although the product may pass 64 bits. */
static uint64_t scale(uint64_t value, uint32_t times, uint32_t per)
{
	uint64_t result;

	if (!per || __builtin_mul_overflow(value / per, times, &result) ||
	    __builtin_add_overflow(result, (value % per * times + per / 2) / per, &result))
		return UINT64_MAX;
	return result;
}

uint64_t vsimt_cycles_to_ns(uint64_t cycles, uint32_t clock_mhz)
{
	return scale(cycles, 1000, clock_mhz);
}

uint64_t vsimt_ns_to_cycles(uint64_t ns, uint32_t clock_mhz)
{
	return scale(ns, clock_mhz, 1000);
}
