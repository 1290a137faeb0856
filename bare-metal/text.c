// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Samples split3 with the minimal driver, and prints "COUNTER: HEX_IP" lines. That is dumper's
 * text, with the counter in the place of the CPU.
 */
#include "boot.h"
#include "minimal.h"

#define MAX_SAMPLES 65536

/* A serial port is too slow for an NMI, so the samples wait here. */
static struct pebs_sample samples[MAX_SAMPLES];
static u64 nr_samples;

void pebs_deliver(const void *records, u64 bytes)
{
	for (u64 at = 0; at < bytes; nr_samples++)
		at += pebs_decode((const char *)records + at, &samples[nr_samples % MAX_SAMPLES]);
}

static void print_line(unsigned int counter, u64 ip)
{
	char line[] = "0: 0000000000000000\n";

	line[0] += counter;
	for (int i = 0; i < 16; i++)
		line[18 - i] = "0123456789abcdef"[ip >> 4 * i & 15];
	boot_write(line, sizeof(line) - 1);
}

static void print_sample(const struct pebs_sample *sample)
{
	for (unsigned int counter = 0; sample->counters >> counter; counter++)
		if (sample->counters >> counter & 1)
			print_line(counter, sample->ip);
}

const char *program_main(const char *path)
{
	const char *obstacle = pebs_probe();
	u64 nameless = 0;

	(void)path;
	if (obstacle)
		return obstacle;
	pebs_start();
	split3(40);
	pebs_stop();
	if (nr_samples > MAX_SAMPLES)
		return "there are more samples than room for them";
	for (u64 i = 0; i < nr_samples; i++) {
		print_sample(&samples[i]);
		nameless += !samples[i].counters;
	}
	if (nameless)
		boot_say("records that named several counters, or none, were left out");
	return pebs.gaps ? "the buffer was full, so samples are missing" : NULL;
}
