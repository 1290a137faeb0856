// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Finds out which cores this machine has, from the driver or from CPUID and sysfs. */
#include <cpuid.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/io.h"
#include "base/util.h"
#include "events/chip.h"
#include "perf/intel.h"
#include "perf/pmu.h"

#define CPU_FOLDER "/sys/devices/system/cpu"

#define LEAF_FEATURES	 7
#define RTM_ALWAYS_ABORT BIT(11) /* in its EDX */
#define TSX_FORCE_ABORT	 BIT(13)
#define LEAF_BRAND	 0x80000002

int pebs_chip_open_device(void)
{
	int fd = open(SIMPLE_PEBS_DEVICE, O_RDWR | O_CLOEXEC);

	if (fd >= 0)
		return fd;
	if (errno == EACCES || errno == EPERM)
		return pebs_fail(-EACCES,
				 SIMPLE_PEBS_DEVICE " needs CAP_PERFMON: run as root, or "
						    "'setcap cap_perfmon+ep' this program");
	if (errno != ENOENT && errno != ENODEV && errno != ENXIO)
		return pebs_fail_errno(SIMPLE_PEBS_DEVICE);
	if (!access("/sys/module/simple_pebs", F_OK))
		return pebs_fail(-ENOENT, "the driver is loaded, but " SIMPLE_PEBS_DEVICE
					  " is missing here");
	return pebs_fail(-ENOENT, "the driver is not loaded (no " SIMPLE_PEBS_DEVICE ")");
}

bool pebs_chip_is_intel(void)
{
	return pebs_intel_signature();
}

void pebs_chip_brand(char brand[49])
{
	unsigned int words[13] = {};
	const char *text = (const char *)words;

	for (size_t i = 0; i < 12; i += 4)
		__get_cpuid(LEAF_BRAND + i / 4, &words[i], &words[i + 1], &words[i + 2],
			    &words[i + 3]);
	snprintf(brand, 49, "%s", text + strspn(text, " "));
}

int pebs_chip_thread_of(int cpu)
{
	char siblings[64];

	if (pebs_read_text(siblings, sizeof(siblings),
			   CPU_FOLDER "/cpu%d/topology/thread_siblings_list", cpu))
		return 0;
	return strtol(siblings, NULL, 10) != cpu;
}

/* Some microcode uses counter 3 for itself during transactions, unless they all abort. */
static bool counter_3_is_unreliable(uint32_t features)
{
	return (features & TSX_FORCE_ABORT) && !(features & RTM_ALWAYS_ABORT);
}

static struct pebs_core_type *add_type(struct pebs_chip *chip, const struct simple_pebs_info *info)
{
	struct pebs_core_type *type = &chip->types[chip->count++];

	type->info = *info;
	type->known = pebs_core_find(&type->core, info->signature, info->core_id);
	type->pmu = chip->hybrid ? pebs_core_pmu(info->signature, info->core_id) : "cpu";
	type->perf_type = pebs_pmu_type(type->pmu);
	if (type->perf_type < 0)
		type->perf_type = PERF_TYPE_RAW;
	return type;
}

int pebs_chip_add_cpu(struct pebs_chip *chip, const struct simple_pebs_info *info,
		      uint32_t features)
{
	struct pebs_core_type *type = chip->types;

	while (type < chip->types + chip->count && type->info.core_id != info->core_id)
		type++;
	if (type == chip->types + PEBS_MAX_CORE_TYPES)
		return pebs_fail(-EOPNOTSUPP,
				 "this CPU has more than %d core types: pick some "
				 "with -C",
				 PEBS_MAX_CORE_TYPES);
	if (type == chip->types + chip->count) {
		chip->hybrid = info->flags & SIMPLE_PEBS_INFO_HYBRID;
		add_type(chip, info);
		if (counter_3_is_unreliable(features))
			type->info.counters &= ~BIT(3);
	}
	/* A core has more counters while its sibling is disabled. Use those that all have. */
	type->info.counters &= info->counters;
	type->info.pebs_counters &= info->pebs_counters & type->info.counters;
	pebs_cpus_add(&type->cpus, info->cpu);
	return 0;
}

static int ask_driver(struct pebs_chip *chip, int device, const struct pebs_cpus *cpus)
{
	unsigned int eax, ebx, ecx, features = 0;
	long smt = 0;

	__get_cpuid_count(LEAF_FEATURES, 0, &eax, &ebx, &ecx, &features);
	memset(chip, 0, sizeof(*chip));
	chip->precise = true;
	chip->smt = !pebs_read_number(CPU_FOLDER "/smt/active", &smt) && smt;
	pebs_for_each_cpu(cpu, cpus) {
		struct simple_pebs_info info = { .size = sizeof(info), .cpu = cpu };
		int err;

		if (ioctl(device, SIMPLE_PEBS_GET_INFO, &info))
			return pebs_fail_errno("the driver cannot describe CPU %d", cpu);
		if (info.abi_version != SIMPLE_PEBS_ABI_VERSION)
			return pebs_fail(-EPROTO,
					 "the driver has ABI version %u, not %d: load the "
					 "one that came with these tools",
					 info.abi_version, SIMPLE_PEBS_ABI_VERSION);
		err = pebs_chip_add_cpu(chip, &info, features);
		if (err)
			return err;
	}
	return 0;
}

int pebs_chip_from_driver(struct pebs_chip *chip, const struct pebs_cpus *cpus)
{
	int err, device = pebs_chip_open_device();

	if (device < 0)
		return device;
	err = ask_driver(chip, device, cpus);
	close(device);
	return err;
}

static void add_perf_pmu(struct pebs_chip *chip, const char *pmu, uint32_t core_id,
			 const struct pebs_cpus *cpus)
{
	struct simple_pebs_info info = { .core_id = core_id };
	char precision[16];

	/* A machine without a PMU has no use for the core's names. */
	if (pebs_pmu_type(pmu) >= 0)
		info.signature = pebs_intel_signature();
	if (!pebs_read_text(precision, sizeof(precision), "%s/%s/caps/max_precise", pebs_pmu_folder,
			    pmu) &&
	    precision[0] > '0' && info.signature) {
		chip->precise = true;
		if (precision[0] > '1')
			info.flags = SIMPLE_PEBS_INFO_EXACT_IP;
	}
	add_type(chip, &info)->cpus = *cpus;
}

void pebs_chip_from_perf(struct pebs_chip *chip, const struct pebs_cpus *cpus)
{
	/* What CPUID would say on each kind of core, as far as the tables look at it. */
	static const struct {
		const char *pmu;
		uint32_t core_id;
	} kinds[PEBS_MAX_CORE_TYPES] = {
		{ "cpu_core", PEBS_CORE_TYPE_BIG << 24 },
		{ "cpu_atom", PEBS_CORE_TYPE_ATOM << 24 },
		{ "cpu_lowpower", PEBS_CORE_TYPE_ATOM << 24 | 2 },
	};

	memset(chip, 0, sizeof(*chip));
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		struct pebs_cpus own;
		bool per_task;

		if (pebs_pmu_type(kinds[i].pmu) < 0 ||
		    pebs_pmu_cpus(kinds[i].pmu, &own, &per_task) <= 0)
			continue;
		pebs_cpus_intersect(&own, cpus);
		chip->hybrid = true;
		if (pebs_cpus_count(&own))
			add_perf_pmu(chip, kinds[i].pmu, kinds[i].core_id, &own);
	}
	if (!chip->count)
		add_perf_pmu(chip, "cpu", 0, cpus);
}

int pebs_chip_type_of(const struct pebs_chip *chip, int cpu)
{
	for (unsigned int i = 0; i < chip->count; i++)
		if (pebs_cpus_has(&chip->types[i].cpus, cpu))
			return i;
	return -1;
}

/* A counter that runs on into a guest writes its records through the guest's page tables. */
int pebs_chip_check_hypervisors(void)
{
	static const char *const modules[] = { "vboxdrv", "vmmon" };
	char text[64];

	if (!pebs_read_text(text, sizeof(text),
			    "/sys/module/kvm_intel/parameters/enable_mediated_pmu") &&
	    (text[0] == 'Y' || text[0] == '1'))
		return pebs_fail(-EBUSY, "KVM hands the PMU to its guests: load kvm_intel with "
					 "enable_mediated_pmu=0, or use --source perf");
	for (size_t i = 0; i < ARRAY_SIZE(modules); i++) {
		snprintf(text, sizeof(text), "/sys/module/%s", modules[i]);
		if (!access(text, F_OK))
			return pebs_fail(-EBUSY,
					 "PEBS could corrupt the guests of %s: 'rmmod %s' "
					 "first",
					 modules[i], modules[i]);
	}
	return 0;
}

int pebs_chip_check_microcode(uint32_t signature)
{
	long needed = pebs_core_min_microcode(signature), version;

	if (!needed || pebs_read_number(CPU_FOLDER "/cpu0/microcode/version", &version) ||
	    version >= needed)
		return 0;
	return pebs_fail(-EOPNOTSUPP,
			 "PEBS is unsafe with microcode %#lx: update it to %#lx or "
			 "later (Debian: intel-microcode)",
			 version, needed);
}
