// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Encodes what CPUID and sysfs tell. A value that sysfs lacks, as for an offline CPU, is -1. */
#include <cpuid.h>
#include <ctype.h>
#include <dirent.h>
#include <stdlib.h>

#include "base/cpus.h"
#include "base/io.h"
#include "capture/topology.h"

#define CPUS	     "/sys/devices/system/cpu/"
#define NODES	     "/sys/devices/system/node/"
#define BLOCK_PREFIX "memory"
#define TEXT_SIZE    4096
/* perf tells the version of a section by its size, and counts on strings padded to this. */
#define STRING_ALIGN 64

enum section {
	SECTION_CPUID = 9,
	SECTION_TOTAL_MEMORY = 10,
	SECTION_CORES = 13,
	SECTION_NODES = 14,
	SECTION_MEMORY_BLOCKS = 22,
};

static void put_text(struct pebs_batch *out, const char *text)
{
	size_t length = strlen(text), size = ALIGN_UP(length + 1, STRING_ALIGN);

	pebs_put_u32(out, size);
	pebs_put(out, text, length);
	pebs_put(out, NULL, size - length);
}

/* As "GenuineIntel,6,85,4". */
static void put_cpuid(struct pebs_batch *out)
{
	unsigned int signature, unused[3], vendor[3], family, model;
	char text[64];

	__cpuid(0, unused[0], vendor[0], vendor[2], vendor[1]);
	__cpuid(1, signature, unused[0], unused[1], unused[2]);
	family = signature >> 8 & 0xf;
	model = signature >> 4 & 0xf;
	if (family >= 6)
		model |= signature >> 12 & 0xf0;
	if (family == 0xf)
		family += signature >> 20 & 0xff;
	snprintf(text, sizeof(text), "%.12s,%u,%u,%u", (const char *)vendor, family, model,
		 signature & 0xf);
	put_text(out, text);
}

/* Appends how many different lists of CPUs the files named @file hold, and those lists. */
static void put_groups(struct pebs_batch *out, const struct pebs_cpus *online, const char *file)
{
	struct pebs_cpus listed = {}, group;
	size_t start = out->size;
	char text[TEXT_SIZE];
	uint32_t count = 0;

	pebs_put_u32(out, 0);
	pebs_for_each_cpu(cpu, online) {
		if (pebs_cpus_has(&listed, cpu) ||
		    pebs_read_text(text, sizeof(text), CPUS "cpu%d/topology/%s", cpu, file) ||
		    pebs_cpus_parse(&group, text))
			continue;
		pebs_for_each_cpu(member, &group)
			pebs_cpus_add(&listed, member);
		put_text(out, text);
		count++;
	}
	if (!out->err)
		memcpy(out->at + start, &count, sizeof(count));
}

static void put_id(struct pebs_batch *out, unsigned int cpu, const char *file)
{
	char text[32];
	int err = pebs_read_text(text, sizeof(text), CPUS "cpu%u/topology/%s", cpu, file);

	pebs_put_u32(out, err ? -1 : strtol(text, NULL, 10));
}

static void put_cores(struct pebs_batch *out, const struct pebs_cpus *online, unsigned int nr_cpus)
{
	put_groups(out, online, "package_cpus_list");
	put_groups(out, online, "core_cpus_list");
	for (unsigned int cpu = 0; cpu < nr_cpus; cpu++) {
		put_id(out, cpu, "core_id");
		put_id(out, cpu, "physical_package_id");
	}
	put_groups(out, online, "die_cpus_list");
	for (unsigned int cpu = 0; cpu < nr_cpus; cpu++)
		put_id(out, cpu, "die_id");
}

static uint64_t kilobytes(const char *meminfo, const char *label)
{
	const char *at = strstr(meminfo, label);

	return at ? strtoull(at + strlen(label), NULL, 10) : 0;
}

static void put_node(struct pebs_batch *out, int node, const char *meminfo, const char *cpus)
{
	pebs_put_u32(out, node);
	pebs_put_u64(out, kilobytes(meminfo, "MemTotal:"));
	pebs_put_u64(out, kilobytes(meminfo, "MemFree:"));
	put_text(out, cpus);
}

static void put_nodes(struct pebs_batch *out, const struct pebs_cpus *online, const char *meminfo)
{
	char cpus[TEXT_SIZE], node_meminfo[TEXT_SIZE];
	struct pebs_cpus nodes;

	/* A kernel without NUMA has no such folder, and perf c2c still needs a node. */
	if (pebs_cpus_read(&nodes, NODES "online")) {
		pebs_put_u32(out, 1);
		put_node(out, 0, meminfo, pebs_cpus_format(online, cpus, sizeof(cpus)));
		return;
	}
	pebs_put_u32(out, pebs_cpus_count(&nodes));
	pebs_for_each_cpu(node, &nodes) {
		if (pebs_read_text(node_meminfo, sizeof(node_meminfo), NODES "node%d/meminfo",
				   node))
			*node_meminfo = '\0';
		if (pebs_read_text(cpus, sizeof(cpus), NODES "node%d/cpulist", node))
			*cpus = '\0';
		put_node(out, node, node_meminfo, cpus);
	}
}

/* A bit for each block of memory that @node has, after the number of bits: twice, as in perf. */
static void put_node_blocks(struct pebs_batch *out, int node)
{
	PEBS_ARRAY(uint64_t) words = {};
	const struct dirent *entry;
	char path[64];
	DIR *folder;

	snprintf(path, sizeof(path), NODES "node%d", node);
	folder = opendir(path);
	while (folder && !out->err && (entry = readdir(folder))) {
		const char *number = entry->d_name + strlen(BLOCK_PREFIX);
		unsigned long block;

		if (strncmp(entry->d_name, BLOCK_PREFIX, strlen(BLOCK_PREFIX)) != 0 ||
		    !isdigit((unsigned char)*number))
			continue;
		block = strtoul(number, NULL, 10);
		while (words.count <= block / 64 && !out->err)
			out->err = pebs_array_add(&words) ? 0 : -ENOMEM;
		if (!out->err)
			words.at[block / 64] |= BIT(block % 64);
	}
	if (folder)
		closedir(folder);
	pebs_put_u64(out, node);
	pebs_put_u64(out, 64 * words.count);
	pebs_put_u64(out, 64 * words.count);
	pebs_put(out, words.at, words.count * sizeof(*words.at));
	free(words.at);
}

/* Which physical addresses belong to each node. A kernel without memory hotplug does not tell. */
static void put_memory_blocks(struct pebs_batch *out)
{
	struct pebs_cpus nodes;
	char size[32];

	if (pebs_read_text(size, sizeof(size), "/sys/devices/system/memory/block_size_bytes") ||
	    pebs_cpus_read(&nodes, NODES "has_memory"))
		return;
	pebs_put_u64(out, 1); /* the section's version */
	pebs_put_u64(out, strtoull(size, NULL, 16));
	pebs_put_u64(out, pebs_cpus_count(&nodes));
	pebs_for_each_cpu(node, &nodes)
		put_node_blocks(out, node);
}

int pebs_topology_describe(struct pebs_stream *stream, unsigned int nr_cpus)
{
	struct pebs_batch *sections = stream->features;
	char meminfo[TEXT_SIZE];
	struct pebs_cpus online;
	int err = pebs_cpus_online(&online);

	if (err)
		return err;
	if (pebs_read_text(meminfo, sizeof(meminfo), "/proc/meminfo"))
		*meminfo = '\0';
	put_cpuid(&sections[SECTION_CPUID]);
	pebs_put_u64(&sections[SECTION_TOTAL_MEMORY], kilobytes(meminfo, "MemTotal:"));
	put_cores(&sections[SECTION_CORES], &online, nr_cpus);
	put_nodes(&sections[SECTION_NODES], &online, meminfo);
	put_memory_blocks(&sections[SECTION_MEMORY_BLOCKS]);
	for (size_t i = 0; i < PEBS_STREAM_FEATURES && !err; i++)
		err = sections[i].err;
	return err;
}
