/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* An open event, as the files of this folder see it. */
#ifndef PEBS_PERF_PERF_H
#define PEBS_PERF_PERF_H

#include <pebs.h>
#include <pthread.h>

#include "record/ring.h"

/* With room for the fields of headers that are newer than ours. */
union pebs_any_attr {
	struct perf_event_attr attr;
	char bytes[256];
};

struct pebs_perf {
	int fd;
	char *name;
	pid_t pid;
	int cpu;
	pthread_t opener;
	union pebs_any_attr any;

	struct perf_event_mmap_page *page; /* the ring's, or mapped alone; NULL if neither */
	struct pebs_ring ring;
	const char *aux;
	size_t aux_size;
	size_t aux_given; /* bytes that the caller is still looking at */
};

int pebs_attr_copy(union pebs_any_attr *copy, const struct perf_event_attr *attr);

/* What opening @attr for this thread gives: 0 or an error. */
int pebs_perf_try(struct perf_event_attr attr);

/* Sets pebs_error() to the reason why perf_event_open() gave @err, and returns @err. */
int pebs_perf_explain(const struct pebs_perf *perf, const struct pebs_perf_options *options,
		      int err);

/* The likeliest reason why @perf cannot write to the ring of @output. */
const char *pebs_perf_output_conflict(const struct pebs_perf *perf, const struct pebs_perf *output);

/* Sets the state and the value from the raw count and the times. */
void pebs_count_scale(struct pebs_count *count, uint64_t read_format);

/* Stores @count in the caller's array, whose elements may be of another size than ours. */
int pebs_count_store(struct pebs_count *counts, unsigned int index, const struct pebs_count *count);

void pebs_perf_unmap(struct pebs_perf *perf);

#endif
