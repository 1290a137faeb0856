// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A capture beside the rest of the system: perf, hotplug, sleep, guests, other NMIs, reboot. */
#include <fcntl.h>
#include <limits.h>
#include <linux/kexec.h>
#include <linux/reboot.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/reboot.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/io.h"
#include "base/util.h"
#include "guest/support/session.h"

#define CPU1_ONLINE "/sys/devices/system/cpu/cpu1/online"
#define WITNESS	    "/sys/module/witness/parameters/"
#define TRAP_FLAG   0x100

static struct session s;

/* A short sleep may be over before the scheduler gets to switch. */
static void switch_tasks(void)
{
	pid_t child = fork();

	if (!child)
		_exit(0);
	check_equal(waitpid(child, NULL, 0), child);
}

static void check_perf_samples(void)
{
	const uint64_t sample_size = 16, instructions = 1000 * SESSION_PERIOD;
	int fd = open_perf(session_precise_event(&s), 0, -1);
	struct pebs_ring ring;

	check_at_least(fd, 0);
	check_equal(pebs_ring_map(&ring, fd, 16, false), 0);
	spin(instructions);
	check_equal(ioctl(fd, PERF_EVENT_IOC_DISABLE), 0);
	check_between(pebs_ring_begin(&ring) / sample_size, 980, 1100);
	pebs_ring_destroy(&ring);
	close(fd);
}

static void perf_first(void)
{
	int fd = open_perf((struct perf_event_attr){ .config = PERF_COUNT_HW_INSTRUCTIONS }, 0, -1);

	check_at_least(fd, 0);
	session_open(&s, 0);
	check_errno(ioctl(s.fd, SIMPLE_PEBS_SETUP, &s.setup), EBUSY);
	check_perf_samples();
	close(fd);
	session_start(&s);
	session_check_sampling(&s);
}

/* perf is refused or, where it cannot be, opens an event that never gets on the PMU. */
static void intrude(struct perf_event_attr attr, pid_t pid, int cpu)
{
	struct {
		uint64_t count, running_ns;
	} result = {};
	int fd;

	attr.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING;
	fd = open_perf(attr, pid, cpu);
	if (fd < 0)
		check_equal(errno, EBUSY);
	else
		check_at_least(s.info.perfmon_version, 6);

	switch_tasks(); /* perf reschedules then */
	session_check_sampling(&s);
	if (fd < 0)
		return;
	check_at_least(read(fd, &result, sizeof(result)), 0);
	check_equal(result.count + result.running_ns, 0);
	close(fd);
}

/* The driver finds a zeroed counter at some moment of this, and has missed the samples before. */
static void check_samples_are_taken_or_missed(void)
{
	uint64_t before = s.seen.spinning;

	spin(100 * SESSION_PERIOD);
	session_do(&s, SIMPLE_PEBS_FLUSH);
	session_read(&s);
	session_get_stats(&s);
	check_between(s.seen.spinning - before + s.stats.missed, 98, 200);
	session_check_sampling(&s);
}

/* For a task that has an event mapped, perf zeroes the counters that it has used before. */
static void let_perf_zero_counters(void)
{
	int fd = open_perf((struct perf_event_attr){ .config = PERF_COUNT_HW_INSTRUCTIONS }, 0, -1);
	void *page;

	if (fd < 0)
		return;
	/* The model rightly objects to perf's write to a running counter. */
	if (on_model())
		model_set(KNOB_tolerate, 1);
	page = mmap(NULL, 4096, PROT_READ, MAP_SHARED, fd, 0);
	switch_tasks();
	check_equal(munmap(page, 4096), 0);
	close(fd);
	if (on_model())
		model_set(KNOB_tolerate, 0);

	check_samples_are_taken_or_missed();
}

static void perf_meanwhile(void)
{
	const struct perf_event_attr counting = { .config = PERF_COUNT_HW_INSTRUCTIONS };
	struct perf_event_attr pinned = { .config = PERF_COUNT_HW_REF_CPU_CYCLES, .pinned = 1 };

	session_open(&s, 0);
	check_perf_samples();
	/* perf has copies of the registers that these two settings change. */
	if (s.info.format >= 4) {
		s.events[0].counter = SIMPLE_PEBS_FIXED(0);
		s.events[0].config = 0;
		s.setup.sample_type |= PERF_SAMPLE_ADDR;
	}
	session_start(&s);

	intrude(counting, 0, -1);
	intrude(counting, -1, 0);
	intrude(pinned, -1, 0);
	intrude(session_precise_event(&s), 0, -1);
	pinned = session_precise_event(&s);
	pinned.pinned = 1;
	intrude(pinned, -1, 0);
	session_get_stats(&s);
	check_equal(s.stats.missed, 0);
	let_perf_zero_counters();
	session_finish(&s);

	session_close(&s);
	check_perf_samples();
}

/* With rdpmc at 2, perf zeroes the counters that it has used even while it is locked out. */
static void rdpmc_for_all(void)
{
	const char *rdpmc = access("/sys/devices/cpu", F_OK) ? "/sys/devices/cpu_core/rdpmc" :
							       "/sys/devices/cpu/rdpmc";
	const struct perf_event_attr branches = { .config = PERF_COUNT_HW_BRANCH_INSTRUCTIONS };
	int events[4];

	if (on_model())
		model_set(KNOB_tolerate, 1);
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		events[i] = open_perf(branches, 0, -1);
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		check_equal(close(events[i]), 0);
	session_open(&s, 0);
	session_start(&s);
	check_equal(pebs_write_text(rdpmc, "2"), 0);
	check_equal(pebs_write_text(rdpmc, "1"), 0);
	check_samples_are_taken_or_missed();
	session_finish(&s);
}

/* It could be enabled later, and would then come before the driver's placeholder. */
static void perf_waits_on_another_cpu(void)
{
	struct session second;
	int fd;

	session_open(&s, 0);
	session_start(&s);
	fd = open_perf((struct perf_event_attr){ .pinned = 1, .disabled = 1 }, -1, 1);
	session_open(&second, 1);
	check_errno(ioctl(second.fd, SIMPLE_PEBS_SETUP, &second.setup), fd < 0 ? 0 : EBUSY);
}

/* perf leaves the CPU set to freeze its branch stack at each interrupt. */
static void branches_after_perf(void)
{
	const uint64_t any = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_USER;
	struct perf_event_attr attr;

	session_open(&s, 0);
	if (!s.info.max_branches)
		skip("this CPU has no branches in its records");
	attr = session_precise_event(&s);
	attr.sample_type |= PERF_SAMPLE_BRANCH_STACK;
	attr.branch_sample_type = any;
	check_equal(close(open_perf(attr, 0, -1)), 0);

	s.setup.sample_type |= PERF_SAMPLE_BRANCH_STACK;
	s.setup.branch_type = any;
	session_start(&s);
	for (int round = 0; round < 2; round++) {
		spin(500 * SESSION_PERIOD);
		switch_tasks();
	}
	session_finish(&s);
	check_at_least(s.stats.interrupts, 1);
	check_at_least(s.seen.spinning_with_branches, 980);
}

static void start_with_branches(void)
{
	if (!s.info.max_branches)
		skip("this CPU has no branches in its records");
	s.setup.sample_type |= PERF_SAMPLE_BRANCH_STACK;
	s.setup.branch_type = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_USER;
	session_start(&s);
}

static void end_single_step(int signal, siginfo_t *info, void *context)
{
	(void)signal;
	(void)info;
	((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
}

/* Too few samples for a drain, which would set things right as well. */
static void branches_after_a_debug_exception(void)
{
	struct sigaction action = { .sa_sigaction = end_single_step, .sa_flags = SA_SIGINFO };

	check_equal(sigaction(SIGTRAP, &action, NULL), 0);
	session_open(&s, 0);
	start_with_branches();
	__builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | TRAP_FLAG);
	spin(50 * SESSION_PERIOD);
	session_finish(&s);
	check_at_least(s.seen.spinning_with_branches, 48);
}

static void late_records_keep_their_branches(void)
{
	uint64_t before = model_tally(TALLY_late_records);

	model_set(KNOB_late_records, 100);
	session_open(&s, 0);
	s.events[0].counter = SIMPLE_PEBS_FIXED(0);
	s.events[0].config = 0;
	start_with_branches();
	for (int i = 0; i < 100; i++) {
		spin(3 * SESSION_PERIOD);
		session_do(&s, SIMPLE_PEBS_FLUSH);
	}
	session_finish(&s);
	check_at_least(model_tally(TALLY_late_records) - before, 90);
	check_at_least(s.seen.spinning_with_branches, s.seen.spinning - 10);
}

static void one_capture_for_each_cpu(void)
{
	struct session second;

	session_open(&s, 0);
	session_start(&s);
	session_open(&second, 0);
	check_errno(ioctl(second.fd, SIMPLE_PEBS_SETUP, &second.setup), EADDRINUSE);
	session_close(&second);

	session_open(&second, 1);
	session_start(&second);
	session_check_sampling(&s);
	session_close(&s);
	pin_to_cpu(1);
	session_check_sampling(&second);
}

static void hotplug(void)
{
	struct session other;

	session_open(&s, 1);
	session_open(&other, 1);
	session_start(&s);
	for (int round = 0; round < 2; round++) {
		pin_to_cpu(1);
		session_check_sampling(&s);
		spin(100 * SESSION_PERIOD);
		check_equal(poke(CPU1_ONLINE, "0"), 0);
		check_errno(ioctl(other.fd, SIMPLE_PEBS_SETUP, &other.setup), ENODEV);
		session_do(&s, SIMPLE_PEBS_FLUSH);
		check_equal(poke(CPU1_ONLINE, "1"), 0);
	}
	pin_to_cpu(1);
	session_check_sampling(&s);
	session_finish(&s);
	check_equal(s.seen.pauses[SIMPLE_PEBS_PAUSE_OFFLINE], 2);

	/* It can also be started and closed while the CPU is away. */
	check_equal(poke(CPU1_ONLINE, "0"), 0);
	session_do(&s, SIMPLE_PEBS_START);
	session_close(&s);
	check_equal(poke(CPU1_ONLINE, "1"), 0);
}

static void suspend(void)
{
	session_open(&s, 0);
	session_start(&s);
	session_check_sampling(&s);
	spin(100 * SESSION_PERIOD);
	check_equal(poke("/sys/power/state", "mem"), 0);
	session_check_sampling(&s);
	session_finish(&s);
	check_equal(s.seen.pauses[SIMPLE_PEBS_PAUSE_SUSPEND], 1);
}

/* The witness fails the write if PEBS is on once it has fired KVM's tracepoint. */
static void enter_guests(void)
{
	for (int i = 0; i < 20; i++) {
		spin(10 * SESSION_PERIOD);
		check_equal(poke(WITNESS "enter_guest", "1"), 0);
		switch_tasks();
	}
	session_check_sampling(&s);
	session_finish(&s);
	check_between(s.seen.pauses[SIMPLE_PEBS_PAUSE_GUEST], 1, 20);
}

static void guest(void)
{
	session_open(&s, 0);
	session_start(&s);
	check_equal(poke(WITNESS "check_pebs_is_off", "1"), EBUSY);
	enter_guests();
}

/* The path is that in the environment's @variable, then @more. */
static void load(const char *variable, const char *more, const char *parameters)
{
	char path[PATH_MAX];
	int fd;

	snprintf(path, sizeof(path), "%s%s", getenv(variable) ?: "", more);
	fd = open(path, O_RDONLY);
	check_equal(syscall(SYS_finit_module, fd, parameters, 0), 0);
	close(fd);
}

static void kvm_comes_and_goes(void)
{
	session_open(&s, 0);
	session_start(&s);
	load("MODULE_DIR", "/witness.ko", session_shares() ? "shared=1" : "");
	enter_guests();
	check_equal(syscall(SYS_delete_module, "witness", 0), 0);
	session_do(&s, SIMPLE_PEBS_START);
	session_check_sampling(&s);
}

static void hypervisor_comes_and_goes(const char *name, const char *parameters)
{
	char file[32];

	snprintf(file, sizeof(file), "/%s.ko", name);
	load("MODULE_DIR", file, parameters);
	session_open(&s, 0);
	check_errno(ioctl(s.fd, SIMPLE_PEBS_SETUP, &s.setup), EBUSY);
	check_equal(syscall(SYS_delete_module, name, 0), 0);

	session_start(&s);
	load("MODULE_DIR", file, parameters);
	spin(100 * SESSION_PERIOD);
	check_equal(syscall(SYS_delete_module, name, 0), 0);
	session_do(&s, SIMPLE_PEBS_FLUSH);
	session_read(&s);
	check_equal(s.seen.spinning, 0);
	session_check_sampling(&s);
	session_finish(&s);
	session_close(&s);
	check_equal(s.seen.pauses[SIMPLE_PEBS_PAUSE_GUEST], 1);
}

static void other_hypervisors(void)
{
	hypervisor_comes_and_goes("vmmon", "");
	hypervisor_comes_and_goes("kvm_intel", "enable_mediated_pmu=1");
	load("MODULE_DIR", "/kvm_intel.ko", "");
	session_open(&s, 0);
	session_start(&s);
	session_check_sampling(&s);
}

static void other_nmis(void)
{
	long seen;

	session_open(&s, 0);
	s.events[0].period = s.info.max_period;
	session_start(&s);
	for (int i = 0; i < 50; i++)
		check_equal(poke(WITNESS "send_nmi", "1"), 0);
	session_finish(&s);
	check_equal(pebs_read_number(WITNESS "nmis_seen", &seen), 0);
	check_at_least(seen, 50);
	check_equal(s.stats.interrupts, 0);
}

static void unload_is_refused(void)
{
	session_open(&s, 0);
	check_errno(syscall(SYS_delete_module, "simple_pebs", O_NONBLOCK), EWOULDBLOCK);
	session_start(&s);
	close(s.fd);
	check_errno(syscall(SYS_delete_module, "simple_pebs", O_NONBLOCK), EWOULDBLOCK);
	pebs_ring_destroy(&s.ring);
	check_equal(syscall(SYS_delete_module, "simple_pebs", O_NONBLOCK), 0);
}

static void load_cycles(void)
{
	for (int i = 0; i < 100; i++) {
		load("MODULE", "", "");
		session_open(&s, 0);
		s.setup.pid = i % 4 ? 0 : getpid();
		s.setup.ring_pages = 8;
		session_start(&s);
		spin(50 * SESSION_PERIOD);
		session_finish(&s);
		check_at_least(s.seen.spinning, 45);
		session_close(&s);
		check_equal(syscall(SYS_delete_module, "simple_pebs", O_NONBLOCK), 0);
	}
}

/* These end the machine. The witness logs what it finds on the way down. */
static void go_down(int how)
{
	session_open(&s, 0);
	session_start(&s);
	session_check_sampling(&s);
	check_equal(reboot(how), 0);
}

static void reboot_machine(void)
{
	go_down(LINUX_REBOOT_CMD_RESTART);
}

static void oops(void)
{
	session_open(&s, 0);
	session_start(&s);
	session_check_sampling(&s);
	check_equal(poke(WITNESS "oops", "1"), 0);
}

static void kexec_machine(void)
{
	/* For a next kernel, one that resets the machine: mov $0xfe, %al; out %al, $0x64; hlt */
	static const unsigned char reset[] = { 0xb0, 0xfe, 0xe6, 0x64, 0xf4 };
	struct kexec_segment segment = { reset, sizeof(reset), (void *)0x100000, 4096 };

	check_equal(syscall(SYS_kexec_load, segment.mem, 1, &segment, KEXEC_ARCH_DEFAULT), 0);
	go_down(LINUX_REBOOT_CMD_KEXEC);
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		SCENARIO(perf_first),
		SCENARIO(perf_meanwhile),
		SCENARIO(rdpmc_for_all),
		SCENARIO(perf_waits_on_another_cpu),
		SCENARIO(branches_after_perf),
		SCENARIO(branches_after_a_debug_exception),
		SCENARIO(late_records_keep_their_branches),
		SCENARIO(one_capture_for_each_cpu),
		SCENARIO(hotplug),
		SCENARIO(suspend),
		SCENARIO(guest),
		SCENARIO(kvm_comes_and_goes),
		SCENARIO(other_hypervisors),
		SCENARIO(other_nmis),
		SCENARIO(unload_is_refused),
		SCENARIO(load_cycles),
		SCENARIO(reboot_machine),
		SCENARIO(oops),
		SCENARIO(kexec_machine),
		{},
	};

	return run_scenario(argc, argv, scenarios);
}
