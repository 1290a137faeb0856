// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Reads kallsyms, and relocates it to the boot that was recorded. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/io.h"
#include "base/job.h"
#include "base/text.h"
#include "symbol/find-file.h"
#include "symbol/host.h"
#include "symbol/kernel.h"
#include "sys/tables.h"
#include "sys/text-file.h"

/* kallsyms has no sizes. This is more than any function or variable has. */
#define MAX_SYMBOL_SIZE (64U << 20)

#define USE_KALLSYMS "give --kallsyms a copy of the recording machine's /proc/kallsyms"

/* A job fills the tables, and touches nothing else. */
struct pebs_kallsyms {
	const struct pebs_dso *kernel;
	int fd;
	const char *problem; /* without a descriptor */
	struct pebs_job job;
	struct pebs_symtab symbols;
	struct pebs_text module_lines;
};

static struct pebs_symtab *find_module(const struct pebs_dsos *dsos, const char *name)
{
	return pebs_hash_find(&dsos->module_symbols, pebs_hash_number((uintptr_t)name), NULL, NULL);
}

static struct pebs_symtab *get_module(struct pebs_dsos *dsos, struct pebs_span module)
{
	const char *name = pebs_intern_bytes(dsos->strings, module.at, module.length);
	struct pebs_symtab *table = name ? find_module(dsos, name) : NULL;

	if (table || !name)
		return table;
	table = calloc(1, sizeof(*table));
	if (table &&
	    !pebs_hash_add(&dsos->module_symbols, pebs_hash_number((uintptr_t)name), table))
		return table;
	free(table);
	pebs_no_memory();
	return NULL;
}

/* False for a line that is of no use. */
static bool parse_line(struct pebs_kallsyms_line *line, struct pebs_symtab_entry *entry,
		       const char *text, size_t length)
{
	if (!pebs_tables_parse_kallsyms(line, text, length) || !line->address)
		return false;
	*entry = (struct pebs_symtab_entry){ .start = line->address,
					     .size = MAX_SYMBOL_SIZE,
					     .is_label = true,
					     .is_variable = strchr("dDbBrR", line->type) };
	return entry->is_variable || strchr("tTwW", line->type);
}

static int add_line(void *context, const char *text, size_t length)
{
	struct pebs_kallsyms *file = context;
	struct pebs_symtab_entry entry;
	struct pebs_kallsyms_line line;

	if (!parse_line(&line, &entry, text, length))
		return 0;
	if (!line.module.length)
		return pebs_symtab_add_named(&file->symbols, entry, line.name.at, line.name.length);
	if (pebs_text_room(&file->module_lines, length)) {
		pebs_text_bytes(&file->module_lines, text, length);
		pebs_text_word(&file->module_lines, text[length - 1] == '\n' ? "" : "\n");
	}
	return file->module_lines.err;
}

static int add_modules(struct pebs_dsos *dsos, const struct pebs_text *lines)
{
	int err = 0;

	for (size_t at = 0, length; !err && at < lines->count; at += length + 1) {
		struct pebs_symtab_entry entry;
		struct pebs_kallsyms_line line;
		struct pebs_symtab *table;

		length = (const char *)rawmemchr(lines->at + at, '\n') - (lines->at + at);
		if (!parse_line(&line, &entry, lines->at + at, length))
			continue;
		table = get_module(dsos, line.module);
		err = table ? pebs_symtab_add_named(table, entry, line.name.at, line.name.length) :
			      -ENOMEM;
	}
	return err;
}

/* 0 if there is no such symbol. */
static uint64_t address_of(const struct pebs_symtab *table, const char *name)
{
	for (size_t i = 0; i < table->entries.count; i++)
		if (!strcmp(table->names.at + table->entries.at[i].name, name))
			return table->entries.at[i].start;
	return 0;
}

/* Whether the recorded mapping ends just where one of this kernel's parts does. */
static bool has_shape(const struct pebs_dsos *dsos, const struct pebs_symtab *table)
{
	static const char *const ends[] = { "_etext", "_edata", "_end" };
	uint64_t length = dsos->kernel->seen.end - dsos->kernel->key.base;

	for (size_t i = 0; i < ARRAY_SIZE(ends); i++)
		if (address_of(table, ends[i]) - address_of(table, dsos->kernel_anchor) == length)
			return true;
	return false;
}

/* Gives NULL, or what is wrong with the table. */
static const char *check_table(struct pebs_dsos *dsos, const struct pebs_symtab *table)
{
	uint64_t base = dsos->kernel->key.base;

	if (!table->entries.count && dsos->kallsyms_is_live)
		return "/proc/kallsyms hides its addresses; run as root, or lower "
		       "kernel.kptr_restrict";
	if (!table->entries.count)
		return "the kallsyms file has no addresses; copy /proc/kallsyms as root";
	if (base && !address_of(table, dsos->kernel_anchor))
		return "the kallsyms file lacks the symbol at which the kernel starts";
	if (dsos->kallsyms_is_live && pebs_host_kernel_match(dsos) == PEBS_KERNEL_UNTOLD &&
	    !has_shape(dsos, table))
		return "the recording does not say which kernel ran; " USE_KALLSYMS;
	dsos->kallsyms_is_same_boot = !base || address_of(table, dsos->kernel_anchor) == base;
	return NULL;
}

/* Gives a descriptor, or -1 and the reason. */
static int open_kallsyms(struct pebs_dsos *dsos, const char **problem)
{
	struct pebs_elf_id id = pebs_dso_recorded_id(dsos, dsos->kernel);
	char path[PATH_MAX];

	*problem = "kallsyms cannot be read; " USE_KALLSYMS;
	if (dsos->kallsyms)
		return open(dsos->kallsyms, O_RDONLY | O_CLOEXEC);
	if (!dsos->kernel->key.base) {
		*problem = "the recording does not say where the kernel was; if it comes from this "
			   "boot, give --kallsyms /proc/kallsyms";
		return -1;
	}
	if (pebs_host_kernel_match(dsos) != PEBS_KERNEL_OTHER) {
		dsos->kallsyms_is_live = true;
		return open("/proc/kallsyms", O_RDONLY | O_CLOEXEC);
	}
	*problem = "another kernel runs here; " USE_KALLSYMS;
	return pebs_find_in_cache(path, &id, "kallsyms") ? pebs_open_regular(path) : -1;
}

/* Nothing follows the last symbol to end it. */
static int close_table(struct pebs_symtab *table)
{
	struct pebs_symtab_entry *last;
	int err = pebs_symtab_sort(table);

	table->last_wins = true;
	if (err || !table->entries.count)
		return err;
	last = &table->entries.at[table->entries.count - 1];
	last->size = 2 * PAGE_BYTES - last->start % PAGE_BYTES;
	return 0;
}

static int read_lines(void *context)
{
	struct pebs_kallsyms *file = context;

	return pebs_text_file_each_line(file->fd, add_line, file) ?: close_table(&file->symbols);
}

void pebs_kernel_stop_reading(struct pebs_dsos *dsos)
{
	struct pebs_kallsyms *file = dsos->kallsyms_file;

	if (!file)
		return;
	pebs_job_finish(&file->job);
	if (file->fd >= 0)
		close(file->fd);
	pebs_symtab_clear(&file->symbols);
	free(file->module_lines.at);
	free(file);
	dsos->kallsyms_file = NULL;
}

static struct pebs_kallsyms *start_reading(struct pebs_dsos *dsos)
{
	struct pebs_kallsyms *file = dsos->kallsyms_file;

	if (file && file->kernel == dsos->kernel)
		return file;
	pebs_kernel_stop_reading(dsos);
	dsos->kallsyms_file = file = calloc(1, sizeof(*file));
	if (!file)
		return NULL;
	file->kernel = dsos->kernel;
	file->fd = open_kallsyms(dsos, &file->problem);
	if (file->fd >= 0)
		pebs_job_start(&file->job, read_lines, file);
	return file;
}

bool pebs_kernel_read_ahead(struct pebs_dsos *dsos, const struct pebs_dso *dso)
{
	if (dso->tried_symbols || dsos->tried_kallsyms ||
	    (dso != dsos->kernel && dso->key.kind != PEBS_DSO_MODULE))
		return false;
	return start_reading(dsos) && dsos->kallsyms_file->fd >= 0;
}

static int read_kallsyms(struct pebs_dsos *dsos)
{
	struct pebs_dso *kernel = dsos->kernel;
	struct pebs_kallsyms *file;
	const char *problem;
	int err;

	if (dsos->tried_kallsyms)
		return 0;
	dsos->tried_kallsyms = true;
	file = start_reading(dsos);
	if (!file)
		return pebs_no_memory();
	err = pebs_job_finish(&file->job) ?: add_modules(dsos, &file->module_lines);
	problem = file->fd < 0 ? file->problem : check_table(dsos, &file->symbols);
	if (!err && !problem && !kernel->symbols.entries.count) {
		kernel->symbols = file->symbols;
		file->symbols = (struct pebs_symtab){ 0 };
	}
	pebs_kernel_stop_reading(dsos);
	if (err || !problem)
		return err;
	pebs_dsos_forget_modules(dsos);
	return pebs_dso_complain(dsos, kernel, "%s", problem);
}

int pebs_kernel_load(struct pebs_dsos *dsos, struct pebs_dso *dso)
{
	int err = dso->symbols.entries.count || dso != dsos->kernel ? 0 : read_kallsyms(dsos);

	if (!dso->key.base || !dso->symbols.entries.count)
		return err;
	dso->shift = address_of(&dso->symbols, dsos->kernel_anchor);
	if (dso->shift)
		return err;
	pebs_symtab_clear(&dso->symbols);
	return pebs_dso_complain(dsos, dso, "its file has no symbol %s", dsos->kernel_anchor);
}

struct loaded_module {
	char name[NAME_MAX + 1];
	uint64_t address;
};

static int match_module(void *context, const char *text, size_t length)
{
	struct loaded_module *module = context;
	struct pebs_modules_line line;

	if (!pebs_tables_parse_modules(&line, text, length) ||
	    !pebs_span_is(line.name, module->name))
		return 0;
	module->address = line.address;
	return 1;
}

/* Where the recorded module is loaded now; 0 if it is not. Only a build id allows a move. */
static uint64_t live_address(const struct pebs_dsos *dsos, const struct pebs_dso *dso)
{
	struct pebs_elf_id recorded = pebs_dso_recorded_id(dsos, dso), running;
	struct loaded_module module = { 0 };
	char notes[PATH_MAX];

	snprintf(module.name, sizeof(module.name), "%.*s", (int)strlen(dso->name) - 2,
		 dso->name + 1);
	pebs_text_file_read("/proc/modules", match_module, &module);
	snprintf(notes, sizeof(notes), "/sys/module/%s/notes/.note.gnu.build-id", module.name);
	if (module.address && recorded.size && pebs_elf_id_read(&running, notes))
		return pebs_elf_id_equal(&recorded, &running) ? module.address : 0;
	return module.address == dso->key.base ? module.address : 0;
}

/* A copy of kallsyms does not say where a module began: its first function must be there. */
static uint64_t copied_address(const struct pebs_dsos *dsos, const struct pebs_dso *dso,
			       const struct pebs_symtab *table)
{
	for (size_t i = 0; dsos->kallsyms_is_same_boot && i < table->entries.count; i++)
		if (table->entries.at[i].start - dso->key.base < PAGE_BYTES)
			return dso->key.base;
	return 0;
}

int pebs_kernel_load_module(struct pebs_dsos *dsos, struct pebs_dso *dso)
{
	int err = read_kallsyms(dsos);
	const struct pebs_symtab *table = find_module(dsos, dso->name);

	/* Without kallsyms, the kernel's own complaint says it all. */
	if (err || !dsos->module_symbols.count)
		return err;
	if (table)
		dso->shift = dsos->kallsyms_is_live ? live_address(dsos, dso) :
						      copied_address(dsos, dso, table);
	if (!table || !dso->shift)
		return pebs_dso_complain(dsos, dso,
					 "it was unloaded or moved since; " USE_KALLSYMS);
	/* A module that was loaded twice is two DSOs. */
	for (size_t i = 0; !err && i < table->entries.count; i++) {
		const char *name = table->names.at + table->entries.at[i].name;

		err = pebs_symtab_add_named(&dso->symbols, table->entries.at[i], name,
					    strlen(name));
	}
	return err ?: close_table(&dso->symbols);
}
