// SPDX-License-Identifier: GPL-2.0-only
#include <linux/string_helpers.h>

#define CREATE_TRACE_POINTS
#include "core/tracepoints.h"

/* A kernel's name is a user's text, and must not forge a line of the trace. */
void vsimt_tracepoint_text(char *field, const char *text)
{
	memset(field, 0, VSIMT_TRACEPOINT_TEXT);
	string_escape_mem(text, strnlen(text, VSIMT_TRACEPOINT_TEXT), field,
			  VSIMT_TRACEPOINT_TEXT - 1, ESCAPE_OCTAL | ESCAPE_NP, NULL);
}
