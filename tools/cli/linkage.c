// SPDX-License-Identifier: GPL-2.0-only
/* Recognises a program whose CUDA runtime cannot be replaced. */
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

#include "cli.h"
#include "linkage.h"

#define RUNTIME		"libcudart.so"
#define CODE_SECTION	".nv_fatbin"

static int open_program(const char *program)
{
	char *search = cli_format("%s", getenv("PATH") ?: ""), *rest = search;
	int fd = -1;

	if (strchr(program, '/')) {
		fd = open(program, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
		rest = NULL;
	}
	while (rest && fd < 0) {
		const char *folder = strsep(&rest, ":");
		char *path = cli_format("%s/%s", *folder ? folder : ".", program);

		if (!access(path, X_OK))
			fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
		free(path);
	}
	free(search);
	return fd;
}

static bool needs_runtime(Elf *elf, Elf_Scn *dynamic, size_t strings)
{
	Elf_Data *data = elf_getdata(dynamic, NULL);
	GElf_Dyn entry;

	for (int i = 0; gelf_getdyn(data, i, &entry); i++)
		if (entry.d_tag == DT_NEEDED &&
		    !strncmp(elf_strptr(elf, strings, entry.d_un.d_val) ?: "", RUNTIME,
			     strlen(RUNTIME)))
			return true;
	return false;
}

static bool has_code_but_no_runtime(Elf *elf)
{
	Elf_Scn *section = NULL;
	bool has_code = false;
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return false;
	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header)) {
		if (header.sh_type == SHT_DYNAMIC && needs_runtime(elf, section, header.sh_link))
			return false;
		has_code |= !strcmp(elf_strptr(elf, names, header.sh_name) ?: "", CODE_SECTION);
	}
	return has_code;
}

bool linkage_has_static_runtime(const char *program)
{
	int fd = open_program(program);
	bool is_static;
	Elf *elf;

	if (fd < 0)
		return false;
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	is_static = elf && has_code_but_no_runtime(elf);
	elf_end(elf);
	close(fd);
	return is_static;
}
