/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The kernel's and JIT compilers' tables of addresses, one line at a time. */
#ifndef PEBS_SYS_TABLES_H
#define PEBS_SYS_TABLES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * Each parser takes one line, with or without its end, and gives false if it is malformed. It
 * needs no NUL, and the names that it gives point into the line and have none.
 */
struct pebs_span {
	const char *at;
	size_t length;
};

/* /proc/PID/maps */
struct pebs_maps_line {
	uint64_t start, end, offset, inode;
	uint32_t major, minor;
	uint32_t prot;	       /* PROT_* */
	uint32_t flags;	       /* MAP_SHARED or MAP_PRIVATE */
	struct pebs_span path; /* empty for anonymous memory; keeps any " (deleted)" */
};

bool pebs_tables_parse_maps(struct pebs_maps_line *out, const char *line, size_t length);

/* /proc/kallsyms, System.map */
struct pebs_kallsyms_line {
	uint64_t address;
	char type;
	struct pebs_span name;
	struct pebs_span module; /* with its brackets; empty for the kernel itself */
};

bool pebs_tables_parse_kallsyms(struct pebs_kallsyms_line *out, const char *line, size_t length);

/* /proc/modules */
struct pebs_modules_line {
	struct pebs_span name;
	uint64_t address, size;
};

bool pebs_tables_parse_modules(struct pebs_modules_line *out, const char *line, size_t length);

/* /tmp/perf-PID.map */
struct pebs_jit_line {
	uint64_t address, size;
	struct pebs_span name;
};

bool pebs_tables_parse_jit(struct pebs_jit_line *out, const char *line, size_t length);

bool pebs_span_is(struct pebs_span span, const char *text);

#endif
