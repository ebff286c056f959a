// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "client.h"
#include "inject.h"
#include "system.h"

static const char *const allocators[] = { "failslab", "fail_page_alloc" };
static int control, chosen, probabilities[2];

static int open_knob(const char *kind, const char *name)
{
	char path[128];

	snprintf(path, sizeof(path), "/sys/kernel/debug/%s/%s", kind, name);
	return open(path, O_WRONLY);
}

static void write_number(int fd, int value)
{
	char text[16];

	must(write(fd, text, snprintf(text, sizeof(text), "%d", value)));
}

static void set_knob(const char *kind, const char *name, int value)
{
	int fd = must(open_knob(kind, name));

	write_number(fd, value);
	close(fd);
}

bool inject_prepare(void)
{
	control = open("/proc/thread-self/fail-nth", O_RDWR);
	if (control < 0)
		return false;
	chosen = must(open("/proc/thread-self/make-it-fail", O_WRONLY));
	for (int i = 0; i < 2; i++) {
		set_knob(allocators[i], "ignore-gfp-wait", 0);
		set_knob(allocators[i], "verbose", 0);
		set_knob(allocators[i], "task-filter", 1);
		set_knob(allocators[i], "times", -1);
		probabilities[i] = must(open_knob(allocators[i], "probability"));
	}
	set_knob("fail_page_alloc", "ignore-gfp-highmem", 0);
	set_knob("fail_page_alloc", "min-order", 0);
	set_knob("fail_usercopy", "verbose", 0);
	return true;
}

bool inject_at_random(int percent)
{
	if (!percent)
		write_number(chosen, 0);
	for (int i = 0; i < 2; i++)
		write_number(probabilities[i], percent);
	if (percent)
		write_number(chosen, 1);
	return true;
}

void inject_arm(int nth)
{
	write_number(control, nth);
}

int inject_disarm(void)
{
	char text[16] = "";

	/* The read is itself a site, which the failure may strike. */
	if (pread(control, text, sizeof(text) - 1, 0) < 0)
		return 1;
	while (pwrite(control, "0", 1, 0) < 0)
		;
	return atoi(text);
}
