/* SPDX-License-Identifier: GPL-2.0-only */
/* An administrator's controls for a shared device, in /sys/class/misc/vsimtN. */
#ifndef VSIMT_API_SYSFS_H
#define VSIMT_API_SYSFS_H

#include <linux/sysfs.h>

extern const struct attribute_group *vsimt_sysfs_groups[];

#endif
