// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <grp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client.h"
#include "system.h"

bool nap_before(uint64_t deadline)
{
	usleep(1000);
	return vsimt_deadline(0) < deadline;
}

unsigned int rounds(unsigned int full, unsigned int native, unsigned int emulated)
{
	char cpu[256];

	if (getenv("VSIMT_TEST_FULL"))
		return full;
	must(read_text("/proc/cpuinfo", cpu, sizeof(cpu)));
	return strstr(cpu, "User Mode Linux") ? native : emulated;
}

uint64_t test_seed(void)
{
	return strtoull(getenv("VSIMT_TEST_SEED") ?: "1", NULL, 0);
}

/* SplitMix64, by Steele, Lea and Flood. */
uint64_t random_below(uint64_t *state, uint64_t bound)
{
	uint64_t z = *state += 0x9e3779b97f4a7c15ULL;

	z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9ULL;
	z = (z ^ z >> 27) * 0x94d049bb133111ebULL;
	return (z ^ z >> 31) % bound;
}

int write_text(const char *path, const char *format, ...)
{
	int fd = open(path, O_WRONLY), ret;
	va_list args;

	if (fd < 0)
		return -errno;
	va_start(args, format);
	ret = vdprintf(fd, format, args) < 0 ? -errno : 0;
	va_end(args);
	close(fd);
	return ret;
}

int read_text(const char *path, char *text, size_t size)
{
	int fd = open(path, O_RDONLY), ret;

	if (fd < 0)
		return -errno;
	ret = read(fd, text, size - 1);
	if (ret < 0)
		ret = -errno;
	else
		text[ret] = '\0';
	close(fd);
	return ret;
}

long long read_number(const char *path, const char *key)
{
	char text[4096], *at;

	if (read_text(path, text, sizeof(text)) < 0)
		return -1;
	at = strstr(text, key);
	return at ? strtoll(at + strlen(key), NULL, 10) : -1;
}

void set_limit(const char *name, unsigned long value)
{
	char path[128];

	snprintf(path, sizeof(path), PARAMETERS "/%s", name);
	must(write_text(path, "%lu", value));
}

long live_objects(void)
{
	char text[4096], *rest = text, *word;
	long total = 0;

	must(read_text(DEBUGFS "/objects", text, sizeof(text)));
	while ((word = strsep(&rest, " \t\n")))
		total += atol(word);
	return total;
}

long kernel_kib(void)
{
	const char *file = "/proc/meminfo";

	return read_number(file, "MemTotal:") - read_number(file, "MemFree:") -
	       read_number(file, "\nActive:") - read_number(file, "\nInactive:") -
	       read_number(file, "SReclaimable:");
}

int read_tree(const char *folder)
{
	char *roots[2] = { (char *)folder, NULL }, text[4096];
	FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
	int files = 0, fd;
	FTSENT *entry;

	must(tree ? 0 : -errno);
	while ((entry = fts_read(tree))) {
		if (entry->fts_info != FTS_F)
			continue;
		fd = open(entry->fts_path, O_RDONLY);
		if (fd < 0)
			continue;
		while (read(fd, text, sizeof(text)) > 0)
			;
		close(fd);
		files++;
	}
	fts_close(tree);
	return files;
}

void *shared_page(void)
{
	void *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	must(page == MAP_FAILED ? -1 : 0);
	return page;
}

pid_t spawn(int (*body)(void *), void *arg)
{
	pid_t pid = must(fork());

	if (pid)
		return pid;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	_exit(body(arg));
}

pthread_t start_thread(void *(*body)(void *), void *arg)
{
	pthread_t thread;

	must(-pthread_create(&thread, NULL, body, arg));
	return thread;
}

long join_thread(pthread_t thread)
{
	void *result;

	must(-pthread_join(thread, &result));
	return (long)result;
}

int reap(pid_t pid)
{
	int status;

	must(TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)));
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int kill_and_reap(pid_t pid)
{
	must(kill(pid, SIGKILL));
	return reap(pid);
}

char state_of(pid_t pid)
{
	char path[32], text[512];

	snprintf(path, sizeof(path), "/proc/%d/stat", pid);
	must(read_text(path, text, sizeof(text)));
	return strrchr(text, ')')[2];
}

void become(uid_t user)
{
	struct stat device;

	must(stat(VSIMT_DEFAULT_DEVICE, &device));
	must(setgroups(1, &device.st_gid));
	must(setgid(user));
	must(setuid(user));
	/* A change of user clears both. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	prctl(PR_SET_DUMPABLE, 1);
}
