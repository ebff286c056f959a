// SPDX-License-Identifier: GPL-2.0-only
/* The results of a comparison as a table, CSV or JSON. */
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "compare.h"

#define COMPARE_VERSION	1
#define LABEL_BYTES	VSIMT_POLICY_TEXT_SIZE

/* The tables that have a column. An OPTIONAL one is left out if it has nothing but zeros. */
enum { OF_RUNS = 1, OF_CLIENTS = 2, OPTIONAL = 4 };

static const struct {
	const char *key;
	int decimals;
	unsigned int tables;
} figures[FIGURE_COUNT] = {
	[FIGURE_CYCLES] = { "cycles", 0, OF_RUNS },
	[FIGURE_TIME] = { "time_us", 3, OF_RUNS },
	[FIGURE_SPEEDUP] = { "speedup", 3, OF_RUNS },
	[FIGURE_IPC] = { "ipc", 3, OF_RUNS },
	[FIGURE_WAIT_P50] = { "wait_p50", 0, OF_RUNS },
	[FIGURE_WAIT_P95] = { "wait_p95", 0, OF_RUNS },
	[FIGURE_WAIT_P99] = { "wait_p99", 0, OF_RUNS },
	[FIGURE_FAIRNESS] = { "fairness", 3, OF_RUNS },
	[FIGURE_L1_HIT_RATE] = { "l1_hit_rate", 3, OF_RUNS | OPTIONAL },
	[FIGURE_DEADLINES] = { "deadlines_missed", 0, OF_RUNS | OPTIONAL },
	[FIGURE_PREEMPTIONS] = { "preemptions", 0, OF_RUNS | OPTIONAL },
	[FIGURE_EVICTIONS] = { "evictions", 0, OF_RUNS | OF_CLIENTS | OPTIONAL },
	[FIGURE_FAULTS] = { "faults", 0, OF_RUNS | OF_CLIENTS | OPTIONAL },
	[FIGURE_L2_HIT_RATE] = { "l2_hit_rate", 3, OF_RUNS | OPTIONAL },
	[FIGURE_P50] = { "p50_us", 1, OF_CLIENTS },
	[FIGURE_P99] = { "p99_us", 1, OF_CLIENTS },
	[FIGURE_MISSED] = { "slo_missed", 0, OF_CLIENTS },
	[FIGURE_RATE] = { "per_second", 2, OF_CLIENTS },
	[FIGURE_SLOWDOWN] = { "slowdown", 2, OF_CLIENTS },
	[FIGURE_REQUESTS] = { "requests", 0, OF_CLIENTS },
	[FIGURE_BACKLOG] = { "backlog", 0, OF_CLIENTS | OPTIONAL },
	[FIGURE_TARGET] = { "slo_us", 1, 0 },
};

/* A table's columns are the axes, the client, then the figures. */
#define COLUMN_CLIENT	AXIS_COUNT
#define FIRST_FIGURE	(COLUMN_CLIENT + 1)
#define COLUMNS		(FIRST_FIGURE + FIGURE_COUNT)

static char *figure_text(double value, int figure, const char *none)
{
	if (!isfinite(value))
		return cli_format("%s", none);
	return cli_format("%.*f", figures[figure].decimals, value);
}

static char *mean_text(const struct mean *mean, int figure)
{
	/* The mean of a small count is seldom whole. */
	int decimals = figures[figure].decimals ?: mean->figure[figure] < 100;

	if (!(mean->error[figure] > 0))
		return figure_text(mean->figure[figure], figure, "-");
	return cli_format("%.*f+-%.*f", decimals, mean->figure[figure], decimals,
			  mean->error[figure]);
}

/* A NULL @mean gives the heading. */
static char *cell(const struct mean *mean, int column)
{
	if (column < AXIS_COUNT)
		return cli_printable(mean ? mean->label[column] : axis_name(column), LABEL_BYTES);
	if (column == COLUMN_CLIENT)
		return cli_printable(mean ? mean->client ?: "-" : "client", LABEL_BYTES);
	return mean ? mean_text(mean, column - FIRST_FIGURE) :
		      cli_format("%s", figures[column - FIRST_FIGURE].key);
}

static bool has_clients(const struct results *results)
{
	for (size_t i = 0; i < results->count; i++)
		if (results->items[i].parts->client)
			return true;
	return false;
}

static bool is_shown(const struct results *results, const struct means *means, int column)
{
	int figure = column - FIRST_FIGURE;

	if (column < AXIS_COUNT)
		return results->count == 1 ? column != AXIS_SEED && axis_name(column) :
					     results->varies[column];
	if (column == COLUMN_CLIENT)
		return has_clients(results);
	if (!(figures[figure].tables & (has_clients(results) ? OF_CLIENTS : OF_RUNS)))
		return false;
	/* On one profile, the time only repeats the cycles. */
	if (figure == FIGURE_TIME)
		return results->varies[AXIS_PROFILE];
	for (size_t i = 0; i < means->count; i++)
		if (means->items[i].figure[figure] > 0)
			return true;
	return !(figures[figure].tables & OPTIONAL);
}

static int width_of(const struct means *means, int column)
{
	size_t width = 0;

	for (size_t i = 0; i <= means->count; i++) {
		char *text = cell(i ? &means->items[i - 1] : NULL, column);

		width = MAX(width, strlen(text));
		free(text);
	}
	return width;
}

static void print_row(const struct mean *mean, const int *widths, FILE *file)
{
	const char *gap = "";

	for (int column = 0; column < COLUMNS; column++) {
		char *text;

		if (!widths[column])
			continue;
		text = cell(mean, column);
		fprintf(file, column < FIRST_FIGURE ? "%s%-*s" : "%s%*s", gap, widths[column],
			text);
		gap = "  ";
		free(text);
	}
	fputc('\n', file);
}

static void print_table(const struct results *results, bool by_seed, FILE *file)
{
	struct means means = results_means(results, by_seed);
	int widths[COLUMNS];

	for (int column = 0; column < COLUMNS; column++)
		widths[column] = is_shown(results, &means, column) ? width_of(&means, column) : 0;
	if (!by_seed)
		widths[AXIS_SEED] = 0;
	print_row(NULL, widths, file);
	for (size_t i = 0; i < means.count; i++)
		print_row(&means.items[i], widths, file);
	free(means.items);
}

void results_print_table(const struct results *results, FILE *file)
{
	bool repeats = results->varies[AXIS_SEED];

	if (!repeats || !has_clients(results))
		print_table(results, true, file);
	if (!repeats)
		return;
	fputs(has_clients(results) ? "" : "\n", file);
	print_table(results, false, file);
	fputs("Means over the seeds, with 95% confidence intervals.\n", file);
}

/* A negative number is no formula, and must stay a number. */
static void csv_label(const char *label, FILE *file)
{
	json_t *value = input_value(label);

	if (json_is_number(value) && !strpbrk(label, "\r\n"))
		fputs(label, file);
	else
		cli_csv_text(file, label);
	json_decref(value);
}

/* Each of these writes a field after a comma. A NULL @result or @part gives the headings. */
static void csv_labels(const struct result *result, bool variables, FILE *file)
{
	for (int axis = 0; axis < AXIS_COUNT; axis++) {
		if (!axis_name(axis) || axis_is_variable(axis) != variables)
			continue;
		fputs(axis ? "," : "", file);
		csv_label(result ? result->label[axis] : axis_name(axis), file);
	}
}

static void csv_figures(const struct part *part, int first, int end, FILE *file)
{
	for (int figure = first; figure < end; figure++) {
		char *text = part ? figure_text(part->figure[figure], figure, "") : NULL;

		fprintf(file, ",%s", text ?: figures[figure].key);
		free(text);
	}
}

static void csv_row(const struct result *result, const struct part *part, bool clients, FILE *file)
{
	csv_labels(result, false, file);
	csv_figures(part, 0, FIGURE_P50, file);
	csv_labels(result, true, file);
	if (clients) {
		fputc(',', file);
		cli_csv_text(file, part ? part->client ?: "" : "client");
		csv_figures(part, FIGURE_P50, FIGURE_COUNT, file);
	}
	fputc('\n', file);
}

void results_print_csv(const struct results *results, FILE *file)
{
	bool clients = has_clients(results);

	csv_row(NULL, NULL, clients, file);
	for (size_t i = 0; i < results->count; i++)
		for (size_t j = 0; j < results->items[i].part_count; j++)
			csv_row(&results->items[i], &results->items[i].parts[j], clients, file);
}

/* With @counts, a figure that has no decimals is an integer. */
static json_t *with_figures(json_t *object, const double *values, int first, int end, bool counts)
{
	for (int figure = first; figure < end; figure++) {
		double value = values[figure];
		bool whole = counts && !figures[figure].decimals && value < 0x1p63;

		json_object_set_new(object, figures[figure].key, !isfinite(value) ? json_null() :
				    whole ? json_integer(value) : json_real(value));
	}
	return object;
}

/* All but the seed. */
static json_t *labels_json(char *const *label)
{
	json_t *object = json_object(), *set = json_object();

	for (int axis = 0; axis < AXIS_SEED; axis++)
		if (axis_is_variable(axis) && *label[axis])
			json_object_set_new(set, axis_name(axis), input_value(label[axis]));
		else if (!axis_is_variable(axis))
			json_object_set_new(object, axis_name(axis), json_string(label[axis]));
	json_object_set_new(object, "set", set);
	return object;
}

static json_t *run_json(const struct result *result)
{
	json_t *run = labels_json(result->label), *clients = json_array();

	json_object_set_new(run, axis_name(AXIS_SEED),
			    json_integer(atoll(result->label[AXIS_SEED])));
	with_figures(run, result->parts->figure, 0, FIGURE_P50, true);
	for (size_t i = 0; i < result->part_count && result->parts[i].client; i++) {
		const struct part *part = &result->parts[i];
		json_t *client = json_pack("{ss}", "name", part->client);

		with_figures(client, part->figure, FIGURE_P50, FIGURE_COUNT, true);
		json_array_append_new(clients, client);
	}
	json_object_set_new(run, "clients", clients);
	return run;
}

static json_t *mean_json(const struct mean *mean)
{
	int first = mean->client ? FIGURE_P50 : 0, end = mean->client ? FIGURE_COUNT : FIGURE_P50;
	json_t *object = labels_json(mean->label);

	json_object_update_new(object, json_pack("{ss? sI so so}", "client", mean->client,
						 "seeds", (json_int_t)mean->runs, "mean",
			       with_figures(json_object(), mean->figure, first, end, false), "ci95",
			       with_figures(json_object(), mean->error, first, end, false)));
	return object;
}

void results_print_json(const struct results *results, FILE *file)
{
	json_t *runs = json_array(), *list = json_array();
	struct means means = {};

	if (results->varies[AXIS_SEED])
		means = results_means(results, false);
	for (size_t i = 0; i < results->count; i++)
		json_array_append_new(runs, run_json(&results->items[i]));
	for (size_t i = 0; i < means.count; i++)
		json_array_append_new(list, mean_json(&means.items[i]));
	cli_print_json(file, json_pack("{si so so}", "version", COMPARE_VERSION, "runs", runs,
				       "means", list), JSON_INDENT(1) | JSON_REAL_PRECISION(9));
	free(means.items);
}
