// SPDX-License-Identifier: GPL-2.0-only
/* vsimt cc: build a CUDA program with nvcc, or with clang and vsimt's own headers. */
#include <string.h>
#include <unistd.h>

#include "cli/common/output.h"
#include "cli/common/program.h"
#include "cli/common/signals.h"

#define ENV_COMPILER	"VSIMT_CC"

static const char help[] =
	"Usage: vsimt cc [--nvcc[=PROGRAM] | --clang[=PROGRAM]] [OPTION...] FILE...\n"
	"Build a CUDA program for vsimt run.\n\n"
	"  --nvcc[=PROGRAM]    use nvcc; the default if it is on PATH\n"
	"  --clang[=PROGRAM]   use clang and vsimt's headers; so does " ENV_COMPILER "=clang\n"
	"  --show              print each command\n\n"
	"Other options are nvcc's. With clang, -o, -c, -ptx, -lineinfo, -std, -Xcompiler,\n"
	"-Xlinker, --default-stream and --use_fast_math are translated, -arch, -gencode,\n"
	"-cudart and -Xptxas are ignored, and the rest go to the compiler as they are.\n";

/**
 * struct job - a build with clang
 * @clang: the compiler
 * @output: the argument of -o, or NULL
 * @stop: "-c" or "-ptx", or NULL to link
 * @sources: files to compile
 * @both: options for device and host code
 * @device: options for device code
 * @host: options for host code
 * @link: the link's inputs and options, in the order given, with @sources among them
 */
struct job {
	const char *clang, *output, *stop;
	struct word_list sources, both, device, host, link;
};

static bool verbose;
static char *scratch;

/* A signal handler walks this list, so it must never move. */
static struct scratch_file {
	const char *path;
	const struct scratch_file *next;
} *_Atomic scratch_files;

static void add_list(struct word_list *words, const char *const *list)
{
	for (; *list; list++)
		word_list_add(words, *list);
}

#define add(words, ...) add_list(words, (const char *const []){ __VA_ARGS__, NULL })

/* Exits if the command fails. */
static void run(struct word_list *command)
{
	for (size_t i = 0; verbose && i < command->count; i++)
		fprintf(stderr, "%s%c", command->items[i], i + 1 < command->count ? ' ' : '\n');
	word_list_add(command, NULL);
	if (program_run(command->items, -1, -1))
		exit(1);
	free(command->items);
}

static bool on_path(const char *program)
{
	char *path = program_find(program);
	bool found = path;

	free(path);
	return found;
}

/* Whether @arg is one of the @names, which spaces separate, with or without "=value". */
static bool is_option(const char *arg, const char *names)
{
	return cli_word_position(names, arg, strcspn(arg, "=")) >= 0;
}

static bool has_option(const struct word_list *args, const char *names)
{
	for (size_t i = 0; i < args->count; i++)
		if (is_option(args->items[i], names))
			return true;
	return false;
}

#define ARCH_OPTIONS	"-arch --gpu-architecture -gencode --generate-code -code --gpu-code"
#define SOURCE_SUFFIXES	".cu .c .cc .cpp .cxx"
#define OUTPUT_OPTIONS	"-o --output-file"
#define CUDART_OPTIONS	"-cudart --cudart"

static void build_with_nvcc(const char *nvcc, const struct word_list *args)
{
	struct word_list command = {};

	add(&command, nvcc);
	if (!has_option(args, ARCH_OPTIONS))
		add(&command, "-arch=compute_75");
	if (!has_option(args, CUDART_OPTIONS))
		add(&command, "-cudart", "shared");
	word_list_extend(&command, args);
	run(&command);
}

/* The value of the option at *@i, after "=" or as the next argument. */
static const char *value_of(const struct word_list *args, size_t *i)
{
	const char *equals = strchr(args->items[*i], '=');

	if (!equals && *i + 1 == args->count)
		errx(CLI_EXIT_USAGE, "%s needs a value", args->items[*i]);
	return equals ? equals + 1 : args->items[++*i];
}

static void add_host_options(struct job *job, const char *list)
{
	char *copy = cli_format("%s", list);

	for (char *word = strtok(copy, ", "); word; word = strtok(NULL, ", ")) {
		add(&job->host, word);
		add(&job->link, word);
	}
}

static bool has_suffix(const char *path, const char *suffixes)
{
	return is_option(strrchr(path, '.') ?: "", suffixes);
}

static void take_input(struct job *job, const char *path)
{
	if (has_suffix(path, SOURCE_SUFFIXES))
		add(&job->sources, path);
	add(&job->link, path);
}

static void take_option(struct job *job, const struct word_list *args, size_t *i)
{
	const char *arg = args->items[*i];

	if (is_option(arg, OUTPUT_OPTIONS)) {
		job->output = value_of(args, i);
	} else if (is_option(arg, "-c --compile -ptx --ptx")) {
		job->stop = strstr(arg, "ptx") ? "-ptx" : "-c";
	} else if (is_option(arg, ARCH_OPTIONS " " CUDART_OPTIONS " -Xptxas --ptxas-options")) {
		value_of(args, i);
	} else if (is_option(arg, "-rdc --relocatable-device-code")) {
		if (strcmp(value_of(args, i), "false"))
			errx(CLI_EXIT_USAGE, "%s needs nvcc", arg);
	} else if (is_option(arg, "-dc -dlink")) {
		errx(CLI_EXIT_USAGE, "%s needs nvcc", arg);
	} else if (is_option(arg, "-lineinfo --generate-line-info -G")) {
		add(&job->device, "-gline-directives-only");
	} else if (is_option(arg, "-use_fast_math --use_fast_math")) {
		add(&job->device, "-fgpu-flush-denormals-to-zero", "-fapprox-func");
	} else if (is_option(arg, "-std --std")) {
		add(&job->both, cli_format("-std=%s", value_of(args, i)));
	} else if (is_option(arg, "-default-stream --default-stream")) {
		if (!strcmp(value_of(args, i), "per-thread"))
			add(&job->both, "-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1");
	} else if (is_option(arg, "-Xcompiler --compiler-options")) {
		add_host_options(job, value_of(args, i));
	} else if (is_option(arg, "-Xlinker --linker-options")) {
		add(&job->link, cli_format("-Wl,%s", value_of(args, i)));
	} else if (is_option(arg, "-I -D -U -include -isystem -MF -MT")) {
		add(&job->both, arg, value_of(args, i));
	} else if (is_option(arg, "-L -l")) {
		add(&job->link, arg, value_of(args, i));
	} else if (arg[1] == 'L' || arg[1] == 'l' || !strncmp(arg, "-Wl,", 4) ||
		   is_option(arg, "-shared --shared -pthread")) {
		add(&job->link, arg);
	} else {
		/* As with nvcc, -O and -g are about the host. */
		add(arg[1] == 'O' || arg[1] == 'g' ? &job->host : &job->both, arg);
	}
}

static void remove_scratch(void)
{
	for (const struct scratch_file *file = scratch_files; file; file = file->next)
		unlink(file->path);
	rmdir(scratch);
}

static const char *scratch_file(const char *suffix)
{
	struct scratch_file *file = cli_calloc(1, sizeof(*file));
	static unsigned int count;

	if (!scratch) {
		scratch = cli_format("%s/vsimt-cc.XXXXXX", getenv("TMPDIR") ?: P_tmpdir);
		if (!mkdtemp(scratch))
			err(1, "%s", scratch);
		atexit(remove_scratch);
		signals_clean_up_with(remove_scratch);
	}
	file->path = cli_format("%s/%u%s", scratch, count++, suffix);
	file->next = scratch_files;
	scratch_files = file;
	return file->path;
}

static void start_command(struct word_list *command, const struct job *job, const char *source)
{
	/* As with nvcc, C is the host compiler's job. clang refuses much old C that gcc takes. */
	add(command, has_suffix(source, ".c") ? "cc" : job->clang, "-isystem",
	    cli_prefix_path("lib/vsimt/include"));
	/* The path keeps clang from a toolkit, whose version would override the one given here. */
	if (has_suffix(source, ".cu"))
		add(command, "--cuda-path=/dev/null", "--cuda-gpu-arch=sm_75", "-nocudainc",
		    "-nocudalib", "-Xclang", "-target-sdk-version=11.0", "-std=gnu++17",
		    "-Wno-c++11-narrowing", "-include", "cuda_runtime.h");
	word_list_extend(command, &job->both);
}

static void compile_device(const struct job *job, const char *source, const char *ptx)
{
	struct word_list command = {};

	start_command(&command, job, source);
	word_list_extend(&command, &job->device);
	add(&command, "--cuda-device-only", "-Xclang", "-target-feature", "-Xclang", "+ptx70",
	    "-O2", "-S", source, "-o", ptx);
	run(&command);
}

/* The runtime is told where the PTX starts, but not how long it is. */
static void append_nul(const char *path)
{
	FILE *file = fopen(path, "a");

	if (!file || fputc('\0', file) == EOF || fclose(file))
		err(1, "%s", path);
}

static void compile(const struct job *job, const char *source, const char *object)
{
	struct word_list command = {};

	start_command(&command, job, source);
	if (has_suffix(source, ".cu")) {
		const char *ptx = scratch_file(".ptx");

		compile_device(job, source, ptx);
		append_nul(ptx);
		add(&command, "--cuda-host-only", "-Xclang", "-fcuda-include-gpubinary",
		    "-Xclang", ptx);
	}
	word_list_extend(&command, &job->host);
	add(&command, "-c", source, "-o", object);
	run(&command);
}

static const char *output_for(const struct job *job, const char *source, const char *suffix)
{
	const char *name = basename(source);

	return job->output ?: cli_format("%.*s%s", (int)(strrchr(name, '.') - name), name, suffix);
}

static void link_program(const struct job *job)
{
	char *libraries = cli_prefix_path("lib/vsimt");
	struct word_list command = {};

	add(&command, job->clang, "-o", job->output ?: "a.out");
	for (size_t i = 0, next = 0; i < job->link.count; i++) {
		const char *word = job->link.items[i];

		if (next < job->sources.count && word == job->sources.items[next]) {
			word = scratch_file(".o");
			compile(job, job->sources.items[next++], word);
		}
		if (!is_option(word, "-lcudart -lcudart_static -lcuda"))
			add(&command, word);
	}
	/* Only vsimt's runtime reads bare PTX, so the program may as well know where that is. */
	add(&command, "-L", libraries, "-l:libcudart.so.12", "-Xlinker", "-rpath", "-Xlinker",
	    libraries);
	run(&command);
}

static void build_with_clang(const char *clang, const struct word_list *args)
{
	struct job job = { .clang = clang };

	for (size_t i = 0; i < args->count; i++) {
		if (args->items[i][0] == '-')
			take_option(&job, args, &i);
		else
			take_input(&job, args->items[i]);
	}
	if (!job.stop) {
		link_program(&job);
		return;
	}
	if (!job.sources.count || (job.output && job.sources.count > 1))
		errx(CLI_EXIT_USAGE, "%s needs a source file, and only one with -o", job.stop);
	for (size_t i = 0; i < job.sources.count; i++) {
		const char *source = job.sources.items[i];

		if (strcmp(job.stop, "-ptx"))
			compile(&job, source, output_for(&job, source, ".o"));
		else
			compile_device(&job, source, output_for(&job, source, ".ptx"));
	}
}

static const char *find_clang(void)
{
	static const char *const names[] = { "clang++-19", "clang++" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (on_path(names[i]))
			return names[i];
	errx(1, "clang is not on PATH: install it (Debian: clang-19), or use nvcc");
}

/* The last step may see only scratch files, and so not notice that it replaces a source. */
static void check_output(const struct word_list *args)
{
	const char *output = "a.out";

	for (size_t i = 0; i < args->count; i++)
		if (is_option(args->items[i], OUTPUT_OPTIONS))
			output = value_of(args, &i);
		else if (is_option(args->items[i], "-MT --dependency-target-name"))
			i++;
		else if (has_suffix(args->items[i], SOURCE_SUFFIXES " .cuh .h .ptx .o .a"))
			output_spare(args->items[i]);
	output_check_spared(output);
}

static int cc_main(int argc, char **argv)
{
	const char *choice = getenv(ENV_COMPILER), *program;
	struct word_list args = {};

	for (int i = 1; i < argc; i++) {
		if (is_option(argv[i], "--help -h -?"))
			return fputs(help, stdout) == EOF;
		if (is_option(argv[i], "--nvcc --clang"))
			choice = argv[i] + 2;
		else if (is_option(argv[i], "--show"))
			verbose = true;
		else
			add(&args, argv[i]);
	}
	if (!args.count)
		errx(CLI_EXIT_USAGE, "no file to build; see vsimt cc --help");
	check_output(&args);
	if (!choice || !*choice)
		choice = on_path("nvcc") ? "nvcc" : "clang";
	program = strchr(choice, '=');
	if (is_option(choice, "nvcc"))
		build_with_nvcc(program ? program + 1 : "nvcc", &args);
	else if (is_option(choice, "clang"))
		build_with_clang(program ? program + 1 : find_clang(), &args);
	else
		errx(CLI_EXIT_USAGE, ENV_COMPILER " is '%s'; it can be nvcc or clang", choice);
	return 0;
}

CLI_COMMAND("cc", cc_main, "build a CUDA program, with nvcc or clang");
