/* SPDX-License-Identifier: GPL-2.0-only */
/* Statistics under /sys/kernel/debug/vsimt. */
#ifndef VSIMT_STATS_DEBUGFS_H
#define VSIMT_STATS_DEBUGFS_H

struct dentry;
struct vsimt_device;

void vsimt_debugfs_init(void);
void vsimt_debugfs_exit(void);
/* The device's directory, to be removed with debugfs_remove_recursive() before the device. */
struct dentry *vsimt_debugfs_add(struct vsimt_device *device);

#endif
