// SPDX-License-Identifier: MIT
/* Bytecode files: a header, then each table behind a header of its own. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "syntax.h"
#include "tables.h"

#define FILE_MAGIC	"\x7fVSIMT\r\n"
#define FILE_VERSION	1
#define READ_CHUNK	65536

struct file_header {
	char magic[8];
	uint32_t version;
	uint32_t isa_version;
	uint32_t nr_tables;
	uint32_t reserved;
};

struct table_header {
	uint32_t number;
	uint32_t entry_size;
	uint64_t count;
};

struct reader {
	struct ptx_pool *pool;
	const char *at;
	size_t left;
};

static const char *take(struct reader *reader, uint64_t count, size_t size)
{
	const char *start = reader->at;

	if (!size || count > reader->left / size)
		ptx_fail(reader->pool->escape, EINVAL, "the bytecode file is cut short");
	reader->at += count * size;
	reader->left -= count * size;
	return start;
}

/* A later writer's entries may be longer; what they add is dropped. */
static void *read_entries(struct ptx_pool *pool, const struct table_header *table, const char *from,
			  size_t entry_size, size_t *count)
{
	char *entries;

	if (table->entry_size < entry_size || *count)
		ptx_fail(pool->escape, EINVAL, "the bytecode file is damaged: bad table %u",
			 table->number);
	*count = table->count;
	entries = ptx_alloc(pool, table->count, entry_size);
	for (size_t i = 0; i < table->count; i++)
		memcpy(entries + i * entry_size, from + i * table->entry_size, entry_size);
	return entries;
}

static void read_table(struct reader *reader, struct ptx_tables *tables)
{
	struct table_header table;
	uint32_t number = 0;
	const char *from;

	memcpy(&table, take(reader, 1, sizeof(table)), sizeof(table));
	from = take(reader, table.count, table.entry_size);
#define READ_TABLE(name, type)								\
	tables->name.at = table.number != ++number ? tables->name.at :			\
		read_entries(reader->pool, &table, from, sizeof(type), &tables->name.count);
	PTX_TABLES(READ_TABLE)
}

static void read_file(struct ptx_tables *tables, const void *input)
{
	const struct vsimt_ptx_source *source = input;
	struct reader reader = { &tables->pool, source->text, source->size };
	struct ptx_escape *escape = tables->pool.escape;
	struct file_header header;

	escape->unit = source->name ?: "bytecode";
	memcpy(&header, take(&reader, 1, sizeof(header)), sizeof(header));
	if (header.version != FILE_VERSION || header.isa_version != VSIMT_ISA_VERSION ||
	    header.reserved)
		ptx_fail(escape, EINVAL, "the bytecode file has version %u.%u; this vsimt reads %u.%u",
			 header.version, header.isa_version, FILE_VERSION, VSIMT_ISA_VERSION);
	for (uint32_t i = 0; i < header.nr_tables; i++)
		read_table(&reader, tables);
	if (reader.left)
		ptx_fail(escape, EINVAL, "the bytecode file is damaged: it goes on past its tables");
}

int vsimt_ptx_read(const char *name, const void *contents, size_t size,
		   struct vsimt_ptx_module **module, struct vsimt_ptx_error *error)
{
	struct vsimt_ptx_source source = { name, contents, size };

	if (size >= strlen(FILE_MAGIC) && !memcmp(contents, FILE_MAGIC, strlen(FILE_MAGIC)))
		return ptx_make_module(read_file, &source, module, error);
	return vsimt_ptx_translate(&source, 1, module, error);
}

int vsimt_ptx_read_file(const char *path, struct vsimt_ptx_source *source,
			struct vsimt_ptx_error *error)
{
	FILE *file = fopen(path, "re");
	size_t size = 0, room = 0;
	int err = file ? 0 : errno;
	char *text = NULL, *grown;

	while (!err && size == room) {
		room = ptx_min(2 * room + READ_CHUNK, PTX_MAX_TEXT + 1);
		grown = realloc(text, room);
		if (!grown) {
			err = ENOMEM;
			break;
		}
		text = grown;
		size += fread(text + size, 1, room - size, file);
		err = ferror(file) ? errno : size > PTX_MAX_TEXT ? E2BIG : 0;
	}
	if (file)
		fclose(file);
	*source = (struct vsimt_ptx_source){ path, err ? NULL : text, size };
	if (!err)
		return 0;
	free(text);
	if (error) {
		error->line = 0;
		snprintf(error->message, sizeof(error->message), "%s: %s", path,
			 err == E2BIG ? "larger than 256 MiB" : strerror(err));
	}
	return -err;
}

int vsimt_ptx_open(const char *path, struct vsimt_ptx_module **module, struct vsimt_ptx_error *error)
{
	struct vsimt_ptx_source source;
	int err = vsimt_ptx_read_file(path, &source, error);

	*module = NULL;
	if (!err)
		err = vsimt_ptx_read(path, source.text, source.size, module, error);
	free((void *)source.text);
	return err;
}

static void write_table(FILE *file, uint32_t number, const void *entries, size_t size, size_t count)
{
	fwrite(&(struct table_header){ number, size, count }, sizeof(struct table_header), 1, file);
	if (count)
		fwrite(entries, size, count, file);
}

int vsimt_ptx_store(const struct vsimt_ptx_module *module, void **contents, size_t *size)
{
	struct file_header header = { FILE_MAGIC, FILE_VERSION, VSIMT_ISA_VERSION, 0, 0 };
	const struct ptx_tables *tables = ptx_tables_of(module);
	uint32_t number = 0;
	char *buffer = NULL;
	FILE *file = open_memstream(&buffer, size);
	bool failed;

	if (!file)
		return -ENOMEM;
#define COUNT_TABLE(name, type)	header.nr_tables++;
	PTX_TABLES(COUNT_TABLE)
	fwrite(&header, sizeof(header), 1, file);
#define WRITE_TABLE(name, type) \
	write_table(file, ++number, tables->name.at, sizeof(type), tables->name.count);
	PTX_TABLES(WRITE_TABLE)
	failed = ferror(file);
	if (fclose(file) || failed) {
		free(buffer);
		return -ENOMEM;
	}
	*contents = buffer;
	return 0;
}
