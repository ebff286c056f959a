/* SPDX-License-Identifier: GPL-2.0-only */
/* Making and removing shared devices, in /sys/kernel/config/vsimt. */
#ifndef VSIMT_API_CONFIGFS_H
#define VSIMT_API_CONFIGFS_H

#if IS_ENABLED(CONFIG_CONFIGFS_FS)
int vsimt_configfs_init(void);
void vsimt_configfs_exit(void);
#else
static inline int vsimt_configfs_init(void)
{
	return 0;
}

static inline void vsimt_configfs_exit(void)
{
}
#endif

#endif
