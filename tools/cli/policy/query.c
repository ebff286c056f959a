// SPDX-License-Identifier: GPL-2.0-only
/* The names of levels, and what the driver says about policies. */
#include <errno.h>
#include <string.h>

#include "policy.h"

static int need_level(const char *name, int length)
{
	for (int level = 0; level < VSIMT_LEVEL_COUNT; level++)
		if (!strncmp(session_levels[level], name, length) &&
		    !session_levels[level][length])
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

size_t policy_list(struct vsimt_context *context, struct vsimt_policy_info **infos)
{
	struct vsimt_policy_info info;
	size_t count = 0;

	*infos = NULL;
	for (uint32_t index = 0;; index++) {
		int size = vsimt_get(vsimt_fd(context), VSIMT_QUERY_POLICY, index, &info,
				     sizeof(info));

		if (size == -ENOENT)
			return count;
		session_check(size);
		if (info.level < VSIMT_LEVEL_COUNT)
			*cli_append(*infos, count) = info;
	}
}

const char *policy_bpf_missing(struct vsimt_context *context)
{
	static char why[VSIMT_WHY_SIZE];

	session_check(vsimt_get(vsimt_fd(context), VSIMT_QUERY_BPF_MISSING, 0, why, sizeof(why)));
	return *why ? why : NULL;
}
