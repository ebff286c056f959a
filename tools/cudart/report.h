/* SPDX-License-Identifier: MIT */
/* What kernels have to tell the user: printf(), failed assertions and faults. */
#ifndef CUDART_REPORT_H
#define CUDART_REPORT_H

#include <stdio.h>

#include "runtime.h"
#include "uapi/vsimt_isa.h"

/* Print and empty the context's log. */
void cudart_report_log(void);

/* Say what ended the context, and give its error. */
cudaError_t cudart_report_fault(void);

/* A name as people write it, cut to what the driver takes, or NULL. The caller frees it. */
char *cudart_demangle(const char *name);

/* printf.c */

/* The text at a device address, or a phrase in brackets that says why it cannot be read. */
const char *cudart_device_text(const struct vsimt_log_record *record, uint64_t address);

void cudart_print(FILE *out, const struct vsimt_log_record *record);

#endif
