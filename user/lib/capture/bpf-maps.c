// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* bpf(2) tells where each function is and how long, and /proc/kallsyms what the kernel calls it. */
#include <linux/bpf.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "capture/bpf-maps.h"
#include "sys/tables.h"
#include "sys/text-file.h"

#define MAX_FUNCTIONS 256 /* in one program */
#define NAME_SIZE     512

struct function {
	uint64_t address; /* first, for compare_addresses() */
	uint32_t length;
};

struct listing {
	struct pebs_capture *capture;
	PEBS_ARRAY(struct function) functions;
};

static int bpf(enum bpf_cmd command, union bpf_attr *attr)
{
	return syscall(SYS_bpf, command, attr, sizeof(*attr));
}

/* A program that has gone meanwhile, or is not compiled, adds nothing. */
static int add_program(struct listing *listing, uint32_t id)
{
	uint64_t addresses[MAX_FUNCTIONS] = {};
	uint32_t lengths[MAX_FUNCTIONS] = {};
	struct bpf_prog_info info = {
		.nr_jited_ksyms = MAX_FUNCTIONS,
		.jited_ksyms = (uintptr_t)addresses,
		.nr_jited_func_lens = MAX_FUNCTIONS,
		.jited_func_lens = (uintptr_t)lengths,
	};
	union bpf_attr attr;
	int fd;

	memset(&attr, 0, sizeof(attr));
	attr.prog_id = id;
	fd = bpf(BPF_PROG_GET_FD_BY_ID, &attr);
	if (fd < 0)
		return 0;
	attr.info.bpf_fd = fd;
	attr.info.info_len = sizeof(info);
	attr.info.info = (uintptr_t)&info;
	bpf(BPF_OBJ_GET_INFO_BY_FD, &attr);
	close(fd);
	for (size_t i = 0; i < MAX_FUNCTIONS && lengths[i]; i++) {
		struct function *function = pebs_array_add(&listing->functions);

		if (!function)
			return -ENOMEM;
		*function = (struct function){ addresses[i], lengths[i] };
	}
	return 0;
}

static int compare_addresses(const void *a, const void *b)
{
	return pebs_compare_numbers(*(const uint64_t *)a, *(const uint64_t *)b);
}

static int put_symbol(void *context, const char *line, size_t length)
{
	struct listing *listing = context;
	const struct function *function;
	struct pebs_kallsyms_line symbol;
	char name[NAME_SIZE];
	struct pebs_side side = { .type = PERF_RECORD_KSYMBOL, .name = name };

	if (!pebs_tables_parse_kallsyms(&symbol, line, length) ||
	    !pebs_span_is(symbol.module, "[bpf]"))
		return 0;
	function = bsearch(&symbol.address, listing->functions.at, listing->functions.count,
			   sizeof(*function), compare_addresses);
	if (!function)
		return 0;
	snprintf(name, sizeof(name), "%.*s", (int)symbol.name.length, symbol.name.at);
	side.ksymbol.address = function->address;
	side.ksymbol.length = function->length;
	side.ksymbol.type = PERF_RECORD_KSYMBOL_TYPE_BPF;
	return pebs_capture_put(listing->capture, &side, 0);
}

int pebs_bpf_maps_put(struct pebs_capture *capture)
{
	struct listing listing = { .capture = capture };
	union bpf_attr next;
	int err = 0;

	memset(&next, 0, sizeof(next));
	for (; !err && !bpf(BPF_PROG_GET_NEXT_ID, &next); next.start_id = next.next_id)
		err = add_program(&listing, next.next_id);
	if (!err && listing.functions.count) {
		qsort(listing.functions.at, listing.functions.count, sizeof(struct function),
		      compare_addresses);
		err = pebs_text_file_read("/proc/kallsyms", put_symbol, &listing);
	}
	free(listing.functions.at);
	return err;
}
