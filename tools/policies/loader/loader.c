// SPDX-License-Identifier: GPL-2.0-only
/*
 * The part of "vsimt policy" that needs libbpf, kept apart so that the rest does not.
 *
 *	bpf-loader load FILE		attach each policy in FILE, and print LEVEL=NAME
 *	bpf-loader unload LEVEL=NAME
 *
 * A policy stays loaded for as long as its link is pinned.
 */
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <bpf/btf.h>
#include <bpf/libbpf.h>

#include "uapi/vsimt.h"

#define PIN_FOLDER	"/sys/fs/bpf/vsimt"
#define PIN_PATH_SIZE	128
#define MAX_POLICIES	64

struct policy {
	struct bpf_link *link;
	char pin[PIN_PATH_SIZE];
};

static int print_warnings(enum libbpf_print_level level, const char *format, va_list args)
{
	return level == LIBBPF_WARN ? vfprintf(stderr, format, args) : 0;
}

static const char *label_of(const char *pin)
{
	return pin + strlen(PIN_FOLDER "/");
}

/* A table's type is vsimt_LEVEL_ops, and it starts with its name. */
static void name_pin(struct bpf_object *object, struct bpf_map *map, char *pin)
{
	const struct btf *btf = bpf_object__btf(object);
	const struct btf_type *type = btf__type_by_id(btf, bpf_map__btf_value_type_id(map));
	char level[16];
	size_t size;

	if (!type || sscanf(btf__name_by_offset(btf, type->name_off), "vsimt_%15[a-z]", level) != 1)
		errx(EXIT_FAILURE, "%s is not a vsimt policy", bpf_map__name(map));
	snprintf(pin, PIN_PATH_SIZE, PIN_FOLDER "/%s=%.*s", level, VSIMT_NAME_SIZE,
		 (const char *)bpf_map__initial_value(map, &size));
}

static void attach(struct bpf_map *map, struct policy *policy)
{
	policy->link = bpf_map__attach_struct_ops(map);
	if (policy->link)
		return;
	if (errno == EEXIST)
		errx(EXIT_FAILURE, "there is a policy %s already", label_of(policy->pin));
	err(EXIT_FAILURE, "the driver refused %s (the kernel log says why)", label_of(policy->pin));
}

/* Until the links are pinned, exiting undoes everything. */
static void pin_all(struct policy *policies, int count)
{
	if (mkdir(PIN_FOLDER, 0755) && errno != EEXIST)
		err(EXIT_FAILURE, "cannot make " PIN_FOLDER " (mount -t bpf none /sys/fs/bpf)");
	for (int i = 0; i < count; i++) {
		/* The name was free, so this can only be the pin of a link that was detached. */
		unlink(policies[i].pin);
		if (bpf_link__pin(policies[i].link, policies[i].pin))
			err(EXIT_FAILURE, "cannot pin %s", policies[i].pin);
		puts(label_of(policies[i].pin));
	}
}

static void load(const char *path)
{
	struct bpf_object *object = bpf_object__open(path);
	static struct policy policies[MAX_POLICIES];
	struct bpf_map *map;
	int count = 0;

	if (!object)
		errx(EXIT_FAILURE, "%s is not a BPF object", path);
	if (bpf_object__load(object))
		err(EXIT_FAILURE, "the kernel refused %s", path);
	bpf_object__for_each_map(map, object) {
		if (bpf_map__type(map) != BPF_MAP_TYPE_STRUCT_OPS)
			continue;
		if (count == MAX_POLICIES)
			errx(EXIT_FAILURE, "%s has more than %d policies", path, MAX_POLICIES);
		name_pin(object, map, policies[count].pin);
		attach(map, &policies[count++]);
	}
	if (!count)
		errx(EXIT_FAILURE, "%s has no policy", path);
	pin_all(policies, count);
}

/* Removing the pin alone would unload it too, but only some time later. */
static void detach(const char *label)
{
	char pin[PIN_PATH_SIZE];
	struct bpf_link *link;

	snprintf(pin, sizeof(pin), PIN_FOLDER "/%s", label);
	link = bpf_link__open(pin);
	if (!link && errno == ENOENT)
		errx(EXIT_FAILURE, "another program loaded %s, and holds its link", label);
	if (!link || bpf_link__detach(link) || unlink(pin))
		err(EXIT_FAILURE, "cannot unload %s", label);
}

int main(int argc, char **argv)
{
	program_invocation_short_name = "vsimt policy";
	libbpf_set_print(print_warnings);
	if (argc == 3 && !strcmp(argv[1], "load"))
		load(argv[2]);
	else if (argc == 3 && !strcmp(argv[1], "unload"))
		detach(argv[2]);
	else
		errx(2, "usage: bpf-loader load FILE | unload LEVEL=NAME");
	return EXIT_SUCCESS;
}
