/* SPDX-License-Identifier: GPL-2.0-only */
/* A line on the terminal that shows how far a long run has come. */
#ifndef VSIMT_PROGRESS_H
#define VSIMT_PROGRESS_H

#include "tally.h"

#define PROGRESS_INTERVAL_MS	250

struct progress {
	const struct tally *tally;
	uint64_t next_ns;
	unsigned int shown;
};

void progress_start(struct progress *progress, const struct tally *tally);

/* Redraw it, if that is due. */
void progress_update(struct progress *progress);
void progress_clear(struct progress *progress);

#endif
