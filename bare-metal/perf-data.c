// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Samples split3 with the minimal driver, passes the records through the module's portable core,
 * and prints a perf.data in its pipe form: a header, the event, a name, a map, and the ring.
 */
#include "../module/portable/output.h"
#include "boot.h"
#include "minimal.h"

/* The program poses as one process: the core takes addresses in the lower half for user code. */
#define TASK	 (1 | 1ULL << 32)
#define TSC_KHZ	 1000000 /* so times are in cycles. A real port measures this */
#define MAX_PATH 4096

#define PERF_MAGIC	    0x32454c4946524550ULL /* "PERFILE2" */
#define RECORD_ATTR	    64
#define ATTR_WORDS	    8
#define READ_AND_EXECUTE    5
#define TYPE_RAW	    4
#define ATTR_PRECISE(level) ((u64)(level) << 15)
#define ATTR_SAMPLE_ID_ALL  BIT_ULL(18)

static struct config config;
static struct output output;
static struct perf_event_mmap_page control_page;

static struct instant now(void)
{
	u64 tsc = __builtin_ia32_rdtsc();

	return (struct instant){ .tsc = tsc, .ns = tsc };
}

void pebs_deliver(const void *records, u64 bytes)
{
	output_begin(&output, now());
	output_records(&output, records, bytes);
	output_end(&output);
}

/* The core needs this much before the first drain. Counter 1 has the only event. */
static void set_up_core(void)
{
	config.format = pebs.format;
	config.groups = RECORD_MEMORY;
	config.counters = config.pebs_counters = BIT_ULL(1);
	config.setup.sample_type = OUTPUT_BASIC_FIELDS;
	ring_init(&output.ring, &control_page, sizeof(control_page), boot_map_twice(),
		  BOOT_HUGE_PAGE, BOOT_HUGE_PAGE / 2);
	output_init(&output, &config, TSC_KHZ);
	output.task = TASK;
}

static void write_event(void)
{
	const u64 words[3 + ATTR_WORDS + 1] = {
		PERF_MAGIC,
		2 * sizeof(u64),
		ring_header(RECORD_ATTR, 0, (1 + ATTR_WORDS + 1) * sizeof(u64)),
		TYPE_RAW | (u64)ATTR_WORDS * sizeof(u64) << 32,
		pebs.code,
		PEBS_PERIOD,
		config.setup.sample_type,
		0,
		ATTR_PRECISE(pebs.format >= 2 ? 2 : 1) | ATTR_SAMPLE_ID_ALL,
	};

	boot_write(words, sizeof(words));
}

/* A record of @count words, a padded string, and the trailer of task, time and CPU. */
static void write_named(u32 type, u16 misc, const u64 *words, u64 count, const char *name)
{
	static const u64 trailer[] = { TASK, 0, 0 }, zeros;
	u64 length = 0, padding, header;

	while (name[length] && length < MAX_PATH)
		length++;
	padding = sizeof(u64) - length % sizeof(u64);
	header = ring_header(type, misc,
			     (1 + count) * sizeof(u64) + length + padding + sizeof(trailer));
	boot_write(&header, sizeof(header));
	boot_write(words, count * sizeof(u64));
	boot_write(name, length);
	boot_write(&zeros, padding);
	boot_write(trailer, sizeof(trailer));
}

/* The build id lets a reader check that it takes its symbols from the right file. */
static void write_task(const char *path)
{
	u64 map[] = { TASK, (u64)image_start, image_end - image_start, 0, sizeof(image_build_id), 0,
		      0,    READ_AND_EXECUTE };

	memcpy((u8 *)&map[4] + sizeof(u32), image_build_id, sizeof(image_build_id));
	write_named(PERF_RECORD_COMM, 0, map, 1, "bare-metal");
	write_named(PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER | PERF_RECORD_MISC_MMAP_BUILD_ID, map,
		    sizeof(map) / sizeof(map[0]), path);
}

/* The reader's side of the ring. */
static void write_ring(void)
{
	u64 head = smp_load_acquire(&control_page.data_head), tail = control_page.data_tail;

	boot_write(output.ring.data + tail % output.ring.size, head - tail);
	smp_store_release(&control_page.data_tail, head);
}

const char *program_main(const char *path)
{
	const char *obstacle = pebs_probe();

	if (obstacle)
		return obstacle;
	set_up_core();
	pebs_start();
	split3(40);
	pebs_stop();
	if (pebs.counters != config.counters)
		return "perf-data.c describes only the event on counter 1";

	write_event();
	write_task(path);
	write_ring();
	/* With room in the ring again, a last drain tells of any samples that did not fit. */
	pebs_deliver(NULL, 0);
	write_ring();
	return pebs.gaps ? "the buffer was full, so samples are missing" : NULL;
}
