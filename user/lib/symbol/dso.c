// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Keeps the DSOs of a recording, and the files that the user named. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/stream.h"
#include "symbol/dso.h"

static int add_given(struct pebs_dsos *dsos, const char *argument)
{
	const char *address = access(argument, F_OK) ? strrchr(argument, '@') : NULL;
	size_t length = address ? (size_t)(address - argument) : strlen(argument);
	const char *path = pebs_intern_bytes(dsos->strings, argument, length);
	struct pebs_elf elf;

	if (!path || pebs_array_reserve(&dsos->given, dsos->given.count + 1))
		return -ENOMEM;
	if (pebs_elf_open(&elf, path))
		return 0;
	dsos->given.at[dsos->given.count++] = (struct pebs_given_elf){ path, elf.id };
	pebs_elf_close(&elf);
	return 0;
}

int pebs_dsos_init(struct pebs_dsos *dsos, const struct pebs_stream *stream,
		   struct pebs_strings *strings, const struct pebs_decoder_options *options)
{
	struct stat status;
	int err = 0;

	*dsos = (struct pebs_dsos){
		.stream = stream,
		.strings = strings,
		.symfs = options->symfs ?: "",
		.kallsyms = options->kallsyms,
	};
	if (*dsos->symfs && stat(dsos->symfs, &status))
		return pebs_fail_errno("%s", dsos->symfs);
	if (*dsos->symfs && !S_ISDIR(status.st_mode))
		return pebs_fail(-ENOTDIR, "%s: the root for symbols must be a folder",
				 dsos->symfs);
	if (dsos->kallsyms && access(dsos->kallsyms, R_OK))
		return pebs_fail_errno("%s", dsos->kallsyms);
	for (size_t i = 0; !err && i < options->nr_elfs; i++)
		err = add_given(dsos, options->elfs[i]);
	return err;
}

static void free_dso(void *item)
{
	struct pebs_dso *dso = item;

	pebs_debug_info_close(dso->debug_info);
	dwarf_cfi_end(dso->eh_frame);
	if (dso->image)
		pebs_elf_close(dso->image);
	free(dso->image);
	pebs_symtab_clear(&dso->symbols);
	pebs_maps_clear(&dso->jit.lines);
	pebs_maps_clear(&dso->jit.reused);
	free(dso->loads.at);
	free(dso);
}

static void free_table(void *table)
{
	pebs_symtab_clear(table);
	free(table);
}

void pebs_dsos_forget_modules(struct pebs_dsos *dsos)
{
	pebs_hash_clear(&dsos->module_symbols, free_table);
}

void pebs_dsos_destroy(struct pebs_dsos *dsos)
{
	pebs_hash_clear(&dsos->by_key, free_dso);
	pebs_dsos_forget_modules(dsos);
	pebs_debuginfod_close(&dsos->debuginfod);
	free(dsos->given.at);
}

static bool has_key(const void *dso, const void *key)
{
	return !memcmp(dso, key, sizeof(struct pebs_dso_key));
}

int pebs_dsos_get(struct pebs_dsos *dsos, const struct pebs_dso_key *key, struct pebs_dso **dso)
{
	uint64_t hash = pebs_hash_bytes(key, sizeof(*key));
	struct pebs_dso *made;

	*dso = pebs_hash_find(&dsos->by_key, hash, has_key, key);
	if (*dso)
		return 0;
	if (dsos->by_key.count >= PEBS_MAX_DSOS)
		return pebs_fail(-E2BIG, "the recording maps more than %u files", PEBS_MAX_DSOS);
	made = calloc(1, sizeof(*made));
	if (!made || pebs_hash_add(&dsos->by_key, hash, made)) {
		free(made);
		return pebs_no_memory();
	}
	made->key = *key;
	made->number = dsos->by_key.count;
	*dso = made;
	return 0;
}

struct pebs_elf_id pebs_dso_recorded_id(const struct pebs_dsos *dsos, const struct pebs_dso *dso)
{
	const struct pebs_build_id *noted = pebs_stream_build_id(dsos->stream, dso->key.path);
	struct pebs_elf_id id = dso->key.id;

	if (!id.size && noted) {
		id.size = noted->size;
		memcpy(id.bytes, noted->id, noted->size);
	}
	return id;
}

bool pebs_dso_spell_build(char text[PEBS_DSO_BUILD_TEXT], const struct pebs_dsos *dsos,
			  const struct pebs_dso *dso)
{
	struct pebs_elf_id id = pebs_dso_recorded_id(dsos, dso);

	/* A file system uses an inode's number again, but not with the same generation. */
	snprintf(text, PEBS_DSO_BUILD_TEXT, "%" PRIx64 "/%" PRIx64, dso->key.inode,
		 dso->key.generation);
	for (size_t i = 0; i < id.size; i++)
		snprintf(text + 2 * i, PEBS_DSO_BUILD_TEXT - 2 * i, "%02x", id.bytes[i]);
	return id.size || dso->key.generation;
}

int pebs_dso_complain(struct pebs_dsos *dsos, struct pebs_dso *dso, const char *format, ...)
{
	char text[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	dso->complaint = pebs_intern(dsos->strings, text);
	return dso->complaint ? 0 : -ENOMEM;
}
