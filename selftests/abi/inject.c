// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "client.h"
#include "inject.h"
#include "system.h"

static int control;

bool inject_prepare(void)
{
	static const char *const knobs[] = {
		"failslab/ignore-gfp-wait", "failslab/verbose", "fail_usercopy/verbose",
		"fail_page_alloc/ignore-gfp-wait", "fail_page_alloc/ignore-gfp-highmem",
		"fail_page_alloc/min-order", "fail_page_alloc/verbose",
	};
	char path[128];

	for (size_t i = 0; i < sizeof(knobs) / sizeof(knobs[0]); i++) {
		snprintf(path, sizeof(path), "/sys/kernel/debug/%s", knobs[i]);
		if (write_text(path, "0"))
			return false;
	}
	control = open("/proc/thread-self/fail-nth", O_RDWR);
	return control >= 0;
}

void inject_arm(int nth)
{
	char text[16];

	must(pwrite(control, text, snprintf(text, sizeof(text), "%d", nth), 0));
}

bool inject_disarm(void)
{
	char text[16] = "";

	/* The read is itself a site, which the failure may strike. */
	if (pread(control, text, sizeof(text) - 1, 0) < 0)
		return false;
	while (pwrite(control, "0", 1, 0) < 0)
		;
	return !atoi(text);
}
