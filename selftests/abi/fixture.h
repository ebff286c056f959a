/* SPDX-License-Identifier: GPL-2.0-only */
/* After each test the limits are put back, and the driver must hold no more objects than before. */
#ifndef SELFTESTS_ABI_FIXTURE_H
#define SELFTESTS_ABI_FIXTURE_H

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/param.h>

#include "kselftest_harness.h"

#include "client.h"
#include "system.h"

#define MAX_LIMITS 32

FIXTURE(vsimt)
{
	struct vsimt_limit limits[MAX_LIMITS];
	int nr_limits;
	long objects;
};

FIXTURE_SETUP(vsimt)
{
	struct vsimt_context *context;

	self->objects = live_objects();
	must(vsimt_open_path(VSIMT_DEFAULT_DEVICE, &context));
	while (self->nr_limits < MAX_LIMITS &&
	       vsimt_get(vsimt_fd(context), VSIMT_QUERY_LIMIT, self->nr_limits,
			 &self->limits[self->nr_limits], sizeof(self->limits[0])) > 0)
		self->nr_limits++;
	vsimt_close(context);
}

/* In the parent, so the test's exit has closed whatever it opened. */
FIXTURE_TEARDOWN_PARENT(vsimt)
{
	for (int i = 0; i < self->nr_limits; i++)
		set_limit(self->limits[i].name, self->limits[i].value);
	EXPECT_TRUE(eventually(live_objects() <= self->objects));
}

#define CASE(name) TEST_F_TIMEOUT(vsimt, name, rounds(60, 1, 2) * 2 * PATIENCE_S)

/* Make a call with one field of a good argument changed. */
#define call_with(fd, request, good, change) ({					\
	__auto_type arg = (good);						\
										\
	(void)(change);								\
	raw((fd), VSIMT_IOCTL_##request, &arg);					\
})

#define EXPECT_SAYS(text) EXPECT_STREQ("", lacking(vsimt_why(), text))

/* All of @text if @part is not in it, so that a failure shows it. */
static inline const char *lacking(const char *text, const char *part)
{
	if (strstr(text, part))
		return "";
	return *text ? text : "(nothing)";
}

static inline int poll_now(int fd)
{
	struct pollfd entry = { .fd = fd, .events = POLLIN | POLLOUT | POLLPRI };

	must(TEMP_FAILURE_RETRY(poll(&entry, 1, 0)));
	return entry.revents;
}

#endif
