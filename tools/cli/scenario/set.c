// SPDX-License-Identifier: GPL-2.0-only
/* --set: changing places in a scenario before it is read. */
#include <string.h>

#include "scenario.h"

static const char *const named_lists[] = {
	"clients", "ops", "processes", "streams", "buffers", "partitions", "graphs",
};

/* Past the end of @list if no item has the name. */
static size_t position_named(json_t *list, const char *name)
{
	json_t *item;
	size_t i;

	json_array_foreach(list, i, item)
		if (!strcmp(json_string_value(json_object_get(item, "name")) ?: "", name))
			return i;
	return SIZE_MAX;
}

/* At the top, the name of an item stands for it, whichever list has it. Returns that, or @top. */
static json_t *holder_of(json_t *top, const char *step)
{
	for (size_t i = 0; !json_object_get(top, step) && i < ARRAY_SIZE(named_lists); i++) {
		json_t *list = json_object_get(top, named_lists[i]);

		if (position_named(list, step) != SIZE_MAX)
			return list;
	}
	return top;
}

/* Past the end of @list unless @step is the name of an item or a number. */
static size_t position_of(json_t *list, const char *step)
{
	size_t named = position_named(list, step);

	if (named == SIZE_MAX && *step && !step[strspn(step, "0123456789")])
		return strtoull(step, NULL, 10);
	return named;
}

/* Takes @value. Objects that are missing are made; the scenario's reader judges their keys. */
static bool set_place(json_t *top, char *path, json_t *value)
{
	const char *step = strsep(&path, ".");
	/* A key that is being added may also be the name of an item. */
	json_t *within = path || json_is_null(value) ? holder_of(top, step) : top, *next;

	for (; path; step = strsep(&path, "."), within = next) {
		next = json_is_array(within) ? json_array_get(within, position_of(within, step)) :
					       json_object_get(within, step);
		if (!next) {
			next = json_object();
			if (json_object_set_new(within, step, next))
				return false;
		}
	}
	if (json_is_array(within) && json_is_null(value))
		return !json_array_remove(within, position_of(within, step));
	if (json_is_array(within))
		return !json_array_set_new(within, position_of(within, step), value);
	if (json_is_null(value) && json_is_object(within)) {
		json_object_del(within, step);
		return true;
	}
	/* A load would override these. */
	if (!strcmp(step, "per_second") || !strcmp(step, "period_us"))
		json_object_del(within, "load");
	return !json_object_set_new(within, step, value);
}

void scenario_set(struct node top, json_t *values)
{
	const char *path;
	json_t *text;

	json_object_foreach(values, path, text) {
		char *steps = cli_format("%s", path);

		if (!set_place(top.value, steps, input_value(json_string_value(text))))
			errx(CLI_EXIT_USAGE, "--set: %s has no place %s", top.input->name, path);
		free(steps);
		free(top.input->text);
		top.input->text = NULL;
	}
}
