dumper(1)

; SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

# NAME

dumper - record precise samples

# SYNOPSIS

*dumper* [*-b*] [*-o* _FILE_] [_OPTIONS_] [*--* _COMMAND_...]

# DESCRIPTION

*dumper* samples every online CPU until it gets SIGINT, SIGTERM or SIGHUP. With
a _COMMAND_ or *-p* it samples only that process, its threads and its
descendants, and ends when the process does. If the capture ends first,
_COMMAND_ gets SIGTERM, and two seconds later SIGKILL. If the output is stuck,
another signal after three seconds ends *dumper* at once.

It writes one of three forms:

*dumper*
	A line "CPU: HEX_IP" for each sample, on standard output.

*dumper -b*
	Little-endian 8-byte IPs and nothing else, to standard output or *-o*
	_FILE_. This form is the cheapest. Beside a regular file goes _FILE_*.meta*,
	with the event, the maps and the losses; the other tools find it there.

*dumper -o* _FILE_
	A perf.data, with IP, task, time and CPU in each sample. *-o -* writes its
	pipe form to standard output.

While standard output carries the samples and is no terminal, the output of
_COMMAND_ goes to standard error.

To keep up when all CPUs are busy, *dumper* goes from nice 0 to -10 if it may.
_COMMAND_ does not inherit that.

*-q*, *--quiet*
	Print errors, and no warning, status line or summary.

# EVENTS

*-e*, *--event* _EVENT_
	May be repeated, or be a list. The default is *r1c2:pp* (retired uops) from
	Nehalem to Broadwell, *branches:pp* on Silvermont, *uops:pp* in a KVM guest,
	and else *instructions:pp*.

*-c*, *--count* _PERIOD_
	The events between two samples: 100003 by default, and with the driver at
	least 128. *k*, *M* and *G* may follow, for powers of 1000. The term *period=* gives one event its own. Tracepoints, probes
	and breakpoints default to 1.

*-F*, *--freq* _HZ_|*max*
	Instead of a period: the samples of each event, on each CPU, in a second for
	which sampling runs. The driver changes the period between batches, whereas
	perf takes an interrupt for each sample. Each sample has its period, which
	a bare file keeps in its *.meta*.

*--cpu-share* _PERCENT_
	Have the driver pick the periods so that sampling takes this share of the
	time for which it runs. *-c* is then the first period, or *-F* an upper limit.

*--counter* _EVENT_
	Count this too, over the tasks, CPUs and times that are sampled, and show
	the total with the summary. May be repeated, or be a list. Counts are never
	scaled, so each event needs a counter of its own. The driver takes the CPU's
	own events, but none with *ldlat*, *frontend* or *offcore_rsp*.

An _EVENT_ is one of:

- A portable name: *cycles*, *instructions*, *uops*, *branches*,
  *taken-branches*, *branch-misses*, *loads*, *stores*, *mem-loads*,
  *mem-stores*, *l3-miss-loads*, *local-dram-loads*, *remote-dram-loads*, or for
  persistent and CXL memory *far-loads* and *remote-far-loads*. It is always
  precise, and is encoded for each core type.
  Terms may follow: *mem-loads/ldlat=30,period=1009/u*. The default *ldlat* is 3.
- A raw code, *r1c2:pp*, or terms, *cpu/event=0xcd,umask=1,ldlat=30/*. On a
  hybrid CPU these apply to all cores; *cpu_core/.../* and *cpu_atom/.../* apply
  to one type.
- Intel's name, such as *mem_inst_retired.all_loads*; see *pebs-list*(1).
- With *--source perf*, any event of *pebs-stat*(1).

The modifiers *u* and *k* keep to user or kernel code. The driver's samples are
precise with or without *p*; *ppp* asks for the counters that spread samples
most evenly. An event that cannot be sampled is refused, never replaced, and so
is a term that a capture cannot honour, such as *clockid=*, or a
*sample_type=* with a field that the options do not ask for.

# TASKS AND CPUS

*-p*, *--pid* _PIDS_
	Sample running processes, such as *812,977*, until the last has ended. May be
	repeated, for up to 4096. A _COMMAND_ then only sets how long.

*-t*, *--tid* _TIDS_
	Likewise for single threads, without the tasks that they start.

*-G*, *--cgroup* _NAME_
	Sample the tasks in and below one cgroup, named by its folder or from the root
	of the hierarchy. A _COMMAND_ only sets how long. The driver needs version 2
	of cgroups, and notices a task's move at its next switch or exec.

*-a*, *--all-cpus*
	Sample every task while _COMMAND_ runs.

*-C*, *--cpu* _CPUS_
	Sample only these CPUs, such as *0,2-5*. May be repeated.

*-D*, *--delay* _MS_
	Start sampling this many milliseconds after _COMMAND_, or after the start.
	With *-1*, wait for *enable*.

*--control* *fifo:*_CTL_[*,*_ACK_]|*fd:*_CTL_[*,*_ACK_]
	Obey the lines *enable*, *disable*, *stop* and *ping* from a named pipe or an
	open descriptor. As in perf, each is answered on _ACK_ with "ack", a newline
	and a NUL, once it has taken effect.

*--duration* _SECONDS_
	Stop this long after sampling has begun.

# FIELDS

These need a perf.data.

*-d*, *--data*
	The data address and source, and the latency where an event has one. It is
	an error if no event has an address.

*--heap*
	Follow malloc, new and mmap in _COMMAND_, so that reports can name allocation
	sites, types and fields. Implies *-d*. A million allocations a second slow
	_COMMAND_ by about 5%.

*--phys-data*, *--data-page-size*
	The data's physical address, and the size of its page. Each implies *-d*. The
	driver looks them up when it drains a batch, not when the access happens: a
	page that has moved shows its later place, and one that has gone shows 0.
	Physical addresses need CAP_PERFMON, or _kernel.perf_event_paranoid_ at 1 or
	lower.

*-W*, *--weight*
	The latency alone.

*-I*, *--intr-regs*[*=*_LIST_]
	The general registers, or those in _LIST_: *ax*, *bx*, *cx*, *dx*, *si*,
	*di*, *bp*, *sp*, *ip*, *flags*, *r8* to *r15*, *xmm0* to *xmm15*, and *xmm*
	for all sixteen. XMM registers need Ice Lake, Tremont or later.

*-j*, *--branch-filter* _LIST_
	The most recent branches: *any*, *any_call*, *any_ret*, *call*, *ind_call*,
	*ind_jmp* or *cond*, with *u* and *k*. The driver has them from Ice Lake and
	Tremont on.

*-g*
	The callers: by *lbr* with the driver, and by *fp* through perf.

*--call-graph* *lbr*|*fp*|*dwarf*[*,*_BYTES_]
	*lbr* takes the callers in user code from the CPU's branch records, and does
	not go with *-j*. The driver has it from Ice Lake and Tremont on, with no
	interrupt for each sample. *fp* follows frame pointers. *dwarf* copies
	_BYTES_ of the stack (8192; at most 65528), for the readers to unwind. Only
	perf has these two, so they select it.

*--tsc*
	The time-stamp counter. Needs the driver.

*-R*, *--raw-samples*
	That, and the record as the hardware wrote it.

# LONG CAPTURES

A _SIZE_ ends in *B*, *K*, *M* or *G*, and a _TIME_ in *s*, *m*, *h* or *d*.

*--switch-output*[*=*_SIZE_|_TIME_|*signal*]
	Write a series of files. _FILE_ is the one being written, and when finished
	it becomes _FILE_*.*_YYYYMMDDHHMMSShh_, by the local time. The next begins at
	SIGUSR2, and at the size or interval given; a comma joins both. Each sample
	is in exactly one file, and each file has the maps that it needs, which do not
	count towards _SIZE_. Files end four times a second at most, so they can
	exceed _SIZE_ by that much. A time without samples gets no file.

*--switch-max-files* _N_
	Keep only the latest _N_ finished files of this capture.

*--max-size* _SIZE_
	Stop once this much has been written, to all files together. The samples
	that have been taken by then are still written.

*-z*, *--compression-level*[*=*_LEVEL_]
	Compress a perf.data with zstd, as perf does: level 1, or *-z9* and so on up
	to 22.

*--overwrite*[*=*_SIZE_|_TIME_]
	A flight recorder: hold only the latest samples, in memory. SIGUSR2, or what
	*--switch-output* names, writes them with their maps as the next file of a
	series. What is held at the end goes to _FILE_, or with *--switch-output* to
	the series. No sample is written twice. It holds _SIZE_ at most, and nothing
	older than _TIME_; a comma joins both. The default is 64 MiB, or with *-m*
	and no value as much as the rings, as in perf.

# SOURCE AND BUFFERS

*--source* *auto*|*driver*|*perf*
	*auto* takes the driver. Where that is not loaded it takes perf's precise
	event, or failing that *cpu-clock*, and says so. It does not fall back when a
	loaded driver refuses.

*--share*, *--no-share*
	Where the PMU is free, or only the NMI watchdog is in the way and can be
	paused, the driver programs it directly. Otherwise it shares the PMU with perf,
	which costs more, and says so. *--share* always shares, and leaves the watchdog
	alone; use it if perf may start later. *--no-share* fails rather than share.
	The recording has the mode as the fact *pmu*.

*--max-age* _MS_
	Deliver each sample within this time, as far as the scheduler allows: from 1,
	and by default 250. Commands that put samples in order, such as *samples*(1),
	hold them for up to as long again, or 20 ms if that is more.

*-m*, *--mmap-pages* _PAGES_
	Each CPU's ring, in pages or as a size such as *16M*; a power of two. The
	driver's default is 4 MiB, and less above 64 CPUs. perf's is 1 MiB, or what
	you may lock.

*--buffer-size* _SIZE_
	Each CPU's hardware buffer; a power of two from *16K*. A larger one means
	fewer interrupts. Page-table isolation allows 128K at most, and
	Architectural PEBS 64K.

*--budget* _PERCENT_
	Pause sampling on a CPU while the driver takes more than this share of it.
	The default is _kernel.perf_cpu_time_max_percent_, and 0 means no limit.

# THE SUMMARY

A capture ends with one line on standard error, after one for each *--counter*:

```
dumper: 1999 samples, 0 lost, 6 interrupts, 885 samples/s over 2.26 s, source driver
```

These appear in it when they happen, and the recording keeps them:

*ring full*
	The output was too slow. Raise *-m* or *-c*, or use *-b*.

*ambiguous*
	Before Skylake, a record may not tell which of several events caused it.
	Through perf, this covers any sample that the kernel's own driver dropped.

*malformed*
	The hardware wrote a record that makes no sense. Please report it.

*dropped by the kernel*
	perf counted these as lost although the ring had room, as some kernels do
	under load.

*missed*
	The hardware buffer filled before its interrupt was served, so these samples
	were never taken.

*paused*
	The time, summed over the CPUs, without sampling: for the budget, perf's
	rate limit, a full buffer, a KVM guest, a suspend or an offline CPU.

*map records lost*
	Some samples may have no name, or the wrong one.

With *--source perf*, "interrupts" are all those of the PMU during the capture.
Where it samples whole CPUs or a cgroup precisely, Linux can give the last
samples of a task that ends the pid -1, and they then have no names.

An event without samples gets a line that says why: it never occurred, it was
too rare for its period, or the task never ran on these CPUs. So does one with
under half the samples that its counter implies. If the hardware wrote none of
those, *dumper* fails.

# NOTES

The driver needs CAP_PERFMON. While it programs the PMU directly, perf's hardware
events do not run. Captures on different CPUs can run side by side, if all share
the PMU or none does. Sharing is refused where perf's pinned events leave no
counter, and where this kernel's perf cannot sample the events.

Maps come from perf's software events. Debian and Ubuntu leave those to root
unless _kernel.perf_event_paranoid_ is lowered to 2.

The NMI watchdog also uses the PMU. As root, and unless it shares the PMU,
*dumper* pauses it. A process named
_pebs-watchdog_ turns it on again after the last capture, even a killed one. It
moves to the root cgroup, and so outlives the stop of a service. If it is killed
too, as with a whole container, the end of the next capture does its job.

Sampling resumes by itself after a suspend, or when a CPU is back online. Without
a command or *-p*, a program that starts on such a CPU within a quarter of a
second gets its names only from then on; *dumper* and the readers warn of that. A
CPU that was offline at the start is not sampled.

When a task executes a setuid or setgid program, the kernel takes its perf events
away. As root, *dumper* follows it again: at once for _COMMAND_ itself, and within
a quarter of a second for a descendant. What ran only in between has no names,
or through perf no samples, and a warning says so. *-a* has no such gap.

In a pid namespace, all tasks outside it have pid 0 and no names. BPF programs
have names; those that were loaded before the capture need CAP_SYS_ADMIN.

A file takes one capture at a time: a second is refused. If another program
empties the file meanwhile, the capture fails.

A perf.data is readable up to the last quarter of a second even if *dumper* is
killed, and up to the last whole write if the disk fills.

# FILES

_/dev/simple-pebs_
	The driver.

_/run/simple-pebs.watchdog_
	Locked by each capture, and not empty while the watchdog is paused.

# EXIT STATUS

0 on success, 1 on failure, 2 on wrong usage, and the status of a _COMMAND_ that
fails. When the reader of its text goes away, *dumper* ends quietly with 141.

# EXAMPLES

```
dumper -b -- ./app >s.bin && histogram s.bin
dumper -o perf.data -a --duration 10 && perf report
dumper -o mem.data -d -e mem-loads/ldlat=30/u -c 1009 -p "$(pidof app)"
dumper -o branches.data -j any,u -e branches:u -- ./app
dumper --share -b -- perf stat ./app >s.bin
dumper -o db.data -F 5k -G system.slice/db.service --counter cycles
dumper -o day.data -z --switch-output=10m --switch-max-files 144
dumper -o spike.data --overwrite=5s & ... ; kill -USR2 $!
```

# SEE ALSO

*samples*(1), *histogram*(1), *toperf*(1), *pebs-list*(1), *pebs-doctor*(1),
*pebs-record*(1), *pebs*(1), *perf-record*(1)
