// SPDX-License-Identifier: GPL-2.0-only
/* The names of levels, and what the driver says about policies. */
#include <errno.h>
#include <string.h>

#include "policy.h"

const char *policy_level_name(unsigned int level)
{
	static const char *const names[] = { "context", "queue", "place", "warp" };

	return level < ARRAY_SIZE(names) ? names[level] : "unknown";
}

static int need_level(const char *name, int length)
{
	for (int level = 0; level < VSIMT_LEVEL_COUNT; level++)
		if (!strncmp(policy_level_name(level), name, length) &&
		    !policy_level_name(level)[length])
			return level;
	errx(CLI_EXIT_USAGE, "no level \"%.*s\"; the choices are context, queue, place, warp",
	     length, name);
}

int policy_need_level(const char *name)
{
	return need_level(name, strlen(name));
}

int policy_need_choice(const char *text, const char **spec)
{
	const char *equals = strchr(text, '=');

	if (!equals)
		errx(CLI_EXIT_USAGE, "\"%s\" is not LEVEL=NAME, such as warp=lrr", text);
	if (spec)
		*spec = equals + 1;
	return need_level(text, equals - text);
}

struct vsimt_context *policy_open(const char *device)
{
	struct vsimt_context *context;

	if (vsimt_open_path(device, &context) < 0)
		errx(EXIT_FAILURE, "%s", vsimt_why());
	return context;
}

size_t policy_list(struct vsimt_context *context, struct vsimt_policy_info **infos)
{
	struct vsimt_policy_info info;
	size_t count = 0;

	*infos = NULL;
	for (;;) {
		int size = vsimt_get(vsimt_fd(context), VSIMT_QUERY_POLICY, count, &info,
				     sizeof(info));

		if (size == -ENOENT)
			return count;
		if (size < 0)
			errx(EXIT_FAILURE, "%s", vsimt_why());
		*cli_append(*infos, count) = info;
	}
}

const char *policy_bpf_missing(struct vsimt_context *context)
{
	static char why[VSIMT_WHY_SIZE];

	if (vsimt_get(vsimt_fd(context), VSIMT_QUERY_BPF_MISSING, 0, why, sizeof(why) - 1) < 0)
		errx(EXIT_FAILURE, "%s", vsimt_why());
	return *why ? why : NULL;
}
