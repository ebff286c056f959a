// SPDX-License-Identifier: GPL-2.0-only
/* vsimt policy: list, choose, write, build, load and unload policies. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "cli/common/program.h"
#include "cli/policy/policy.h"

enum { KEY_DEVICE = 0x100, KEY_JSON, KEY_BPF };

struct request {
	const char *device;
	bool json;
	bool bpf;
	char **words;
	int count;
};

static const char *origin_of(const struct vsimt_policy_info *info)
{
	if (info->flags & VSIMT_POLICY_BPF)
		return "bpf";
	if (info->flags & VSIMT_POLICY_MODULE)
		return "module";
	return info->flags & VSIMT_POLICY_DEFAULT ? "default" : "built-in";
}

static void list_as_json(const struct vsimt_policy_info *infos, size_t count, const char *no_bpf)
{
	json_t *list = json_array(), *top;

	for (const struct vsimt_policy_info *info = infos; info < infos + count; info++)
		json_array_append_new(list,
				      json_pack("{s:s, s:s, s:b, s:s, s:s, s:o?}",
						"level", session_levels[info->level],
						"name", info->name,
						"active", !!(info->flags & VSIMT_POLICY_ACTIVE),
						"origin", origin_of(info),
						"params", info->params,
						"summary", json_string(info->summary)));
	top = json_pack("{si so ss?}", "version", 1, "policies", list, "bpf_missing", no_bpf);
	cli_print_json(stdout, top, JSON_INDENT(1));
}

static void list_as_table(const struct vsimt_policy_info *infos, size_t count, const char *no_bpf)
{
	printf("%-8s  %-16s %-8s %s\n", "LEVEL", "NAME", "ORIGIN", "SUMMARY [PARAMETERS]");
	for (const struct vsimt_policy_info *info = infos; info < infos + count; info++)
		printf("%-8s%c %-16s %-8s %s%s%s%s\n", session_levels[info->level],
		       info->flags & VSIMT_POLICY_ACTIVE ? '*' : ' ', info->name, origin_of(info),
		       info->summary, *info->params ? " [" : "", info->params,
		       *info->params ? "]" : "");
	if (no_bpf)
		printf("\nBPF policies cannot be loaded: %s.\n", no_bpf);
}

static void list(const struct request *request)
{
	struct vsimt_context *context = session_connect(request->device);
	const char *no_bpf = policy_bpf_missing(context);
	struct vsimt_policy_info *infos;
	size_t count = session_policies(vsimt_fd(context), &infos), kept = 0;
	int level = request->count ? session_need_level(request->words[0]) : -1;

	for (size_t i = 0; i < count; i++)
		if (level < 0 || (int)infos[i].level == level)
			infos[kept++] = infos[i];
	(request->json ? list_as_json : list_as_table)(infos, kept, no_bpf);
	free(infos);
	vsimt_close(context);
}

/* sysfs gives only an errno, so get the reason by making the same choice on a private device. */
static void explain_refusal(struct vsimt_context *context, int level, const char *spec)
{
	struct vsimt_device_create device = {};
	int error = errno, group = vsimt_create_device(context, &device);

	if (group >= 0 && vsimt_set_policy(group, level, spec) < 0)
		errx(EXIT_FAILURE, "%s", vsimt_why());
	errx(EXIT_FAILURE, "cannot set %s: %s", spec, strerror(error));
}

static void set(const struct request *request)
{
	struct vsimt_context *context = session_connect(request->device);
	struct stat node;

	if (fstat(vsimt_fd(context), &node))
		err(EXIT_FAILURE, "fstat");
	for (int i = 0; i < request->count; i++)
		session_need_choice(request->words[i], NULL);
	for (int i = 0; i < request->count; i++) {
		const char *spec;
		int level = session_need_choice(request->words[i], &spec);
		char *path = cli_format("/sys/dev/char/%u:%u/policy/%s", major(node.st_rdev),
					minor(node.st_rdev), session_levels[level]);
		int file = open(path, O_WRONLY | O_CLOEXEC);

		if (file < 0)
			err(EXIT_FAILURE, "cannot write %s (\"vsimt run --policy\" needs no root)",
			    path);
		if (dprintf(file, "%s\n", spec) < 0)
			explain_refusal(context, level, spec);
		close(file);
		free(path);
	}
	vsimt_close(context);
}

static void create(const struct request *request)
{
	const char *kind = request->count == 1 ? "spanning" :
			   session_levels[session_need_level(request->words[0])];

	policy_create(kind, request->words[request->count - 1], request->bpf);
}

static void load(const struct request *request)
{
	for (int i = 0; i < request->count; i++)
		policy_load(request->device, request->words[i], request->bpf);
}

static void unload(const struct request *request)
{
	for (int i = 0; i < request->count; i++)
		policy_unload(request->device, request->words[i]);
}

static const struct action {
	const char *name;
	void (*run)(const struct request *request);
	int least, most;
	const char *takes;
} actions[] = {
	{ "list", list, 0, 1, "a level or nothing" },
	{ "set", set, 1, INT32_MAX, "LEVEL=NAME" },
	{ "new", create, 1, 2, "a name, or a level and a name" },
	{ "load", load, 1, INT32_MAX, "a file" },
	{ "unload", unload, 1, INT32_MAX, "a policy's name" },
};

/* These have options of their own, and so must come before any. */
static bool is_script(const char *name)
{
	return !strcmp(name, "build") || !strcmp(name, "try");
}

static const struct action *find_action(const struct argp_state *state, const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(actions); i++)
		if (!strcmp(actions[i].name, name))
			return &actions[i];
	if (is_script(name))
		argp_error(state, "put the options after '%s'", name);
	argp_error(state, "'%s' is not one of list, set, new, build, try, load and unload", name);
	return NULL;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct request *request = state->input;
	const struct action *action;

	switch (key) {
	case KEY_DEVICE:
		request->device = arg;
		return 0;
	case KEY_JSON:
		request->json = true;
		return 0;
	case KEY_BPF:
		request->bpf = true;
		return 0;
	case ARGP_KEY_NO_ARGS:
		list(request);
		return 0;
	case ARGP_KEY_ARGS:
		action = find_action(state, state->argv[state->next]);
		request->words = state->argv + state->next + 1;
		request->count = state->argc - state->next - 1;
		if (request->count < action->least || request->count > action->most)
			argp_error(state, "%s takes %s", action->name, action->takes);
		action->run(request);
		return 0;
	}
	return ARGP_ERR_UNKNOWN;
}

static const struct argp parser = {
	.options = (const struct argp_option[]) {
		{ .name = "device", .key = KEY_DEVICE, .arg = "PATH",
		  .doc = "The shared device (default " VSIMT_DEFAULT_DEVICE ")" },
		{ .name = "json", .key = KEY_JSON, .doc = "list: print JSON" },
		{ .name = "bpf", .key = KEY_BPF, .doc = "new, load: BPF rather than a module" },
		{}
	},
	.parser = parse_option,
	.args_doc = "list [LEVEL]\nset [LEVEL=]NAME[:PARAM=VALUE,...]...\nnew [LEVEL] NAME\n"
		    "build FILE.c\ntry FILE.c [SCENARIO | -- PROGRAM ARGS...]\nload FILE...\n"
		    "unload [LEVEL=]NAME...",
	.doc = "Manage scheduling policies. LEVEL is context, queue, place or warp.\n"
	       "\v  list    what is registered; * marks those in force on the shared device\n"
	       "  set     choose the shared device's policies (root)\n"
	       "  new     write a policy to start from, as NAME.c; with no LEVEL it spans them\n"
	       "  build   compile one; see \"vsimt policy build --help\"\n"
	       "  try     compile one and compare it with the default, in a guest kernel\n"
	       "  load    register a .ko, a .bpf.o, or a .c after compiling it (root)\n"
	       "  unload  remove one; devices that use it return to the default (root)\n\n"
	       "A module is trusted kernel code. A BPF policy is verified.",
};

static int policy_main(int argc, char **argv)
{
	struct request request = {};

	if (argc > 1 && is_script(argv[1]))
		program_become(cli_format("tools/policies/%s", argv[1]),
			       cli_format("%s %s", argv[0], argv[1]), argv + 1);
	argp_parse(&parser, argc, argv, 0, NULL, &request);
	return EXIT_SUCCESS;
}

CLI_COMMAND("policy", policy_main, "list, choose, write and load scheduling policies");
