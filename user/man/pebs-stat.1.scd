pebs-stat(1)

; SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

# NAME

pebs-stat - count events over a command, processes or CPUs

# SYNOPSIS

*pebs stat* [_OPTIONS_] [*--* _COMMAND_...]

# DESCRIPTION

*pebs stat* counts through *perf_event_open*(2), and needs no driver. It counts
_COMMAND_ and its children from the exec on. With *-p*, *-a*, *-C* or *-G* it
counts those instead, while _COMMAND_ runs. Without a command it ends when the
processes of *-p* have, after *--duration*, or on SIGINT or SIGTERM.

Where events outnumber the counters, they take turns, and each count is scaled
up by the time that it waited. Three states take the place of a count:

*<not counted>*
	The event never got a counter, or its task never ran.

*<lost its counter>*
	The event is pinned, and there was no room for it.

*<not supported>*
	This machine lacks the event. If it lacks all, nothing is run.

If you may not measure the kernel, events count user space, and their names gain
*:u*. While the driver samples, hardware events cannot be opened.

# OPTIONS

*-e*, *--event* _EVENTS_
	A list as under *EVENTS*; may repeat. The default is a clock, context
	switches, migrations, page faults, cycles, instructions, branches and
	branch misses.

*-p*, *--pid* _PIDS_
	Count these processes, with all their threads.

*-a*, *--all-cpus*
	Count every task. This is the default without a command or *-p*.

*-C*, *--cpu* _CPUS_
	Count every task on these CPUs, such as 0,2-5.

*-G*, *--cgroup* _NAME_
	Count the tasks of this cgroup, named from the root of the hierarchy.

*-i*, *--no-inherit*
	Leave out threads and processes that start later.

*-A*, *--no-aggr*
	Print each CPU by itself.

*-r*, *--repeat* _N_
	Run _COMMAND_ _N_ times, and print the mean of each count with its standard
	error. An interrupt ends the series, and leaves out the run that it cut
	short. With 0, run it until interrupted. With 0 or *-I*, each run is
	printed by itself.

*-I*, *--interval-print* _MILLISECONDS_
	Print what each interval added.

*--duration* _SECONDS_
	Stop after this long. A command that still runs gets SIGTERM.

*-x*, *--field-separator* _SEPARATOR_
	Print CSV in the columns of *perf-stat*(1): the time with *-I*, the CPU
	with *-A*, and then count, unit, event, the standard error with *-r*,
	nanoseconds on a counter, percent of the time on a counter, metric and the
	metric's unit.

*-o*, *--output* _FILE_
	Print to _FILE_, or with *-* to standard output. The default is standard
	error.

*-v*, *--verbose*
	First show the perf_event_attr of each event.

*-h*, *--help*
	Show a summary.

# EVENTS

Commas separate events. Braces make a group, which is on the counters all at
once or not at all: *{cycles,instructions}:u*.

*cycles*, *page-faults*, *L1-dcache-load-misses*
	perf's generic hardware, software and cache names.

*r1c2*
	A raw code in hexadecimal.

*MEM_INST_RETIRED.ALL_LOADS*
	Intel's name for a core event: see *pebs-list*(1). A build with libpfm4 also
	takes its names, as for off-core responses and AMD's events.

*cpu/event=0xcd,umask=1,ldlat=30/*, *msr/tsc/*, *power/energy-pkg/*
	A PMU in _/sys/bus/event_source/devices_, with terms from its _format_
	folder or a name from its _events_ folder. *uncore_imc* stands for
	*uncore_imc_0*, *uncore_imc_1* and so on. A PMU that serves a whole
	package counts every task.

*sched:sched_switch*, *syscalls:sys_enter\_\**
	Tracepoints. They need tracefs, and usually root.

*mem:*_ADDRESS_[*/*_LENGTH_][*:rwx*]
	A breakpoint; by default on reads and writes of 4 bytes.

*kprobe:*_FUNCTION_[*+*_OFFSET_], *kprobe:*_ADDRESS_
	A place in the kernel. *kretprobe:* counts a function's returns.

*uprobe:*_FILE_*:*_FUNCTION_[*+*_OFFSET_], *uprobe:*_FILE_*:*_OFFSET_
	A place in a program or library. *uretprobe:* counts returns.

The kernel cannot pass a probe on to a new thread or child. With one among the
events, those are left out, unless *-a* is given.

Slashes after a PMU or a name may also hold *name=*_TEXT_, *period=*_N_,
*freq=*_HZ_ and other fields of perf_event_attr: *cycles/period=1000,name=c/u*.

On a hybrid CPU, a hardware event is counted once for each core type that has
it. *cpu_core/cycles/* and *cpu_atom/cycles/* name one. As in perf, a task's
count on one type is scaled up for the time that it ran on the other.

Modifiers follow a colon, or the closing slash:

[- *u k h*
:[ count only in user space, the kernel, the hypervisor
|  *H G*
:  count only in the host, in guests
|  *I*
:  leave out the idle task
|  *p pp ppp P*
:  precision; *P* is the highest that the CPU has
|  *D*
:  pinned: never take turns
|  *e*
:  exclusive: share the PMU with no other group
|  *S*
:  put the count in each sample

# EXIT STATUS

That of _COMMAND_, or 128 plus the signal that ended it or interrupted the
count. Otherwise 0 on success, 1 on failure, 2 on wrong usage.

# EXAMPLES

```
pebs stat -e '{cycles,instructions}:u' -- gzip -k big
pebs stat -r 10 -- make -q
pebs stat -a -I 1000 -x, -e power/energy-pkg/,context-switches
pebs stat -e uprobe:/lib/x86_64-linux-gnu/libc.so.6:malloc -- ls
```

# SEE ALSO

*pebs*(1), *pebs-compare*(1), *dumper*(1), *perf-stat*(1), *perf_event_open*(2)
