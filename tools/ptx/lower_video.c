// SPDX-License-Identifier: MIT
#include "lower.h"

const struct ptx_rule ptx_video_rules[] = {
	{}
};
