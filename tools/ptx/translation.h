/* SPDX-License-Identifier: MIT */
/* The stages of a translation: parse, link, lower, compile and assemble. */
#ifndef PTX_TRANSLATION_H
#define PTX_TRANSLATION_H

#include "ir.h"
#include "tables.h"

struct ptx_routines {
	struct ir_routine **at;
	size_t count, room;
};

struct ptx_translation {
	struct ptx_escape *escape;
	struct ptx_pool pool;
	struct ptx_pool scratch;	/* for the routine being compiled */
	struct ptx_names names;
	PTX_DECLARE_ARRAY(struct ptx_unit *, units);
	size_t nr_lowered;		/* instructions */

	/* Set by ptx_link(). */
	struct ptx_decls variables;	/* those in the data image, in its order */
	uint64_t const_size;		/* the constants come first */
	uint64_t data_size;
	struct ptx_decl *heap;		/* the last of them, if malloc() is used */
	struct ptx_routines routines;
	struct ptx_routines pointed_to;	/* function number n is element n - 1 */
};

/* Run @step. If it fails for any reason but memory, give the message. */
const char *ptx_attempt(struct ptx_translation *translation,
			void (*step)(struct ptx_translation *translation, void *argument),
			void *argument);

/* link.c */
void ptx_link(struct ptx_translation *translation);
/* Bring the unit's names into scope, until ptx_close_scope(). */
void ptx_enter_unit(struct ptx_translation *translation, struct ptx_unit *unit);
uint64_t ptx_function_pointer(struct ptx_translation *translation, struct ptx_function *function);
/* What to add to an address in @space to make it generic. */
uint64_t ptx_window(enum ptx_space space);

/* heap.c */
extern const struct vsimt_ptx_source ptx_heap_source;

/* lower.c */
void ptx_lower(struct ptx_translation *translation, struct ir_routine *routine);

/* compile.c: run the passes. Callees that are not compiled yet count as recursive. */
void ptx_compile(struct ptx_translation *translation, struct ir_routine *routine);

/* assemble.c: add the kernels and their program. */
void ptx_assemble(struct ptx_translation *translation, struct ptx_tables *tables);

/* data.c: add the variables and their initial values. */
void ptx_describe_data(struct ptx_translation *translation, struct ptx_tables *tables);

#endif
