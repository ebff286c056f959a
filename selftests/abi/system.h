/* SPDX-License-Identifier: GPL-2.0-only */
/* The guest around the driver: processes, users, and files in /sys and /proc. */
#ifndef SELFTESTS_ABI_SYSTEM_H
#define SELFTESTS_ABI_SYSTEM_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include <libvsimt.h>

#define DEBUGFS		"/sys/kernel/debug/vsimt"
#define PARAMETERS	"/sys/module/vsimt/parameters"
#define SYSFS		"/sys/class/misc/vsimt0"
#define CONFIGFS	"/sys/kernel/config/vsimt"
#define ALICE		60001
#define BOB		60002
#define SECOND		1000000000ULL
/* Only a failing test waits this long. */
#define PATIENCE_S	60

/* Whether @condition comes true in time. */
#define eventually(condition) ({						\
	uint64_t end_ = vsimt_deadline(PATIENCE_S * SECOND);			\
	bool met_;								\
										\
	do {									\
		met_ = (condition);						\
	} while (!met_ && nap_before(end_));					\
	met_;									\
})
bool nap_before(uint64_t deadline);

static inline uint32_t peek(const uint32_t *word)
{
	return __atomic_load_n(word, __ATOMIC_ACQUIRE);
}

static inline void poke(uint32_t *word, uint32_t value)
{
	__atomic_store_n(word, value, __ATOMIC_RELEASE);
}

/* The three counts are for $VSIMT_TEST_FULL, for UML and for an emulated machine. */
unsigned int rounds(unsigned int full, unsigned int native, unsigned int emulated);
/* $VSIMT_TEST_SEED, or 1. */
uint64_t test_seed(void);
/* Below @bound. */
uint64_t random_below(uint64_t *state, uint64_t bound);

/* These give 0, or the length read, or a negative errno. */
int write_text(const char *path, const char *format, ...) __attribute__((format(printf, 2, 3)));
int read_text(const char *path, char *text, size_t size);
/* The number after @key in a file, or -1. */
long long read_number(const char *path, const char *key);
void set_limit(const char *name, unsigned long value);
/* The driver's live objects of every kind. */
long live_objects(void);
/* Memory that is in use, other than by processes and the page cache. */
long kernel_kib(void);
/* Read every file below @folder, and return how many could be opened. */
int read_tree(const char *folder);

/* Zeroed memory that children share. */
void *shared_page(void);
/* The child exits with what @body returns. */
pid_t spawn(int (*body)(void *), void *arg);
pthread_t start_thread(void *(*body)(void *), void *arg);
long join_thread(pthread_t thread);
/* The exit status, or 128 and the signal. */
int reap(pid_t pid);
int kill_and_reap(pid_t pid);
char state_of(pid_t pid);
/* Drop root for a user of the device's group. */
void become(uid_t user);

#endif
