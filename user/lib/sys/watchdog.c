// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Pauses the NMI watchdog, and restores it however the capture ends.
 *
 * Each capture holds a shared lock on STATE_FILE, which is not empty while the watchdog is paused.
 * A guardian, in a session of its own and the root cgroup, waits for the exclusive lock. The
 * kernel grants that when the last capture has closed the file or died.
 */
#include <fcntl.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <mntent.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/io.h"
#include "base/util.h"
#include "sys/watchdog.h"

#define SYSCTL	     "/proc/sys/kernel/nmi_watchdog"
#define STATE_FOLDER "/run"
#define STATE_FILE   STATE_FOLDER "/simple-pebs.watchdog"

#define FIRST_RETRY_US 10000
#define LAST_RETRY_US  1000000

bool pebs_watchdog_is_on(void)
{
	long value;

	return !pebs_read_number(SYSCTL, &value) && value;
}

bool pebs_watchdog_is_paused(void)
{
	struct stat status;

	return !stat(STATE_FILE, &status) && status.st_size;
}

bool pebs_watchdog_can_pause(void)
{
	return !faccessat(AT_FDCWD, SYSCTL, W_OK, AT_EACCESS) &&
	       !faccessat(AT_FDCWD, STATE_FOLDER, W_OK, AT_EACCESS);
}

static int lock(int fd, int operation)
{
	int result;

	do
		result = flock(fd, operation);
	while (result && errno == EINTR);
	return result;
}

/* Opens what the watchdog would. Returns -1 with errno EBUSY if that gets no counter. */
static int open_probe(int cpu)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.pinned = 1,
	};
	int fd = syscall(SYS_perf_event_open, &attr, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);
	uint64_t count;

	if (fd < 0 || read(fd, &count, sizeof(count)))
		return fd;
	close(fd);
	errno = EBUSY;
	return -1;
}

/*
 * With the exclusive lock. False if the PMU is still taken: the watchdog would then fail to
 * start, while its sysctl read 1.
 */
static bool restore(int state, int nr_cpus)
{
	bool busy = false;
	int kept = -1;

	if (!pebs_watchdog_is_paused())
		return true;
	for (int cpu = 0; cpu < nr_cpus && !busy; cpu++) {
		int probe = open_probe(cpu);

		busy = probe < 0 && errno == EBUSY;
		/* One stays open, so that the driver cannot take the PMU back meanwhile. */
		if (kept < 0)
			kept = probe;
		else if (probe >= 0)
			close(probe);
	}
	if (!busy && !pebs_write_text(SYSCTL, "1"))
		busy = ftruncate(state, 0);
	if (kept >= 0)
		close(kept);
	return !busy;
}

/* A service manager stops a service by killing all in its cgroup, of either version. */
static void leave_cgroups(void)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	char line[PATH_MAX], procs[PATH_MAX + sizeof("/cgroup.procs")];
	struct mntent mount;

	if (!mounts)
		return;
	while (getmntent_r(mounts, &mount, line, sizeof(line))) {
		snprintf(procs, sizeof(procs), "%s/cgroup.procs", mount.mnt_dir);
		if (!strcmp(mount.mnt_type, "cgroup") || !strcmp(mount.mnt_type, "cgroup2"))
			pebs_write_text(procs, "0");
	}
	endmntent(mounts);
}

/* Keeps nothing of the parent's that anyone could wait for: files, terminal or folder. */
static bool detach(int state)
{
	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_IGN);
	prctl(PR_SET_NAME, "pebs-watchdog");
	leave_cgroups();
	return setsid() >= 0 && !chdir("/") && dup2(state, 0) == 0 &&
	       !syscall(SYS_close_range, 1, ~0U, 0);
}

__attribute__((noreturn)) static void guard(int state, int nr_cpus)
{
	unsigned int delay = FIRST_RETRY_US;

	while (!lock(state, LOCK_EX) && !restore(state, nr_cpus)) {
		lock(state, LOCK_UN);
		usleep(delay);
		delay = MIN(2 * delay, LAST_RETRY_US);
	}
	_exit(0);
}

static int start_guardian(void)
{
	int nr_cpus = sysconf(_SC_NPROCESSORS_CONF), status = 0;
	int state = open(STATE_FILE, O_RDWR | O_CLOEXEC); /* a lock belongs to one open() */
	pid_t pid;

	if (state < 0)
		return pebs_fail_errno(STATE_FILE);
	pid = fork();
	if (pid == 0) {
		pid = detach(state) ? fork() : -1;
		if (pid == 0)
			guard(0, nr_cpus);
		_exit(pid < 0);
	}
	close(state);
	while (pid > 0 && waitpid(pid, &status, 0) < 0 && errno == EINTR)
		continue;
	if (pid < 0 || status)
		return pebs_fail(-EAGAIN,
				 "cannot start the process that restores the NMI watchdog");
	return 0;
}

int pebs_watchdog_hold(struct pebs_watchdog *watchdog)
{
	int err;

	if (!pebs_watchdog_can_pause())
		return 0;
	watchdog->lock = open(STATE_FILE, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
	if (watchdog->lock < 0)
		return pebs_fail_errno(STATE_FILE);
	watchdog->held = true;
	if (lock(watchdog->lock, LOCK_SH))
		return pebs_fail_errno(STATE_FILE);
	watchdog->paused = pebs_watchdog_is_on() || pebs_watchdog_is_paused();
	if (!watchdog->paused)
		return 0;

	err = start_guardian();
	if (!err && ftruncate(watchdog->lock, 1))
		err = pebs_fail_errno(STATE_FILE);
	if (!err && pebs_watchdog_is_on())
		err = pebs_write_text(SYSCTL, "0");
	return err;
}

void pebs_watchdog_release(struct pebs_watchdog *watchdog)
{
	if (!watchdog->held)
		return;
	lock(watchdog->lock, LOCK_UN);
	/* If the guardian was quicker, the shared lock waits until it is done. */
	if (lock(watchdog->lock, LOCK_EX | LOCK_NB))
		lock(watchdog->lock, LOCK_SH);
	else
		restore(watchdog->lock, sysconf(_SC_NPROCESSORS_CONF));
	close(watchdog->lock);
	watchdog->held = false;
}
