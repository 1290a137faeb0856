// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Turns the driver's limits and errors into advice. */
#include "capture/driver-refusal.h"
#include "capture/options.h"
#include "sys/watchdog.h"

#define MIN_BUFFER_SIZE	    16384
#define DEFAULT_BUFFER_SIZE 131072
#define XMM_REGISTERS	    (~0ULL << 32)

static int check_fields(const struct pebs_capture *capture, const struct pebs_core_type *type)
{
	const struct perf_event_attr *common = &capture->common;
	uint64_t missing = common->sample_type & ~type->info.sample_type;
	uint32_t buffer_size = capture->options.buffer_size;
	char names[512];

	if (missing & PERF_SAMPLE_CALLCHAIN)
		return pebs_fail(
			-EOPNOTSUPP,
			"the PEBS records of this %s hold no call chain: add --source perf",
			type->core.name);
	if (common->sample_type & PERF_SAMPLE_CALLCHAIN &&
	    !(common->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK))
		return pebs_fail(-EOPNOTSUPP,
				 "PEBS records hold no call chain but that of the branch records, "
				 "which excludes other branches: add --source perf");
	if (missing & PERF_SAMPLE_BRANCH_STACK)
		return pebs_fail(-EOPNOTSUPP,
				 "the PEBS records of this %s hold no branches: try "
				 "--source perf",
				 type->core.name);
	if (missing)
		return pebs_fail(
			-EOPNOTSUPP,
			"the driver lacks the sample field %s on this %s: try --source perf",
			pebs_options_name_fields(missing, names, sizeof(names)), type->core.name);
	if ((common->sample_regs_intr & XMM_REGISTERS) &&
	    !(type->info.flags & SIMPLE_PEBS_INFO_XMM))
		return pebs_fail(-EOPNOTSUPP, "the PEBS records of this %s hold no XMM registers",
				 type->core.name);
	if (capture->options.ring_pages > type->info.max_ring_pages)
		return pebs_fail(-ERANGE, "the driver's largest ring has %u pages: lower -m",
				 type->info.max_ring_pages);
	if (buffer_size &&
	    (buffer_size < MIN_BUFFER_SIZE || buffer_size > type->info.max_buffer_size))
		return pebs_fail(-ERANGE, "the hardware buffer must be from %uK to %uK%s",
				 MIN_BUFFER_SIZE / 1024, type->info.max_buffer_size / 1024,
				 type->info.flags & SIMPLE_PEBS_INFO_ISOLATION ?
					 " under page-table isolation" :
					 "");
	return 0;
}

int pebs_driver_require(const struct pebs_capture *capture, const char *feature)
{
	if (pebs_driver_can_share(capture))
		return 0;
	return pebs_fail(
		-EOPNOTSUPP,
		"the loaded driver is too old to %s: load that of these tools, or add --source perf",
		feature);
}

/* One thing that the capture needs and the first release of the driver lacks, or NULL. */
static const char *later_feature(const struct pebs_capture *capture)
{
	const struct pebs_capture_options *options = &capture->options;

	for (size_t i = 0; i < capture->events.count; i++)
		if (capture->events.at[i].event.attr.freq)
			return "sample by frequency";
	if (options->counters)
		return "count beside the samples";
	if (options->cpu_share_ppm)
		return "hold a share of CPU time";
	if (options->flags & PEBS_CAPTURE_SHARE)
		return "share the PMU";
	if (options->cgroup || (options->flags & PEBS_CAPTURE_THREADS) ||
	    options->nr_pids + !!options->pid > 1)
		return "sample a cgroup, a thread or several processes";
	return NULL;
}

int pebs_driver_check(const struct pebs_capture *capture, const struct pebs_core_type *type)
{
	const char *feature = later_feature(capture);
	int err = feature ? pebs_driver_require(capture, feature) : 0;

	return err ?: check_fields(capture, type);
}

static bool has_largest_buffer(const struct simple_pebs_setup *setup,
			       const struct simple_pebs_info *info)
{
	return (setup->buffer_size ?: DEFAULT_BUFFER_SIZE) >= info->max_buffer_size;
}

static int explain_busy(const struct pebs_capture *capture, const struct simple_pebs_setup *setup)
{
	const char *remedy =
		pebs_driver_can_share(capture) ? "drop --no-share" : "add --source perf";

	if (setup->flags & SIMPLE_PEBS_SETUP_SHARE)
		return pebs_fail(
			-EBUSY,
			"the PMU cannot be shared: another capture programs it directly, or the firmware or a hypervisor has it ('pebs doctor' tells)%s",
			capture->options.flags & PEBS_CAPTURE_SHARE ?
				"; beside such a capture, drop --share" :
				"");
	if (pebs_watchdog_is_on())
		return pebs_fail(
			-EBUSY,
			"the NMI watchdog holds the PMU, and only root can pause it: run 'sysctl kernel.nmi_watchdog=0', or %s",
			remedy);
	return pebs_fail(
		-EBUSY,
		"the PMU is in use by perf, another profiler or the firmware: stop it ('pebs doctor' names it), or %s",
		remedy);
}

int pebs_driver_explain(const struct pebs_capture *capture, const struct simple_pebs_setup *setup)
{
	int err = pebs_errno();
	const struct pebs_core_type *type =
		&capture->chip.types[pebs_chip_type_of(&capture->chip, setup->cpu)];

	switch (-err) {
	case EBUSY:
		return explain_busy(capture, setup);
	case ENOSPC:
		return pebs_fail(
			err,
			"the pinned events of perf or the NMI watchdog leave too few counters on CPU %u to share: stop them, or ask for fewer events",
			setup->cpu);
	case EMEDIUMTYPE:
		return pebs_fail(
			err,
			"the PMU cannot be shared: this kernel's perf cannot sample these events and fields on this %s; stop perf's users, and sample without --share",
			type->core.name);
	case EBADF:
		return pebs_fail(
			err,
			"%s is no cgroup of version 2, which the driver needs: try --source perf",
			capture->scope.cgroup);
	case EADDRINUSE:
		return pebs_fail(err,
				 "another capture is sampling CPU %u: wait for it, or pick "
				 "other CPUs with -C",
				 setup->cpu);
	case ENODEV:
		return pebs_fail(err, "CPU %u has gone offline", setup->cpu);
	case ESRCH:
		if (setup->nr_pids)
			return pebs_fail(err, "one of the tasks to sample has ended");
		return pebs_fail(err, "there is no process %d", setup->pid);
	case EPERM:
		return pebs_fail(err, "kernel lockdown forbids registers and raw records: drop -I "
				      "and -R");
	case ERANGE:
		return pebs_fail(
			err, "the hardware buffer is too small for records with these fields: %s",
			has_largest_buffer(setup, &type->info) ?
				"raise -c, ask for fewer fields, or add :u to the event" :
				"raise --buffer-size");
	case EINVAL:
		return pebs_fail(err, "the driver refuses a bit of an event's code%s on CPU %u",
				 setup->branch_type ? ", or the branch filter," : "", setup->cpu);
	case ENOMEM:
		return pebs_fail(err, "there is no memory for CPU %u: lower -m or --buffer-size",
				 setup->cpu);
	default:
		return pebs_fail(err, "the driver refuses CPU %u: %s", setup->cpu, strerror(-err));
	}
}
