/* SPDX-License-Identifier: GPL-2.0-only */
/* A context's life and its settings. */
#ifndef VSIMT_ENGINE_CLIENT_H
#define VSIMT_ENGINE_CLIENT_H

#include "state/context.h"

/* These take the device's lock. */
struct vsimt_context *vsimt_context_create(struct vsimt_device *device, struct vsimt_group *group);
void vsimt_context_close(struct vsimt_context *context);
void vsimt_context_free(struct vsimt_context *context);

/* This needs it held. */
int vsimt_context_check(const struct vsimt_context *context, const struct vsimt_context_set *set,
			bool by_administrator, char *why);
int vsimt_context_configure(struct vsimt_context *context, const struct vsimt_context_set *set,
			    const struct vsimt_mask *partition, bool by_administrator, char *why);

#endif
