// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Tells where the kernel and its modules are, and the build ids of those and of the vdso. */
#include <inttypes.h>
#include <stdlib.h>

#include "capture/bpf-maps.h"
#include "capture/kernel-maps.h"
#include "capture/options.h"
#include "sys/elf-file.h"
#include "sys/tables.h"
#include "sys/text-file.h"

#define MODULE_NAME_SIZE 64
#define KERNEL_CODE	 ": Kernel code"

struct module {
	uint64_t start, size;
	char name[MODULE_NAME_SIZE];
};

struct modules {
	struct module *at;
	size_t count, capacity;
};

struct kernel_text {
	uint64_t start, size;
};

static int read_iomem_line(void *context, const char *line, size_t length)
{
	struct kernel_text *text = context;
	uint64_t first;
	char *dash;

	if (!memmem(line, length, KERNEL_CODE, strlen(KERNEL_CODE)))
		return 0;
	first = strtoull(line, &dash, 16);
	if (first && *dash == '-')
		text->size = strtoull(dash + 1, NULL, 16) - first + 1;
	return 1;
}

static int read_kallsyms_line(void *context, const char *line, size_t length)
{
	struct kernel_text *text = context;
	struct pebs_kallsyms_line symbol;

	if (!pebs_tables_parse_kallsyms(&symbol, line, length))
		return 0;
	if (pebs_span_is(symbol.name, "_text")) {
		text->start = symbol.address;
		return !text->start || text->size;
	}
	if (pebs_span_is(symbol.name, "_etext"))
		text->size = symbol.address - text->start;
	return text->start && text->size;
}

/* False if the kernel hides its addresses. */
static bool find_text(struct kernel_text *text)
{
	/*
	 * Only root gets the size from there. It spares us most of /proc/kallsyms, which is
	 * slow.
	 */
	pebs_text_file_read("/proc/iomem", read_iomem_line, text);
	pebs_text_file_read("/proc/kallsyms", read_kallsyms_line, text);
	return text->start && text->size;
}

static int put_kernel_map(struct pebs_capture *capture, const char *name, uint64_t start,
			  uint64_t size, uint64_t offset)
{
	struct pebs_side side = {
		.type = PERF_RECORD_MMAP,
		.misc = PERF_RECORD_MISC_KERNEL,
		.pid = UINT32_MAX,
		.name = name,
		.mmap = { .start = start, .length = size, .offset = offset },
	};

	return pebs_capture_put(capture, &side, 0);
}

static int note_build_id(struct pebs_capture *capture, const char *name, const char *notes)
{
	struct pebs_elf_id id;

	if (!pebs_elf_id_read(&id, notes))
		return 0;
	return pebs_stream_add_build_id(&capture->stream, name, PERF_RECORD_MISC_KERNEL, id.bytes,
					id.size);
}

static int add_module(void *modules, const char *line, size_t length)
{
	struct pebs_modules_line parsed;
	struct module *module;

	if (!pebs_tables_parse_modules(&parsed, line, length) || !parsed.address)
		return 0;
	module = pebs_array_add((struct modules *)modules);
	if (!module)
		return -ENOMEM;
	module->start = parsed.address;
	module->size = parsed.size;
	snprintf(module->name, sizeof(module->name), "%.*s", (int)parsed.name.length,
		 parsed.name.at);
	return 0;
}

static int compare_modules(const void *a, const void *b)
{
	const struct module *first = a, *second = b;

	return (first->start > second->start) - (first->start < second->start);
}

static int map_modules(struct pebs_capture *capture)
{
	char name[MODULE_NAME_SIZE + 2], notes[MODULE_NAME_SIZE + 64];
	struct modules modules = {};
	int err = pebs_text_file_read("/proc/modules", add_module, &modules);

	if (modules.count)
		qsort(modules.at, modules.count, sizeof(*modules.at), compare_modules);
	for (size_t i = 0; i < modules.count && !err; i++) {
		struct module *module = &modules.at[i];

		/* The size includes the module's data, which since Linux 6.4 lies elsewhere. */
		if (i + 1 < modules.count)
			module->size = MIN(module->size, module[1].start - module->start);
		snprintf(name, sizeof(name), "[%s]", module->name);
		snprintf(notes, sizeof(notes), "/sys/module/%s/notes/.note.gnu.build-id",
			 module->name);
		err = put_kernel_map(capture, name, module->start, module->size, 0) ?:
			      note_build_id(capture, name, notes);
	}
	free(modules.at);
	return err;
}

static int note_vdso(struct pebs_capture *capture)
{
	struct pebs_elf vdso;
	int err = 0;

	if (pebs_elf_open_vdso(&vdso))
		return 0;
	if (vdso.id.size)
		err = pebs_stream_add_build_id(&capture->stream, "[vdso]", PERF_RECORD_MISC_USER,
					       vdso.id.bytes, vdso.id.size);
	pebs_elf_close(&vdso);
	return err;
}

int pebs_kernel_maps_put(struct pebs_capture *capture)
{
	int err = note_vdso(capture);
	struct kernel_text text = {};

	if (err || !pebs_options_sample_kernel(capture))
		return err;
	if (!find_text(&text))
		return pebs_capture_note(capture, "kernel samples get no names: that needs "
						  "CAP_SYSLOG, and kernel.kptr_restrict below 2");
	err = put_kernel_map(capture, PEBS_KERNEL_NAME "_text", text.start, text.size, text.start);
	err = err ?: note_build_id(capture, PEBS_KERNEL_NAME, "/sys/kernel/notes");
	return err ?: map_modules(capture) ?: pebs_bpf_maps_put(capture);
}
