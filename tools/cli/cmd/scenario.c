// SPDX-License-Identifier: GPL-2.0-only
/* vsimt scenario: submit the work that a JSON file describes. */
#include <string.h>
#include <sys/resource.h>

#include "cli/common/signals.h"
#include "cli/scenario/player.h"

enum { OPTION_DUMP = 0x300, OPTION_RESULTS, OPTION_ARRIVALS, OPTION_SET };

struct dump {
	const char *name;
	const char *path;
	size_t buffer;
	struct output *output;
};

struct options {
	struct work_options work;
	const char *file;
	const char *results;
	const char *arrivals;
	json_t *set;
	bool is_task;
	struct dump *dumps;
	size_t dump_count;
};

static int running_group;

static void parse_dump(const struct argp_state *state, char *text)
{
	struct options *options = state->input;
	struct dump *dump = cli_append(options->dumps, options->dump_count);

	dump->name = strsep(&text, "=");
	dump->path = text;
	if (!text)
		argp_error(state, "--dump takes BUFFER=FILE, not '%s'", dump->name);
}

static void parse_set(const struct argp_state *state, char *text)
{
	struct options *options = state->input;
	const char *path = strsep(&text, "=");

	if (!text || json_object_set_new(options->set, path, json_string(text)))
		argp_error(state, "--set takes PATH=VALUE in UTF-8, not '%s'", path);
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct options *options = state->input;
	const struct report_options *report = &options->work.report;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &options->work;
		return 0;
	case OPTION_DUMP:
		parse_dump(state, arg);
		return 0;
	case OPTION_RESULTS:
		options->results = arg;
		return 0;
	case OPTION_ARRIVALS:
		options->arrivals = arg;
		return 0;
	case OPTION_SET:
		parse_set(state, arg);
		return 0;
	case ARGP_KEY_ARG:
		if (options->file)
			argp_error(state, "give one file, not also '%s'", arg);
		options->file = arg;
		return 0;
	case ARGP_KEY_NO_ARGS:
		argp_error(state, "name a scenario or a task, or - for stdin");
		return 0;
	case ARGP_KEY_END:
		if (options->results && (report->from_us || report->to_us))
			argp_error(state, "--results lists every iteration, so leave out --window");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static void find_dumps(const struct scenario *scenario, const struct options *options)
{
	for (size_t i = 0; i < options->dump_count; i++) {
		struct dump *dump = &options->dumps[i];

		while (dump->buffer < scenario->buffer_count &&
		       strcmp(scenario->buffers[dump->buffer].name, dump->name))
			dump->buffer++;
		if (dump->buffer == scenario->buffer_count)
			errx(EXIT_FAILURE, "--dump: the scenario has no buffer '%s'", dump->name);
	}
}

static void read_scenario(struct scenario *scenario, struct session *session,
			  const struct options *options, struct node top)
{
	const char *context;
	bool shared_sms;

	if (node_get(top, "traceEvents").value)
		node_fail(top, "it is a profiler's trace; \"vsimt import\" makes a task of it");
	node_version(top, SCENARIO_VERSION);
	input_check(top.input);
	scenario_set(top, options->set);
	session_open(session, &options->work.session, top);
	context = session->policies[VSIMT_LEVEL_CONTEXT] ?: "";
	shared_sms = !cli_word_position("shared", context, strcspn(context, ":"));
	scenario_read(scenario, top, &session->profile, shared_sms);
	input_check(top.input);
	/* Background load goes on until it is interrupted, unless --set gave it an end. */
	if (options->arrivals && session->device && !node_get(top, "duration_us").value)
		scenario->duration = 0;
	find_dumps(scenario, options);
	if (options->results && !node_get(top, "benchmarks").value)
		errx(EXIT_FAILURE, "--results is for the examiner's configs; use --ctas");
}

static void cancel_work(int number __attribute__((__unused__)))
{
	vsimt_cancel(running_group);
}

static bool write_dumps(const struct player *player, const struct options *options)
{
	bool whole = true;

	for (size_t i = 0; i < options->dump_count; i++) {
		const struct dump *dump = &options->dumps[i];

		player_dump(player, dump->buffer, output_file(dump->output));
		whole &= output_close(dump->output);
	}
	return whole;
}

static void submit_ops(struct player *player)
{
	for (size_t op = 0; op < player->scenario->op_count && !signals_caught(); op++)
		if (!player->scenario->ops[op].is_node)
			player_submit(player, op);
}

static int play(const struct scenario *scenario, struct session *session,
		const struct options *options)
{
	struct view *results = NULL;
	struct player player;
	struct report *report;
	bool good, finished;

	player_prepare(&player, scenario, session);
	report = report_open(session, &options->work.report);
	for (size_t i = 0; i < options->dump_count; i++)
		options->dumps[i].output = output_open(options->dumps[i].path);
	if (options->results) {
		results = results_view(&player, options->results);
		report_add_view(report, results);
	}
	report_tally(report)->set = options->set;
	report_tally(report)->by_kernel = options->is_task;
	player_name_parts(&player, report_tally(report));
	/* On a shared device, time zero is when everything is ready. */
	session_check(vsimt_get_info(session->group, &session->info));

	running_group = session->group;
	signals_stop_with(cancel_work);
	report_start(report);
	player_start_clients(&player);
	if (scenario->task_count)
		player_run_tasks(&player);
	else
		submit_ops(&player);
	good = player_wait(&player);
	finished = !signals_caught();

	player_tally_clients(&player, report_tally(report),
			     report_is_wanted(report) && (!options->is_task || options->arrivals));
	good &= report_finish(report);
	if (results)
		good &= results_write(results);
	if (finished)
		good &= write_dumps(&player, options);
	if (signals_caught())
		signals_die(signals_caught());
	return good ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* Each process and each output takes one. */
static void raise_descriptor_limit(void)
{
	struct rlimit limit;

	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

static int scenario_main(int argc, char **argv)
{
	static const struct argp_option option_table[] = {
		{ NULL, 0, NULL, 0, "Results of scenarios:", 3 },
		{ "dump", OPTION_DUMP, "BUFFER=FILE", 0,
		  "write a buffer's final bytes; repeatable", 0 },
		{ "results", OPTION_RESULTS, "FOLDER", 0,
		  "for an examiner's config, write the examiner's result files", 0 },
		{ NULL, 0, NULL, 0, "Variables:", 4 },
		{ "set", OPTION_SET, "PATH=VALUE", 0,
		  "change a place in the file, such as serve.arrivals.load=0.5; repeatable", 0 },
		{ NULL, 0, NULL, 0, "Tasks:", 5 },
		{ "arrivals", OPTION_ARRIVALS, "KIND[:KEY=NUMBER,...]", 0,
		  "send requests by this rule; on a shared device, until interrupted", 0 },
		{}
	};
	static const struct argp argp = {
		.options = option_table,
		.parser = parse_option,
		.args_doc = "FILE",
		.doc = "Run a scenario, a task, or a config of the CUDA scheduling examiner.",
		.children = work_argp_children,
	};
	struct options options = { .work.session.flags = VSIMT_DEVICE_LOCKSTEP,
				   .set = json_object() };
	struct scenario scenario;
	struct session session;
	struct source source;
	struct input input;
	struct node top;

	argp_parse(&argp, argc, argv, 0, NULL, &options);
	raise_descriptor_limit();
	output_spare(options.file);
	source_open(&source, options.file);
	options.is_task = task_is_in(&source);
	if (options.arrivals && !options.is_task)
		errx(CLI_EXIT_USAGE, "--arrivals is for a task, which %s is not", options.file);
	if (options.is_task)
		top = lone_task_input(&input, &source, options.arrivals, &options.work.session);
	else
		top = input_read(&input, &source);
	read_scenario(&scenario, &session, &options, top);
	return play(&scenario, &session, &options);
}

CLI_COMMAND("scenario", scenario_main, "schedule the kernels and copies that a file lists");
