// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The doctor's view of the hardware: vendor, hypervisor, debug store and record format. */
#include <cpuid.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/io.h"
#include "base/util.h"
#include "doctor/doctor.h"
#include "events/chip.h"
#include "sys/kernel-log.h"

#define HAS_DEBUG_STORE	 BIT(21) /* in EDX of CPUID leaf 1 */
#define HAS_HYPERVISOR	 BIT(31) /* in its ECX */
#define LEAF_HYPERVISOR	 0x40000000
#define LEAF_PERFMON	 0x23
#define HAS_ARCH_PEBS	 (BIT(4) | BIT(5)) /* in its EAX */
#define MSR_CAPABILITIES 0x345
#define NEWEST_FORMAT	 6

#define WITHOUT_PEBS "'dumper' still profiles here, with perf's timer"

static bool read_msr(unsigned int number, uint64_t *value)
{
	int fd = open("/dev/cpu/0/msr", O_RDONLY | O_CLOEXEC);
	bool done = fd >= 0 && pread(fd, value, sizeof(*value), number) == sizeof(*value);

	if (fd >= 0)
		close(fd);
	return done;
}

/* Without the driver: from the msr module, or from what perf logged at boot. -1 if not known. */
static int find_format(void)
{
	uint64_t capabilities;
	char line[64];

	if (read_msr(MSR_CAPABILITIES, &capabilities))
		return (capabilities >> 8) & 0xf;
	if (pebs_kernel_log_find("Architectural PEBS", line, sizeof(line)))
		return SIMPLE_PEBS_FORMAT_ARCH;
	if (pebs_kernel_log_find("PEBS fmt", line, sizeof(line)))
		return strtol(line + strlen("PEBS fmt"), NULL, 10);
	return -1;
}

/* The kernel has read the bit of IA32_MISC_ENABLE that we cannot. */
static bool kernel_sees_pebs(void)
{
	char first_cpu[8192];

	return pebs_read_text(first_cpu, sizeof(first_cpu), "/proc/cpuinfo") ||
	       strstr(first_cpu, " pebs ");
}

/* False if the CPU says that it has no PEBS, or a firmware or hypervisor says so for it. */
static bool announces_pebs(void)
{
	unsigned int eax, ebx, ecx, edx;

	if (__get_cpuid_count(LEAF_PERFMON, 0, &eax, &ebx, &ecx, &edx) &&
	    (eax & HAS_ARCH_PEBS) == HAS_ARCH_PEBS)
		return true;
	__cpuid(1, eax, ebx, ecx, edx);
	return (edx & HAS_DEBUG_STORE) && kernel_sees_pebs();
}

static bool check_vendor(struct pebs_doctor *doctor)
{
	unsigned int signature, ebx, ecx, edx;
	char brand[49], microcode[32];

	pebs_chip_brand(brand);
	__cpuid(1, signature, ebx, ecx, edx);
	if (!pebs_chip_is_intel()) {
		pebs_doctor_say(doctor, PEBS_DIAGNOSIS_OBSTACLE, "vendor",
				"none: use an Intel CPU, or AMD's IBS through perf; " WITHOUT_PEBS,
				"%s is not Intel's, and only those have PEBS", brand);
		return false;
	}
	if (pebs_read_text(microcode, sizeof(microcode),
			   "/sys/devices/system/cpu/cpu0/microcode/version"))
		strcpy(microcode, "unknown");
	pebs_doctor_say(doctor, PEBS_DIAGNOSIS_OK, "vendor", NULL,
			"%s, signature %#x, microcode %s", brand, signature, microcode);
	if (pebs_chip_check_microcode(signature))
		pebs_doctor_say(doctor, PEBS_DIAGNOSIS_OBSTACLE, "microcode",
				"install intel-microcode and reboot", "%s", pebs_error());
	return true;
}

/* Returns whether there is one. */
static bool check_hypervisor(struct pebs_doctor *doctor, bool hides_pebs)
{
	unsigned int eax, ebx, ecx, edx, name[4] = {};

	__cpuid(1, eax, ebx, ecx, edx);
	if (!(ecx & HAS_HYPERVISOR)) {
		pebs_doctor_say(doctor, PEBS_DIAGNOSIS_OK, "hypervisor", NULL, "none");
		return false;
	}
	__cpuid(LEAF_HYPERVISOR, eax, name[0], name[1], name[2]);
	if (hides_pebs)
		pebs_doctor_say(
			doctor, PEBS_DIAGNOSIS_OBSTACLE, "hypervisor",
			"use bare metal, or KVM with '-cpu host,migratable=no' on an Ice Lake "
			"or later server; " WITHOUT_PEBS,
			"%s hides PEBS from this virtual machine", (char *)name);
	else
		pebs_doctor_say(doctor, PEBS_DIAGNOSIS_OK, "hypervisor", NULL, "%s", (char *)name);
	return true;
}

static void describe_type(struct pebs_doctor *doctor, const struct pebs_core_type *type)
{
	const struct simple_pebs_info *info = &type->info;
	char format[32] = "Architectural PEBS", cpus[128];

	if (info->format != SIMPLE_PEBS_FORMAT_ARCH)
		snprintf(format, sizeof(format), "record format %u", info->format);
	pebs_doctor_say(doctor, type->known ? PEBS_DIAGNOSIS_OK : PEBS_DIAGNOSIS_LIMIT, "format",
			type->known ? NULL : "name events by raw code, such as -e rc0:pp",
			"%s on CPUs %s: %s, perfmon %u, PEBS counters %#llx, buffer up to %uK%s",
			type->core.name, pebs_cpus_format(&type->cpus, cpus, sizeof(cpus)), format,
			info->perfmon_version, info->pebs_counters, info->max_buffer_size / 1024,
			info->flags & SIMPLE_PEBS_INFO_ISOLATION ? " (page-table isolation)" : "");
}

static bool ask_driver(struct pebs_doctor *doctor)
{
	struct pebs_cpus cpus;
	struct pebs_chip chip;

	if (pebs_cpus_online(&cpus) || pebs_chip_from_driver(&chip, &cpus))
		return false;
	for (unsigned int i = 0; i < chip.count; i++)
		describe_type(doctor, &chip.types[i]);
	return true;
}

static bool check_format(struct pebs_doctor *doctor)
{
	int format = find_format();

	if (format == 0)
		pebs_doctor_say(
			doctor, PEBS_DIAGNOSIS_OBSTACLE, "format",
			"use a Nehalem or later CPU, with PEBS not turned off; " WITHOUT_PEBS,
			"this CPU has no PEBS records that the driver can use");
	else if (format > NEWEST_FORMAT && format != SIMPLE_PEBS_FORMAT_ARCH)
		pebs_doctor_say(doctor, PEBS_DIAGNOSIS_OBSTACLE, "format",
				"update simple-pebs, or report this output",
				"record format %d is newer than this version", format);
	else if (format < 0)
		pebs_doctor_say(doctor, PEBS_DIAGNOSIS_OK, "format", NULL,
				"not known until root asks the driver");
	else if (format == SIMPLE_PEBS_FORMAT_ARCH)
		pebs_doctor_say(doctor, PEBS_DIAGNOSIS_OK, "format", NULL, "Architectural PEBS");
	else
		pebs_doctor_say(doctor, PEBS_DIAGNOSIS_OK, "format", NULL, "record format %d",
				format);
	return format != 0;
}

bool pebs_doctor_check_cpu(struct pebs_doctor *doctor)
{
	bool intel = check_vendor(doctor);
	bool hidden = intel && !announces_pebs();

	if (!check_hypervisor(doctor, hidden) && hidden)
		pebs_doctor_say(
			doctor, PEBS_DIAGNOSIS_OBSTACLE, "format",
			"look for a performance monitoring switch in the firmware; " WITHOUT_PEBS,
			"this CPU says that it has no PEBS");
	return intel && !hidden && (ask_driver(doctor) || check_format(doctor));
}
