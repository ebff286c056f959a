// SPDX-License-Identifier: GPL-2.0-only
/* vsimt run: run a program on a device, with vsimt's libcudart in place of NVIDIA's. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "linkage.h"
#include "program.h"
#include "report/report.h"

/* As in the shell. */
#define EXIT_NOT_EXECUTABLE	126
#define EXIT_NOT_FOUND		127

#define CURRENT_PERSONALITY	0xffffffff

struct options {
	struct work_options work;
	char **program;
};

static error_t parse_option(int key, char *arg __attribute__((__unused__)),
			    struct argp_state *state)
{
	struct options *options = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &options->work;
		return 0;
	case ARGP_KEY_ARGS:
		options->program = state->argv + state->next;
		return 0;
	case ARGP_KEY_NO_ARGS:
		argp_error(state, "name a program to run");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static void prefer_our_libraries(void)
{
	const char *others = getenv("LD_LIBRARY_PATH") ?: "";
	char *ours = cli_prefix_path("lib/vsimt");
	char *path = cli_format("%s%s%s", ours, *others ? ":" : "", others);

	if (setenv("LD_LIBRARY_PATH", path, 1))
		err(EXIT_FAILURE, "LD_LIBRARY_PATH");
	free(path);
	free(ours);
}

/* Give the child's pid once it is running @program, or exit with the reason why it is not. */
static pid_t spawn(char **program, const sigset_t *mask)
{
	pid_t parent = getpid(), child;
	int channel[2], error;

	if (pipe2(channel, O_CLOEXEC))
		err(EXIT_FAILURE, "pipe");
	child = fork();
	if (child < 0)
		err(EXIT_FAILURE, "fork");
	if (!child) {
		/* SIGKILL is the one signal that cannot be forwarded. */
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		sigprocmask(SIG_SETMASK, mask, NULL);
		if (getppid() == parent)
			execvp(program[0], program);
		_exit(write(channel[1], &errno, sizeof(errno)) < 0);
	}
	close(channel[1]);
	if (read(channel[0], &error, sizeof(error)) > 0) {
		errno = error;
		err(error == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE, "cannot run %s",
		    program[0]);
	}
	close(channel[0]);
	return child;
}

static int forward_signals(pid_t child, const sigset_t *signals)
{
	siginfo_t info;
	int status;

	while (waitpid(child, &status, WNOHANG) != child) {
		int number = sigwaitinfo(signals, &info);

		/* The terminal sends its own to the child as well. */
		if (number > 0 && number != SIGCHLD && info.si_code != SI_KERNEL)
			kill(child, number);
	}
	return status;
}

/* End as the child did, so that a shell sees the same, but leave its core file alone. */
static int pass_on(int status)
{
	sigset_t fatal;

	if (WIFEXITED(status))
		return WEXITSTATUS(status);
	fflush(stdout);
	setrlimit(RLIMIT_CORE, &(struct rlimit){});
	signal(WTERMSIG(status), SIG_DFL);
	sigemptyset(&fatal);
	sigaddset(&fatal, WTERMSIG(status));
	sigprocmask(SIG_UNBLOCK, &fatal, NULL);
	raise(WTERMSIG(status));
	return EXIT_SIGNALLED + WTERMSIG(status);
}

static int supervise(struct report *report, char **program)
{
	static const int caught[] = {
		SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM,
	};
	sigset_t signals, before;
	pid_t child;
	int status;

	sigemptyset(&signals);
	for (size_t i = 0; i < ARRAY_SIZE(caught); i++)
		sigaddset(&signals, caught[i]);
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &signals, &before);
	report_start(report);
	child = spawn(program, &before);
	status = forward_signals(child, &signals);
	report_finish(report);
	return status;
}

static int run_main(int argc, char **argv)
{
	static const struct argp argp = {
		.parser = parse_option,
		.args_doc = "-- PROGRAM [ARGUMENT...]",
		.doc = "Run a CUDA program, linked with -cudart shared, on a virtual GPU.",
		.children = work_argp_children,
	};
	struct options options = {};
	struct input no_file = {};
	struct session session;
	struct report *report;

	argp_parse(&argp, argc, argv, ARGP_IN_ORDER, NULL, &options);
	if (linkage_has_static_runtime(options.program[0]))
		errx(EXIT_NOT_EXECUTABLE, "%s has the CUDA runtime linked in statically; %s",
		     options.program[0], "rebuild it with nvcc -cudart shared, or with vsimt cc");
	session_open(&session, &options.work.session, (struct node){ .input = &no_file });
	report = report_open(&session, &options.work.report);
	report_tally(report)->title = basename(options.program[0]);
	session_check(vsimt_export_group(session.group));
	prefer_our_libraries();
	/* Registered host memory keeps its address on the device, where caches see it. */
	if (options.work.session.flags & VSIMT_DEVICE_LOCKSTEP)
		personality(personality(CURRENT_PERSONALITY) | ADDR_NO_RANDOMIZE);
	return pass_on(supervise(report, options.program));
}

CLI_COMMAND("run", run_main, "run a CUDA program on a virtual GPU");
