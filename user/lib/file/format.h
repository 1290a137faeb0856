/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The layout of perf.data, and what we add to it. docs/file-formats.md describes both. */
#ifndef PEBS_FILE_FORMAT_H
#define PEBS_FILE_FORMAT_H

#include "record/types.h"

#define PEBS_PERF_MAGIC	       "PERFILE2"
#define PEBS_PERF_MAGIC_SIZE   8
#define PEBS_PERF_FEATURE_BITS 256

/* perf refuses an attr longer than its own: write Linux 6.1's, or this system's if older. */
#ifdef PERF_ATTR_SIZE_VER7
#define PEBS_PERF_ATTR_SIZE PERF_ATTR_SIZE_VER7
#else
#define PEBS_PERF_ATTR_SIZE PERF_ATTR_SIZE_VER6
#endif

struct pebs_section {
	uint64_t offset, size;
};

/* The pipe form has only the first two members. */
struct pebs_perf_header {
	char magic[PEBS_PERF_MAGIC_SIZE];
	uint64_t size;
	uint64_t attr_size; /* of an attr together with the section that lists its ids */
	struct pebs_section attrs, data, unused;
	uint64_t features[PEBS_PERF_FEATURE_BITS / 64];
};

#define PEBS_PIPE_HEADER_SIZE offsetof(struct pebs_perf_header, attr_size)

/* The fact that a feature holds as its one string, or NULL. */
static inline const char *pebs_feature_fact(unsigned int feature)
{
	switch (feature) {
	case PEBS_FEATURE_HOSTNAME:
		return "hostname";
	case PEBS_FEATURE_OSRELEASE:
		return "kernel";
	case PEBS_FEATURE_ARCH:
		return "arch";
	case PEBS_FEATURE_CPUDESC:
		return "cpu";
	default:
		return NULL;
	}
}

/* PEBS_RECORD_BUILD_ID: a pid, this many bytes for the id, and the path. */
#define PEBS_BUILD_ID_ROOM 24
/* With this in its misc, the byte after the longest id holds the id's size. */
#define PEBS_MISC_BUILD_ID_SIZE (1U << 15)
/* PEBS_RECORD_EVENT_UPDATE: the kind that names the event. */
#define PEBS_UPDATE_NAME 2

/*
 * Our notes are PEBS_RECORD_EVENT_TYPE records, which perf has long passed over in silence. In
 * place of an event's number they have one of these tags, and then a string.
 */
#define PEBS_NOTE_BEGIN 0x6e67656273626570ULL /* "pebsbegn": "KIND VERSION" */
#define PEBS_NOTE_FACT	0x7463616673626570ULL /* "pebsfact": "KEY=VALUE" */
#define PEBS_NOTE_END	0x656e6f6473626570ULL /* "pebsdone": the writer finished */

#define PEBS_KIND_DATA	    "data"
#define PEBS_KIND_META	    "meta"
#define PEBS_FORMAT_VERSION 1
/* Only a FILE.meta with periods has this one, which keeps older readers from ignoring them. */
#define PEBS_PERIODS_VERSION 2

#define PEBS_META_SUFFIX ".meta"

/* In FILE.meta, the body of a PERF_RECORD_AUX that locates a run of IPs in FILE. */
struct pebs_run_note {
	uint64_t offset, size;
	uint64_t check;	 /* in the place of the flags */
	uint64_t period; /* only from PEBS_PERIODS_VERSION; 0 for the event's own */
};

/*
 * Hashes of a run's first and last IP, above the flags that perf looks at, which tie the two files
 * together.
 */
static inline uint64_t pebs_run_check(uint64_t first_ip, uint64_t last_ip)
{
	const uint64_t multiplier = 0x9e3779b97f4a7c15ULL;

	return (first_ip * multiplier) >> 40 << 16 | (last_ip * multiplier) >> 40 << 40;
}

#define PEBS_RUN_CHECK_FIRST 0xffffff0000ULL /* the bits that depend on the first IP */

/* The most IPs in one SIMPLE_PEBS_RECORD_IPS, and so in one run. */
#define PEBS_MAX_RUN ((PEBS_MAX_RECORD_SIZE - sizeof(struct simple_pebs_ips)) / sizeof(uint64_t))

/* The fields that a run gives to its samples. */
#define PEBS_RUN_FIELDS                                                                 \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | \
	 PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD)

/* The pid and tid of samples whose task is not known. */
#define PEBS_UNKNOWN_TASK UINT32_MAX

#endif
