/* SPDX-License-Identifier: GPL-2.0-only */
/* Newer kernel interfaces on kernels that lack them; see probes/. */
#ifndef VSIMT_CORE_COMPAT_H
#define VSIMT_CORE_COMPAT_H

#include <linux/mm.h>

#include "vsimt_features.h"

#ifndef VSIMT_HAVE_VM_FLAGS_SET
static inline void vm_flags_set(struct vm_area_struct *vma, vm_flags_t flags)
{
	vma->vm_flags |= flags;
}
#endif

#endif
