pebs-doctor(1)

; SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

# NAME

pebs-doctor - check whether this machine can do PEBS

# SYNOPSIS

*pebs doctor* [*--self-test*] [*--save* _FILE_]

# DESCRIPTION

*pebs doctor* checks the CPU's vendor, the hypervisor, the record format, the
module, kernel lockdown, your permissions, _kernel.perf_event_paranoid_, the NMI
watchdog and other users of the PMU. Each line starts with *ok*, with *note* for
a limit, or with *NO* for an obstacle, and a fix follows where there is one.

It then opens a capture through the driver and one through perf, without starting
them, and says which can do PEBS. As root, this pauses the NMI watchdog for a
moment.

Put its output in a bug report.

# OPTIONS

*--self-test*
	Also prove the driver on this machine, in a few seconds. A built-in workload
	moves across the CPUs and runs three loops, which do 60, 30 and 10% of its
	work.

*--save* _FILE_
	Do the self-test, and write a file to attach to a report, pass or fail.

*-h*, *--help*
	Show a summary.

# THE SELF-TEST

The steps run in this order, the least risky first. One is skipped if the
machine lacks what it takes. Counts must be right within 3%, and fields in 95%
of the samples.

*perf*
	Linux's own driver samples the workload.

*records*
	The hardware writes a few records, with no interrupt. A failure ends the
	test.

*addresses*, *registers*, *branches*, *latency*
	Samples hold their loop's variable, its marks in RBX and XMM1, its branch,
	and a data source with a latency.

*period*
	Whether a record comes every N or every N + 1 events. Both pass.

*two events*
	Two counters that overflow on one instruction both get their samples.

*stops*
	Whether a counter still writes its record if it was stopped just after its
	overflow. If not, the driver must report the gap.

*profile*, *count*, *tasks*, *cross-check*
	Each loop has its share of the samples within 2 points, none is lost, all
	name the right process, and perf found the same shares.

*interrupts*
	The same count, with a buffer that keeps reaching its threshold.

*cost*
	The CPU time that a sample adds to the workload at period 1024, through the
	driver and through perf. It is the best of three laps, and leaves out the
	reader's time. It is measured, not judged.

*kernel*
	Sampling goes on through system calls and task switches.

# THE SAVED FILE

It is text of under 40 kB, with tabs between the fields. It holds no host name
and no kernel address, but does name any process that is using the PMU. Its
first line is *simple-pebs self-test 1*. The others start with one of these:

*version*, *kernel*
	The releases of the tools and of Linux.

*step*
	What is about to begin. The file is synced here, so after a crash its last
	step tells where that came. A whole file ends with the step *end*.

*cpuid*
	A CPU of each core type, a leaf and subleaf, and EAX to EDX.

*driver*
	IA32_PERF_CAPABILITIES, and what the driver makes of the core type.

*ok*, *note*, *NO*, *pass*, *skip*, *FAIL*
	A finding or a result, as printed.

*record*
	The CPU, the record format, the addresses of the loop and of its variable,
	the sample's IP, and the words of the hardware's record. A word that could be
	a kernel address is saved as 0.

# EXIT STATUS

0 if either source can do PEBS, or with *--self-test* if that passes; else 1. 2
on wrong usage.

# SEE ALSO

*dumper*(1), *pebs-list*(1), *pebs-compare*(1), *pebs*(1)
