// SPDX-License-Identifier: MIT
/* Finding the device, and opening contexts and groups on it. */
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "internal.h"

static const char *setting(const char *name)
{
	const char *value = secure_getenv(name);

	return value && *value ? value : NULL;
}

static int fail_forbidden(const char *path, int error)
{
	struct group entry, *group = NULL;
	struct stat status;
	char names[4096];

	if (!stat(path, &status) && status.st_gid && (status.st_mode & 0060) == 0060)
		getgrgid_r(status.st_gid, &entry, names, sizeof(names), &group);
	if (group)
		return vsimt_fail(error,
				  "cannot open %s: %s; join its group with 'sudo usermod -aG %s $USER' and log in again, or use 'vsimt sandbox -- COMMAND'",
				  path, strerror(error), group->gr_name);
	return vsimt_fail(error,
			  "cannot open %s: %s; have an administrator give it a group of yours, as the udev rule of 'make install' does, or use 'vsimt sandbox -- COMMAND'",
			  path, strerror(error));
}

static int fail_to_open(const char *path, int error)
{
	if (error == EACCES || error == EPERM)
		return fail_forbidden(path, error);
	if (error == EDQUOT)
		return vsimt_fail(error, "cannot open %s: this user has reached max_contexts",
				  path);
	if (error != ENOENT && error != ENODEV && error != ENXIO)
		return vsimt_fail(error, "cannot open %s: %s", path, strerror(error));
	if (!access("/sys/module/vsimt", F_OK))
		return vsimt_fail(error,
				  "cannot open %s: %s; the module is loaded, and 'ls /dev/vsimt*' lists its devices",
				  path, strerror(error));
	return vsimt_fail(error,
			  "cannot open %s: the vsimt module is not loaded; load it with 'sudo modprobe vsimt', or run without root under 'vsimt sandbox -- COMMAND' ('tools/vm/run -- COMMAND' in a checkout)",
			  path);
}

/* Takes @fd over, even on failure. */
static int wrap(int fd, struct vsimt_context **context)
{
	*context = calloc(1, sizeof(**context));
	if (!*context) {
		close(fd);
		return vsimt_fail(ENOMEM, "no memory for a context");
	}
	(*context)->fd = fd;
	pthread_mutex_init(&(*context)->lock, NULL);
	return 0;
}

int vsimt_open_path(const char *path, struct vsimt_context **context)
{
	struct vsimt_info info;
	int fd, ret;

	if (!path)
		path = setting(VSIMT_ENV_DEVICE) ?: VSIMT_DEFAULT_DEVICE;
	fd = TEMP_FAILURE_RETRY(open(path, O_RDWR | O_CLOEXEC | O_NOCTTY));
	if (fd < 0)
		return fail_to_open(path, errno);
	ret = vsimt_get_info(fd, &info);
	if (ret >= 0)
		return wrap(fd, context);
	close(fd);
	if (ret == -ENOTTY || ret == -EINVAL)
		return vsimt_fail(ENOTTY, "%s is not a vsimt device", path);
	return ret;
}

static int plain_call(int fd, unsigned long request)
{
	struct vsimt_flags none = {};

	return vsimt_ioctl(fd, request, &none, NULL);
}

int vsimt_open_group(int group, struct vsimt_context **context)
{
	int fd = plain_call(group, VSIMT_IOCTL_CONTEXT_OPEN);

	return fd < 0 ? fd : wrap(fd, context);
}

int vsimt_open(struct vsimt_context **context)
{
	const char *number = setting(VSIMT_ENV_GROUP);
	char *end;
	long group;
	int ret;

	if (!number)
		return vsimt_open_path(NULL, context);
	group = strtol(number, &end, 10);
	if (*end || group < 0 || group > INT_MAX)
		return vsimt_fail(EINVAL, VSIMT_ENV_GROUP "=%s is not a descriptor's number",
				  number);
	ret = vsimt_open_group(group, context);
	if (ret == -EBADF || ret == -ENOTTY)
		return vsimt_fail(-ret,
				  "%s=%s is not an open vsimt group; have the programs between 'vsimt run' and this one keep that descriptor open",
				  VSIMT_ENV_GROUP, number);
	return ret;
}

void vsimt_close(struct vsimt_context *context)
{
	if (!context)
		return;
	vsimt_drop_buffers(context);
	close(context->fd);
	pthread_mutex_destroy(&context->lock);
	free(context);
}

int vsimt_fd(const struct vsimt_context *context)
{
	return context->fd;
}

int vsimt_cancel(int fd)
{
	return plain_call(fd, VSIMT_IOCTL_CANCEL);
}

int vsimt_attach_device(struct vsimt_context *context)
{
	return plain_call(context->fd, VSIMT_IOCTL_DEVICE_ATTACH);
}

int vsimt_stop_trace(int group)
{
	return plain_call(group, VSIMT_IOCTL_TRACE_STOP);
}

int vsimt_export_group(int group)
{
	char number[16];

	snprintf(number, sizeof(number), "%d", group);
	if (fcntl(group, F_SETFD, 0) || setenv(VSIMT_ENV_GROUP, number, 1))
		return vsimt_fail(errno, "cannot export descriptor %d: %m", group);
	return 0;
}
