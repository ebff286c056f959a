/* SPDX-License-Identifier: GPL-2.0-only */
/* A context's usage, in /proc/PID/fdinfo. */
#ifndef VSIMT_STATS_FDINFO_H
#define VSIMT_STATS_FDINFO_H

struct seq_file;
struct vsimt_context;

void vsimt_fdinfo_show(struct seq_file *seq, struct vsimt_context *context);

#endif
