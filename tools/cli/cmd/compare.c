// SPDX-License-Identifier: GPL-2.0-only
/* vsimt compare: one workload under several policies, parameters, profiles or seeds. */
#include <inttypes.h>
#include <sched.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "cli/common/output.h"
#include "cli/common/signals.h"
#include "cli/compare/compare.h"
#include "cli/task/task.h"

/* A run may hold two private devices, and a user has 64 unless an administrator gives more. */
#define MOST_DEFAULT_JOBS 32

enum {
	OPTION_POLICY = 0x100, OPTION_PROFILE, OPTION_SEED, OPTION_WORKERS, OPTION_FUNCTIONAL,
	OPTION_LIVE, OPTION_LOCKSTEP, OPTION_SAMPLE, OPTION_FORMAT, OPTION_QUIET, OPTION_COMMANDS,
	OPTION_MERGE, OPTION_SET, OPTION_REPEAT, OPTION_JOBS, OPTION_SVG, OPTION_WINDOW,
	OPTION_SAMPLED,
};

static const struct argp_option option_table[] = {
	{ NULL, 0, NULL, 0, "What to vary. Each is a list, and repeatable:", 1 },
	{ "policy", OPTION_POLICY, "[LEVEL=]NAME[:PARAM=VALUE,...],...", 0,
	  "a level's policies, or ones that span levels", 0 },
	{ "profile", OPTION_PROFILE, "NAME|FILE,...", 0, "GPUs to model", 0 },
	{ "set", OPTION_SET, "PATH=VALUE,...", 0,
	  "values for a place in the scenario, such as serve.arrivals.load=0.1,0.5", 0 },
	{ "seed", OPTION_SEED, "N,...", 0, "seeds for arrivals, and for policies that draw", 0 },
	{ "repeat", OPTION_REPEAT, "N", 0, "the seeds from 1 to N", 0 },
	{ NULL, 0, NULL, 0, "Every run:", 2 },
	{ "workers", OPTION_WORKERS, "N", 0, "threads that run SMs", 0 },
	{ "functional", OPTION_FUNCTIONAL, NULL, 0, "model no caches or latencies inside SMs", 0 },
	{ "sampled", OPTION_SAMPLED, NULL, 0, "model the times of kernels that are known", 0 },
	{ "live", OPTION_LIVE, NULL, 0, "run a program on the live clock", 0 },
	{ "lockstep", OPTION_LOCKSTEP, NULL, 0, "in lockstep, which is the default", 0 },
	{ "sample", OPTION_SAMPLE, NULL, 0, "use the sample scenario if no workload is named", 0 },
	{ "window", OPTION_WINDOW, "FROM-TO", 0, "measure only that time", 0 },
	{ "jobs", OPTION_JOBS, "N", 0,
	  "runs at once (default: as many as the CPUs allow, or 1 for a program)", 0 },
	{ NULL, 0, NULL, 0, "Output:", 3 },
	{ "format", OPTION_FORMAT, "table|csv|json", 0, "default: table", 0 },
	{ "svg", OPTION_SVG, "FILE", 0, "plot the clients' latency against throughput", 0 },
	{ "quiet", OPTION_QUIET, NULL, 0, "show no progress", 0 },
	{ "commands", OPTION_COMMANDS, "FOLDER", 0,
	  "run nothing, but print a shell command for each run, which writes to FOLDER", 0 },
	{ "merge", OPTION_MERGE, NULL, 0, "compare the runs in such folders, or --stats files", 0 },
	{}
};

struct options {
	struct sweep sweep;
	void (*print)(const struct results *results, FILE *file);
	json_t *seeds;
	const char *folder;
	const char *svg;
	const char *window;
	unsigned int workers;
	bool functional, sampled, live, sample, merge, is_program;
};

/* Commas part parameters too, but a parameter has '=' before any ':'. */
static void add_policies(struct word_list *list, char *text)
{
	word_list_add(list, text);
	for (char *comma = strchr(text, ','); comma; comma = strchr(comma + 1, ',')) {
		if (comma[1 + strcspn(comma + 1, ",:=")] != '=') {
			*comma = 0;
			word_list_add(list, comma + 1);
		}
	}
}

/* Commas part the values, except within a list, an object or a string of JSON. */
static void add_values(const struct argp_state *state, struct word_list *choices, char *text)
{
	const char *path = strsep(&text, "=");
	struct word_list *list = &choices[axis_of_variable(path)];

	if (!text)
		argp_error(state, "--set takes PATH=VALUE,..., not '%s'", path);
	while (text) {
		json_error_t end;
		json_t *value = json_loads(text, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &end);

		word_list_add(list, text);
		text += value ? end.position : 0;
		strsep(&text, ",");
		json_decref(value);
	}
}

static void parse_format(const struct argp_state *state, const char *name)
{
	struct options *options = state->input;

	if (!strcmp(name, "table"))
		options->print = results_print_table;
	else if (!strcmp(name, "csv"))
		options->print = results_print_csv;
	else if (!strcmp(name, "json"))
		options->print = results_print_json;
	else
		argp_error(state, "--format takes table, csv or json, not '%s'", name);
}

/* The same seed gives the same run, which would narrow the confidence intervals for nothing. */
static void add_seed(struct options *options, int64_t seed)
{
	char *text = cli_format("%" PRId64, seed);

	if (json_object_get(options->seeds, text)) {
		free(text);
		return;
	}
	json_object_set_new(options->seeds, text, json_true());
	word_list_add(&options->sweep.choices[AXIS_SEED], text);
}

static void parse_axis(const struct argp_state *state, int key, char *text)
{
	struct word_list *choices = ((struct options *)state->input)->sweep.choices;
	const char *specs;

	if (key == OPTION_POLICY) {
		int level = session_need_choice(text, &specs);

		add_policies(&choices[AXIS_FIRST_LEVEL + level], text + (specs - text));
		return;
	}
	if (key == OPTION_SET) {
		add_values(state, choices, text);
		return;
	}
	if (key == OPTION_REPEAT) {
		int count = cli_number(state, "--repeat", text, 1, COMPARE_MAX_RUNS);

		for (int seed = 1; seed <= count; seed++)
			add_seed(state->input, seed);
		return;
	}
	while (text) {
		const char *choice = strsep(&text, ",");

		if (key == OPTION_SEED)
			add_seed(state->input, cli_number(state, "--seed", choice, 0, INT64_MAX));
		else
			word_list_add(&choices[AXIS_PROFILE], choice);
	}
}

static void check_workload(const struct argp_state *state)
{
	struct options *options = state->input;
	struct word_list *workload = &options->sweep.workload;
	struct stat file;

	if (options->merge && (options->folder || !workload->count))
		argp_error(state, "--merge takes folders or --stats files, and no --commands");
	for (int axis = 0; options->merge && axis <= AXIS_SEED; axis++)
		if (options->sweep.choices[axis].count)
			argp_error(state, "--merge runs nothing, so it has nothing to vary");
	if (!workload->count && options->sample)
		word_list_add(workload, cli_tree_path("tools/policies/sample.json"));
	if (!workload->count)
		argp_error(state, "name a scenario, or a program after --, or give --sample");
	if (options->svg && options->folder)
		argp_error(state, "give --svg to the --merge that follows --commands");
	if (options->is_program && axis_name(AXIS_FIRST_VARIABLE))
		argp_error(state, "--set is for a scenario, not a program");
	if (options->merge || options->is_program)
		return;
	if (workload->count > 1 || program_file_runs(workload->items[0]))
		argp_error(state, "give one scenario; a program goes after --");
	if (stat(workload->items[0], &file))
		err(EXIT_FAILURE, "cannot read %s", workload->items[0]);
	if (!S_ISREG(file.st_mode))
		errx(EXIT_FAILURE, "%s is read for each run, so it must be a plain file",
		     workload->items[0]);
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct options *options = state->input;

	switch (key) {
	case OPTION_POLICY:
	case OPTION_PROFILE:
	case OPTION_SET:
	case OPTION_SEED:
	case OPTION_REPEAT:
		parse_axis(state, key, arg);
		break;
	case OPTION_WORKERS:
		options->workers = cli_number(state, "--workers", arg, 1, UINT16_MAX);
		break;
	case OPTION_JOBS:
		options->sweep.jobs = cli_number(state, "--jobs", arg, 1, COMPARE_MAX_JOBS);
		break;
	case OPTION_WINDOW:
		options->window = arg;
		break;
	case OPTION_SVG:
		options->svg = arg;
		break;
	case OPTION_FUNCTIONAL:
		options->functional = true;
		break;
	case OPTION_SAMPLED:
		options->sampled = true;
		break;
	case OPTION_LIVE:
	case OPTION_LOCKSTEP:
		options->live = key == OPTION_LIVE;
		break;
	case OPTION_SAMPLE:
		options->sample = true;
		break;
	case OPTION_FORMAT:
		parse_format(state, arg);
		break;
	case OPTION_QUIET:
		options->sweep.quiet = true;
		break;
	case OPTION_COMMANDS:
		options->folder = arg;
		break;
	case OPTION_MERGE:
		options->merge = true;
		break;
	case ARGP_KEY_ARG:
		if (!options->sweep.workload.count)
			options->is_program = state->quoted;
		word_list_add(&options->sweep.workload, arg);
		break;
	case ARGP_KEY_END:
		check_workload(state);
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static void start_command(struct word_list *command, const struct options *options)
{
	word_list_add(command, cli_prefix_path("bin/vsimt"));
	word_list_add(command, options->is_program ? "run" : "scenario");
	word_list_add(command, "--quiet");
	if (options->is_program && !options->live)
		word_list_add(command, "--lockstep");
	if (options->functional)
		word_list_add(command, "--functional");
	if (options->sampled)
		word_list_add(command, "--sampled");
	if (options->workers)
		word_list_add(command, cli_format("--workers=%u", options->workers));
	if (options->window)
		word_list_add(command, cli_format("--window=%s", options->window));
}

/* Two copies of a program could write the same files. */
static unsigned int default_jobs(const struct options *options)
{
	cpu_set_t cpus;

	if (options->is_program || sched_getaffinity(0, sizeof(cpus), &cpus))
		return 1;
	return MIN(MAX(CPU_COUNT(&cpus) / (options->workers ?: 1), 1), MOST_DEFAULT_JOBS);
}

/* Any text of a scenario may name a file that its runs read. */
static void spare_texts(const char *scenario, json_t *value)
{
	const char *key;
	json_t *part;
	size_t i;

	if (json_is_string(value)) {
		char *path = cli_beside(scenario, json_string_value(value));

		output_spare(path);
		free(path);
	}
	json_object_foreach(value, key, part)
		spare_texts(scenario, part);
	json_array_foreach(value, i, part)
		spare_texts(scenario, part);
}

static struct output *open_picture(const struct options *options)
{
	const struct sweep *sweep = &options->sweep;
	const char *first = sweep->workload.items[0];
	struct source source;
	struct input input;

	for (size_t i = 0; i < sweep->workload.count; i++)
		output_spare(sweep->workload.items[i]);
	for (size_t i = 0; i < sweep->choices[AXIS_PROFILE].count; i++)
		output_spare(sweep->choices[AXIS_PROFILE].items[i]);
	for (int axis = AXIS_FIRST_VARIABLE; axis < AXIS_SEED; axis++)
		for (size_t i = 0; i < sweep->choices[axis].count; i++)
			spare_texts(first, input_value(sweep->choices[axis].items[i]));
	if (!options->merge && !options->is_program) {
		source_open(&source, first);
		if (task_is_in(&source))
			source_close(&source);
		else
			spare_texts(first, input_read(&input, &source).value);
	}
	return output_open(options->svg);
}

static bool plot(const struct results *results, struct output *output)
{
	if (results_plot(results, output_file(output)))
		return output_close(output);
	warnx("--svg plots clients, and the workload has none");
	return false;
}

static const char description[] =
	"Run a workload for each combination of the choices, and compare the runs with the first.\n"
	"\vExample: vsimt compare --policy warp=gto,lrr,swl:warps=2 -- ./app";

static int compare_main(int argc, char **argv)
{
	static const struct argp argp = {
		.options = option_table,
		.parser = parse_option,
		.args_doc = "SCENARIO\n-- PROGRAM ARGS...\n--merge FOLDER|FILE...",
		.doc = description,
	};
	struct options options = { .print = results_print_table, .seeds = json_object() };
	struct sweep *sweep = &options.sweep;
	struct results results = {};
	struct output *svg;
	bool complete = true;

	argp_parse(&argp, argc, argv, ARGP_IN_ORDER, NULL, &options);
	start_command(&sweep->command, &options);
	if (options.folder) {
		sweep_print_commands(sweep, options.folder);
		return EXIT_SUCCESS;
	}
	svg = options.svg ? open_picture(&options) : NULL;
	sweep->jobs = sweep->jobs ?: default_jobs(&options);
	if (!options.merge)
		complete = sweep_run(sweep, &results);
	for (size_t i = 0; options.merge && i < sweep->workload.count; i++)
		complete &= sweep_merge(sweep->workload.items[i], &results);
	if (results.count)
		options.print(&results, stdout);
	if (results.count && svg)
		complete &= plot(&results, svg);
	if (signals_caught() && !fflush(stdout))
		signals_die(signals_caught());
	return complete ? EXIT_SUCCESS : EXIT_FAILURE;
}

CLI_COMMAND("compare", compare_main, "run a workload under several policies or profiles");
