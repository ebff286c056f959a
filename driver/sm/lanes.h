/* SPDX-License-Identifier: GPL-2.0-only */
/* For the code that each lane path compiles. */
#ifndef VSIMT_SM_LANES_H
#define VSIMT_SM_LANES_H

#include "isa/path.h"

#define ON_THIS_PATH(name)	ON_PATH(vsimt_sm_##name)

#endif
