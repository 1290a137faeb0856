// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The file of a self-test, which pebs-doctor(1) describes. Without one, these do nothing. */
#include <cpuid.h>
#include <inttypes.h>
#include <sched.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/util.h"
#include "doctor/doctor.h"
#include "doctor/workload.h"
#include "events/chip.h"

/* The leaves that tell of the PMU. */
static const struct {
	unsigned int leaf, subleaves;
} leaves[] = {
	{ 0x0, 1 }, { 0x1, 1 }, { 0x7, 2 }, { 0xa, 1 }, { 0x1a, 1 }, { 0x1c, 1 }, { 0x23, 6 }
};

/* Puts all that has been written on the disk, in case the machine is about to die. */
static void sync_file(struct pebs_doctor *doctor)
{
	if ((fflush(doctor->file) || (fsync(fileno(doctor->file)) && errno != EINVAL)) &&
	    !doctor->file_error)
		doctor->file_error = pebs_errno();
}

static void save_leaves(FILE *file)
{
	unsigned int eax, ebx, ecx, edx;

	for (size_t i = 0; i < ARRAY_SIZE(leaves); i++)
		for (unsigned int subleaf = 0; subleaf < leaves[i].subleaves; subleaf++)
			if (__get_cpuid_count(leaves[i].leaf, subleaf, &eax, &ebx, &ecx, &edx))
				fprintf(file, "cpuid\t%d\t%x.%x\t%08x,%08x,%08x,%08x\n",
					sched_getcpu(), leaves[i].leaf, subleaf, eax, ebx, ecx,
					edx);
}

static void save_core_type(FILE *file, const struct pebs_core_type *type)
{
	const struct simple_pebs_info *info = &type->info;
	cpu_set_t before, own;

	CPU_ZERO(&own);
	pebs_for_each_cpu(cpu, &type->cpus)
		CPU_SET(cpu, &own);
	if (!sched_getaffinity(0, sizeof(before), &before)) {
		sched_setaffinity(0, sizeof(own), &own);
		save_leaves(file);
		sched_setaffinity(0, sizeof(before), &before);
	}
	if (info->size)
		fprintf(file,
			"driver\t%u\tcapabilities=%#llx format=%u flags=%#x counters=%#llx "
			"pebs_counters=%#llx branches=%u tsc_khz=%u\n",
			info->cpu, info->capabilities, info->format, info->flags, info->counters,
			info->pebs_counters, info->max_branches, info->tsc_khz);
}

int pebs_save_open(struct pebs_doctor *doctor, const char *path)
{
	struct utsname system = {};
	struct pebs_cpus cpus = {};
	struct pebs_chip chip;

	doctor->file = fopen(path, "we");
	if (!doctor->file)
		return pebs_fail_errno("%s", path);
	uname(&system);
	fprintf(doctor->file, "simple-pebs self-test 1\nversion\t%s\nkernel\t%s\n", pebs_version(),
		system.release);
	pebs_save_step(doctor, "cpuid");
	pebs_cpus_online(&cpus);
	if (pebs_chip_from_driver(&chip, &cpus))
		pebs_chip_from_perf(&chip, &cpus);
	for (unsigned int i = 0; i < chip.count; i++)
		save_core_type(doctor->file, &chip.types[i]);
	return 0;
}

bool pebs_save_step(struct pebs_doctor *doctor, const char *name)
{
	if (doctor->file) {
		fprintf(doctor->file, "step\t%s\n", name);
		sync_file(doctor);
	}
	return !doctor->file_error;
}

void pebs_save_diagnosis(struct pebs_doctor *doctor, const struct pebs_diagnosis *diagnosis)
{
	static const char *const words[2][3] = { { "ok", "note", "NO" },
						 { "pass", "skip", "FAIL" } };
	char text[4096];

	if (!doctor->file)
		return;
	pebs_escape(text, sizeof(text), diagnosis->text, PEBS_ESCAPE_TEXT);
	fprintf(doctor->file, "%s\t%s\t%s\n", words[diagnosis->is_test][diagnosis->kind],
		diagnosis->topic, text);
}

/* With four or five levels of page tables, and whatever flags a branch record puts on top. */
static bool may_be_kernel_address(uint64_t word)
{
	return (word >> 56 & 0x1f) == 0x1f;
}

void pebs_save_record(struct pebs_doctor *doctor, const struct pebs_sample *sample,
		      const struct pebs_loop_place *place)
{
	/* The field starts after the size. */
	const size_t skipped = offsetof(struct simple_pebs_raw, format);
	uint32_t format;
	uint64_t word;

	if (!doctor->file)
		return;
	memcpy(&format, sample->raw, sizeof(format));
	fprintf(doctor->file, "record\t%u\t%u\t%" PRIxPTR "\t%" PRIxPTR "\t%" PRIx64, sample->cpu,
		format, place->start, place->cell, sample->ip);
	for (size_t at = sizeof(struct simple_pebs_raw) - skipped, count = 0;
	     at + sizeof(word) <= sample->raw_size; at += sizeof(word)) {
		memcpy(&word, (const char *)sample->raw + at, sizeof(word));
		fprintf(doctor->file, "%c%" PRIx64, count++ ? ' ' : '\t',
			may_be_kernel_address(word) ? 0 : word);
	}
	fputc('\n', doctor->file);
}

int pebs_save_close(struct pebs_doctor *doctor, const char *path)
{
	int err;

	pebs_save_step(doctor, "end");
	err = doctor->file_error;
	if (fclose(doctor->file) && !err)
		err = pebs_errno();
	return err ? pebs_fail(err, "%s: %s", path, strerror(-err)) : 0;
}
