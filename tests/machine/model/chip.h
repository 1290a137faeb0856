/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What tells one emulated chip from another. */
#ifndef MODEL_CHIP_H
#define MODEL_CHIP_H

#include <stdbool.h>

#include "bits.h"
#include "control.h"

/* A counter's number is that of its bit in GLOBAL_CTRL. */
#define FIXED0		 32
#define GENERAL_COUNTERS BITS(FIXED0 - 1, 0)
#define COUNTER_BITS	 48

#define FORMAT_ARCHITECTURAL 0xf

enum lbr_format {
	LBR_NONE = 0,
	LBR_FLAGS = 3, /* 16 entries; the top bit of the source says "mispredicted" */
	LBR_INFO = 5,
	LBR_INFO2 = 7,
	LBR_ARCHITECTURAL = 0x3f,
};

enum event_kind {
	EVENT_NONE,
	EVENT_INSN, /* instructions, which also stand in for cycles and uops */
	EVENT_BRANCH,
	EVENT_TAKEN_BRANCH,
	EVENT_MISPREDICT,
	EVENT_FRONTEND, /* a mispredict, if PEBS_FRONTEND selects anything */
	EVENT_LOAD,
	EVENT_SLOW_LOAD, /* slower than PEBS_LD_LAT; has a data source */
	EVENT_L3_MISS,
	EVENT_STORE,
	EVENT_SOURCED_STORE,
	EVENT_AUXILIARY, /* never counts */
	EVENT_KINDS,
};

struct event {
	uint16_t code; /* umask and event */
	enum event_kind kind;
	uint32_t pebs_counters; /* the general counters that may sample it; 0 for all */
};

enum core_flag {
	CORE_ADDRESSES = 1 << 0,     /* plain loads and stores record their address */
	CORE_LOAD_LATENCY = 1 << 1,  /* has PEBS_LD_LAT */
	CORE_PRECISE_STORE = 1 << 2, /* has bit 63 of PEBS_ENABLE */
	CORE_SPLIT_LATENCY = 1 << 3, /* instruction and cache latency share a word */
	CORE_AUXILIARY = 1 << 4,     /* data sources need the auxiliary event */
	CORE_METRICS = 1 << 5,	     /* has PERF_METRICS */
	CORE_RETIRE_LATENCY = 1 << 6,
	CORE_NARROW_WRITES = 1 << 7, /* lacks the full-width aliases of the counters */
	CORE_ATOM = 1 << 8,
};

struct core {
	uint64_t counters;
	uint64_t pebs_counters;
	uint64_t pdist_counters;      /* record the event that overflows them, not the next */
	uint64_t reloadable_counters; /* have CFG_B, which makes other counters reload them */
	uint32_t frontend_bits;	      /* of PEBS_FRONTEND */
	unsigned int flags;
	unsigned int native_model;
	const struct event *events; /* beyond those that all cores share */
	const uint8_t *sources;	    /* data source codes, by enum model_level */
	uint8_t modified_source;    /* the code of a line that another core has modified */
};

struct chip {
	const char *name;
	uint32_t signature;
	unsigned int version; /* of architectural performance monitoring */
	unsigned int format;  /* of PEBS records */
	enum lbr_format lbr;
	const struct core *core;
	const struct core *small_core; /* a hybrid's second half of the CPUs */
	bool extended_leaf;	       /* has CPUID leaf 0x23 */
};

const struct chip *chip_find(const char *name);
/* Sets @words to EAX, EBX, ECX and EDX, if @leaf is one of those that describe the PMU. */
bool leaves_describe(const struct chip *chip, const struct core *core, uint32_t leaf,
		     uint32_t subleaf, uint32_t words[4]);
/* Never NULL: an event that the model does not know is of EVENT_NONE. */
const struct event *core_event(const struct core *core, uint64_t evtsel);

static inline bool chip_is_architectural(const struct chip *chip)
{
	return chip->format == FORMAT_ARCHITECTURAL;
}

static inline bool chip_is_adaptive(const struct chip *chip)
{
	return chip->format >= 4 && !chip_is_architectural(chip);
}

#endif
