/* SPDX-License-Identifier: GPL-2.0-only */
/* The sentence that goes with an errno. */
#ifndef VSIMT_CORE_WHY_H
#define VSIMT_CORE_WHY_H

#include <linux/errno.h>
#include <linux/kernel.h>

#include "uapi/vsimt.h"

/* Write the reason to @why, which has VSIMT_WHY_SIZE bytes, and give @err. */
#define vsimt_refuse(why, err, ...) (scnprintf(why, VSIMT_WHY_SIZE, __VA_ARGS__), (err))

#endif
