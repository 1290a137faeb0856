// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The doctor's view of the system: the module, the rights, and who else wants the PMU. */
#include <glob.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/capability.h"
#include "base/io.h"
#include "capture/sideband.h"
#include "doctor/doctor.h"
#include "events/sampled.h"
#include "sys/kernel-log.h"
#include "sys/watchdog.h"

#define GAIN_PERFMON "run as root, or: sudo setcap cap_perfmon+ep \"$(command -v pebs)\""

/* What came of opening a capture. */
struct attempt {
	int err;
	char reason[512];
	bool is_shared;
};

static bool module_is_loaded(void)
{
	return !access("/sys/module/simple_pebs", F_OK);
}

static bool has_perfmon(void)
{
	return pebs_has_capability(CAP_PERFMON) || pebs_has_capability(CAP_SYS_ADMIN);
}

static void check_module(struct pebs_doctor *doctor, bool has_pebs)
{
	char line[256];

	if (module_is_loaded() && !access(SIMPLE_PEBS_DEVICE, F_OK))
		pebs_doctor_say(doctor, PEBS_DIAGNOSIS_OK, "module", NULL, "loaded");
	else if (module_is_loaded())
		pebs_doctor_say(
			doctor, PEBS_DIAGNOSIS_OBSTACLE, "module",
			"give the container the device, as with --device " SIMPLE_PEBS_DEVICE,
			"loaded, but " SIMPLE_PEBS_DEVICE " is missing here");
	else if (pebs_kernel_log_find("simple_pebs: cannot use PEBS", line, sizeof(line)))
		pebs_doctor_say(doctor, PEBS_DIAGNOSIS_OBSTACLE, "module", NULL,
				"not loaded; it refused with \"%s\"", line);
	else
		pebs_doctor_say(
			doctor, PEBS_DIAGNOSIS_OBSTACLE, "module",
			has_pebs ? "sudo modprobe simple-pebs; or in the sources: make module && "
				   "sudo insmod simple-pebs.ko" :
				   "none here: 'make demo' runs it on an emulated PMU",
			"not loaded");
}

static void check_lockdown(struct pebs_doctor *doctor)
{
	static const char sign[] = "sign simple-pebs.ko with a key enrolled by 'mokutil --import', "
				   "or turn Secure Boot off";
	char modes[128] = "", enforced[8] = "";

	pebs_read_text(modes, sizeof(modes), "/sys/kernel/security/lockdown");
	pebs_read_text(enforced, sizeof(enforced), "/sys/module/module/parameters/sig_enforce");
	if (strstr(modes, "[confidentiality]"))
		pebs_doctor_say(
			doctor, PEBS_DIAGNOSIS_LIMIT, "lockdown", "boot with lockdown=integrity",
			"confidentiality: only signed modules load, and -I and -R are refused");
	else if (!strstr(modes, "[integrity]") && enforced[0] != 'Y')
		pebs_doctor_say(doctor, PEBS_DIAGNOSIS_OK, "lockdown", NULL, "none");
	else if (module_is_loaded())
		pebs_doctor_say(doctor, PEBS_DIAGNOSIS_OK, "lockdown", NULL,
				"only signed modules load, and the driver has");
	else
		pebs_doctor_say(doctor, PEBS_DIAGNOSIS_LIMIT, "lockdown", sign,
				"only signed modules load");
}

static void check_permissions(struct pebs_doctor *doctor)
{
	long restricted = 0;

	pebs_read_number("/proc/sys/kernel/kptr_restrict", &restricted);
	if (!has_perfmon())
		pebs_doctor_say(doctor, PEBS_DIAGNOSIS_OBSTACLE, "permissions", GAIN_PERFMON,
				"the driver needs CAP_PERFMON");
	else if (restricted >= 2)
		pebs_doctor_say(doctor, PEBS_DIAGNOSIS_LIMIT, "permissions",
				"sudo sysctl kernel.kptr_restrict=1",
				"kernel addresses are hidden, so kernel samples get no names");
	else
		pebs_doctor_say(doctor, PEBS_DIAGNOSIS_OK, "permissions", NULL, "has CAP_PERFMON");
}

static void check_paranoid(struct pebs_doctor *doctor)
{
	static const char topic[] = "paranoid";
	long level;

	if (pebs_read_number("/proc/sys/kernel/perf_event_paranoid", &level))
		pebs_doctor_say(doctor, PEBS_DIAGNOSIS_OBSTACLE, topic,
				"use a kernel with CONFIG_PERF_EVENTS",
				"this kernel has no perf events");
	else if (level > 2 && pebs_sideband_is_forbidden())
		pebs_doctor_say(
			doctor, PEBS_DIAGNOSIS_OBSTACLE, topic,
			"run as root, or: sudo sysctl kernel.perf_event_paranoid=2",
			"kernel.perf_event_paranoid is %ld, which stops both sources, even with "
			"CAP_PERFMON",
			level);
	else if (has_perfmon() || level <= 0)
		pebs_doctor_say(doctor, PEBS_DIAGNOSIS_OK, topic, NULL,
				"kernel.perf_event_paranoid is %ld, which does not limit you",
				level);
	else
		pebs_doctor_say(doctor, PEBS_DIAGNOSIS_LIMIT, topic,
				"sudo sysctl kernel.perf_event_paranoid=0; or " GAIN_PERFMON,
				"kernel.perf_event_paranoid is %ld: perf may sample only %s", level,
				level >= 2 ? "the user code of your own processes" :
					     "your own processes");
}

static void check_watchdog(struct pebs_doctor *doctor, const struct attempt *driver)
{
	if (pebs_watchdog_is_on() && pebs_watchdog_can_pause())
		pebs_doctor_say(doctor, PEBS_DIAGNOSIS_OK, "watchdog", NULL,
				"on; the tools pause it for each capture");
	else if (pebs_watchdog_is_on() && driver->err != -EBUSY)
		pebs_doctor_say(
			doctor, PEBS_DIAGNOSIS_LIMIT, "watchdog",
			"for less overhead, run as root, or: sudo sysctl kernel.nmi_watchdog=0",
			"on, and you cannot pause it, so captures share the PMU with it");
	else if (pebs_watchdog_is_on())
		pebs_doctor_say(
			doctor, PEBS_DIAGNOSIS_OBSTACLE, "watchdog",
			"run as root, or: sudo sysctl kernel.nmi_watchdog=0",
			"the NMI watchdog keeps the PMU from the driver, and you cannot pause it");
	else if (pebs_watchdog_is_paused())
		pebs_doctor_say(doctor, PEBS_DIAGNOSIS_LIMIT, "watchdog",
				"if no capture is running: sudo sysctl kernel.nmi_watchdog=1",
				"paused by a capture");
	else
		pebs_doctor_say(doctor, PEBS_DIAGNOSIS_OK, "watchdog", NULL, "off");
}

/* Lists the processes that have a file open whose link reads @target. */
static void find_holders(const char *target, char *list, size_t size)
{
	long last = getpid();
	size_t used = 0;
	glob_t files;

	list[0] = '\0';
	if (glob("/proc/[0-9]*/fd/*", GLOB_NOSORT, NULL, &files))
		return;
	for (size_t i = 0; i < files.gl_pathc && used < size; i++) {
		long pid = strtol(files.gl_pathv[i] + strlen("/proc/"), NULL, 10);
		char link[64] = "", comm[32];

		if (pid == last || readlink(files.gl_pathv[i], link, sizeof(link) - 1) < 0 ||
		    strcmp(link, target) != 0 ||
		    pebs_read_text(comm, sizeof(comm), "/proc/%ld/comm", pid))
			continue;
		used += snprintf(list + used, size - used, "%s%s (pid %ld)", used ? ", " : "", comm,
				 pid);
		last = pid;
	}
	globfree(&files);
}

/* Software events look like hardware ones from here, so they count only if the PMU is busy. */
static void check_other_users(struct pebs_doctor *doctor, const struct attempt *driver)
{
	static const char topic[] = "other users";
	bool is_watchdog = pebs_watchdog_is_on() && !pebs_watchdog_can_pause();
	char holders[512];

	find_holders(SIMPLE_PEBS_DEVICE, holders, sizeof(holders));
	if (holders[0]) {
		pebs_doctor_say(doctor, PEBS_DIAGNOSIS_OBSTACLE, topic,
				"wait for that capture, or sample other CPUs with -C",
				"the driver is in use by %s", holders);
		return;
	}
	if (pebs_chip_check_hypervisors()) {
		pebs_doctor_say(doctor, PEBS_DIAGNOSIS_OBSTACLE, topic, NULL, "%s", pebs_error());
		return;
	}
	find_holders("anon_inode:[perf_event]", holders, sizeof(holders));
	if (driver->is_shared && !is_watchdog)
		pebs_doctor_say(doctor, PEBS_DIAGNOSIS_LIMIT, topic, "for less overhead, stop that",
				"the PMU is in use by %s, so captures share it",
				holders[0] ? holders : "a KVM guest or another driver");
	else if ((driver->err == -EBUSY && !is_watchdog) || driver->err == -ENOSPC ||
		 driver->err == -EMEDIUMTYPE)
		pebs_doctor_say(
			doctor, PEBS_DIAGNOSIS_OBSTACLE, topic,
			"stop that, or use 'dumper --source perf'", "the PMU is in use by %s",
			holders[0] ? holders : "the firmware, a KVM guest or another driver");
	else
		pebs_doctor_say(doctor, PEBS_DIAGNOSIS_OK, topic, NULL, "%s%s",
				holders[0] ? "perf events are open in " : "none seen", holders);
}

/* The capture is of a command, which is all that some users may have, but it never starts. */
static void attempt(struct attempt *result, enum pebs_source source, const char *event)
{
	struct pebs_capture_options options = {
		.size = sizeof(options),
		.source = source,
		.events = &event,
		.nr_events = event != NULL,
		.command = (char *[]){ "true", NULL },
		.ring_pages = 1,
	};
	struct pebs_stream *stream;

	result->err = pebs_capture_open(&stream, &options);
	snprintf(result->reason, sizeof(result->reason), "%s",
		 result->err ? pebs_error() : pebs_stream_event_name(stream, 0));
	result->is_shared =
		!result->err && !strcmp(pebs_stream_fact(stream, "pmu") ?: "", "shared");
	pebs_stream_close(stream);
}

static void attempt_perf(struct attempt *result)
{
	struct pebs_cpus cpus = {};
	struct pebs_chip chip;

	pebs_cpus_online(&cpus);
	pebs_chip_from_perf(&chip, &cpus);
	if (chip.precise)
		attempt(result, PEBS_SOURCE_PERF, pebs_sampled_default(&chip));
	else
		*result = (struct attempt){ .err = -ENOENT,
					    .reason = "this kernel offers no precise events here" };
}

static unsigned int conclude(struct pebs_doctor *doctor, enum pebs_source source,
			     const struct attempt *attempt, const char *fix)
{
	const char *topic = source == PEBS_SOURCE_DRIVER ? "driver" : "perf";

	if (attempt->err) {
		pebs_doctor_say(doctor, PEBS_DIAGNOSIS_OBSTACLE, topic, fix, "%s", attempt->reason);
		return 0;
	}
	pebs_doctor_say(doctor, PEBS_DIAGNOSIS_OK, topic, NULL, "can sample %s", attempt->reason);
	return 1U << source;
}

unsigned int pebs_doctor_check_system(struct pebs_doctor *doctor)
{
	struct attempt driver = { .err = -ENOENT, .reason = "not loaded" }, perf;
	struct utsname system = {};
	unsigned int working;
	bool has_pebs;

	uname(&system);
	pebs_doctor_say(doctor, PEBS_DIAGNOSIS_OK, "system", NULL, "simple-pebs %s on %s %s %s",
			pebs_version(), system.sysname, system.release, system.machine);
	has_pebs = pebs_doctor_check_cpu(doctor);
	check_module(doctor, has_pebs);
	check_lockdown(doctor);
	check_permissions(doctor);
	check_paranoid(doctor);
	if (module_is_loaded())
		attempt(&driver, PEBS_SOURCE_DRIVER, NULL);
	attempt_perf(&perf);
	check_watchdog(doctor, &driver);
	check_other_users(doctor, &driver);

	working = conclude(doctor, PEBS_SOURCE_DRIVER, &driver, NULL);
	return working | conclude(doctor, PEBS_SOURCE_PERF, &perf,
				  has_pebs && perf.err == -ENOENT ?
					  "use a kernel that knows this CPU, or the driver" :
					  NULL);
}

unsigned int pebs_doctor_examine(void (*each)(const struct pebs_diagnosis *diagnosis,
					      void *context),
				 void *context)
{
	return pebs_doctor_check_system(&(struct pebs_doctor){ .each = each, .context = context });
}
