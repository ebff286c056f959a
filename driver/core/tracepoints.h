/* SPDX-License-Identifier: GPL-2.0-only */
/* Tracepoints, for ftrace and perf. A cycle is the device's, at which the event happened. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM vsimt

#if !defined(VSIMT_CORE_TRACEPOINTS_H) || defined(TRACE_HEADER_MULTI_READ)
#define VSIMT_CORE_TRACEPOINTS_H

#include <linux/tracepoint.h>

#include "uapi/vsimt.h"

/* Strings have fixed sizes, since __assign_str() differs between kernels. */
#define VSIMT_TRACEPOINT_TEXT 64

void vsimt_tracepoint_text(char *field, const char *text);

DECLARE_EVENT_CLASS(vsimt_operation,
		    TP_PROTO(const char *device, u32 context, u32 stream, u64 seq,
			     const char *what, u64 cycle),
		    TP_ARGS(device, context, stream, seq, what, cycle),
		    TP_STRUCT__entry(__array(char, device, VSIMT_NAME_SIZE)
				     __field(u32, context)
				     __field(u32, stream)
				     __field(u64, seq)
				     __field(u64, cycle)
				     __array(char, what, VSIMT_TRACEPOINT_TEXT)),
		    TP_fast_assign(strscpy_pad(__entry->device, device, VSIMT_NAME_SIZE);
				   __entry->context = context;
				   __entry->stream = stream;
				   __entry->seq = seq;
				   __entry->cycle = cycle;
				   vsimt_tracepoint_text(__entry->what, what);),
		    TP_printk("device=%s context=%u stream=%u seq=%llu cycle=%llu what=%s",
			      __entry->device, __entry->context, __entry->stream, __entry->seq,
			      __entry->cycle, __entry->what)
);

DEFINE_EVENT(vsimt_operation, vsimt_submit,
	     TP_PROTO(const char *device, u32 context, u32 stream, u64 seq, const char *what,
		      u64 cycle),
	     TP_ARGS(device, context, stream, seq, what, cycle)
);

DEFINE_EVENT(vsimt_operation, vsimt_complete,
	     TP_PROTO(const char *device, u32 context, u32 stream, u64 seq, const char *what,
		      u64 cycle),
	     TP_ARGS(device, context, stream, seq, what, cycle)
);

DECLARE_EVENT_CLASS(vsimt_block,
		    TP_PROTO(const char *device, u32 context, u64 seq, u64 block, u32 sm,
			     u64 cycle),
		    TP_ARGS(device, context, seq, block, sm, cycle),
		    TP_STRUCT__entry(__array(char, device, VSIMT_NAME_SIZE)
				     __field(u32, context)
				     __field(u32, sm)
				     __field(u64, seq)
				     __field(u64, block)
				     __field(u64, cycle)),
		    TP_fast_assign(strscpy_pad(__entry->device, device, VSIMT_NAME_SIZE);
				   __entry->context = context;
				   __entry->sm = sm;
				   __entry->seq = seq;
				   __entry->block = block;
				   __entry->cycle = cycle;),
		    TP_printk("device=%s context=%u seq=%llu block=%llu sm=%u cycle=%llu",
			      __entry->device, __entry->context, __entry->seq, __entry->block,
			      __entry->sm, __entry->cycle)
);

DEFINE_EVENT(vsimt_block, vsimt_block_start,
	     TP_PROTO(const char *device, u32 context, u64 seq, u64 block, u32 sm, u64 cycle),
	     TP_ARGS(device, context, seq, block, sm, cycle)
);

DEFINE_EVENT(vsimt_block, vsimt_block_end,
	     TP_PROTO(const char *device, u32 context, u64 seq, u64 block, u32 sm, u64 cycle),
	     TP_ARGS(device, context, seq, block, sm, cycle)
);

TRACE_EVENT(vsimt_grant,
	    TP_PROTO(const char *device, u32 context, u32 sms, u64 cycle),
	    TP_ARGS(device, context, sms, cycle),
	    TP_STRUCT__entry(__array(char, device, VSIMT_NAME_SIZE)
			     __field(u32, context)
			     __field(u32, sms)
			     __field(u64, cycle)),
	    TP_fast_assign(strscpy_pad(__entry->device, device, VSIMT_NAME_SIZE);
			   __entry->context = context;
			   __entry->sms = sms;
			   __entry->cycle = cycle;),
	    TP_printk("device=%s context=%u sms=%u cycle=%llu", __entry->device, __entry->context,
		      __entry->sms, __entry->cycle)
);

TRACE_EVENT(vsimt_fault,
	    TP_PROTO(const char *device, u32 context, u64 seq, const char *what, u64 cycle),
	    TP_ARGS(device, context, seq, what, cycle),
	    TP_STRUCT__entry(__array(char, device, VSIMT_NAME_SIZE)
			     __field(u32, context)
			     __field(u64, seq)
			     __field(u64, cycle)
			     __array(char, what, VSIMT_TRACEPOINT_TEXT)),
	    TP_fast_assign(strscpy_pad(__entry->device, device, VSIMT_NAME_SIZE);
			   __entry->context = context;
			   __entry->seq = seq;
			   __entry->cycle = cycle;
			   vsimt_tracepoint_text(__entry->what, what);),
	    TP_printk("device=%s context=%u seq=%llu cycle=%llu what=%s", __entry->device,
		      __entry->context, __entry->seq, __entry->cycle, __entry->what)
);

TRACE_EVENT(vsimt_fpu_section,
	    TP_PROTO(u32 sm, u64 ns),
	    TP_ARGS(sm, ns),
	    TP_STRUCT__entry(__field(u32, sm)
			     __field(u64, ns)),
	    TP_fast_assign(__entry->sm = sm;
			   __entry->ns = ns;),
	    TP_printk("sm=%u ns=%llu", __entry->sm, __entry->ns)
);

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH core
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE tracepoints
#include <trace/define_trace.h>
