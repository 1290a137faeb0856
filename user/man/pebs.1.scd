pebs(1)

; SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

# NAME

pebs - sample with Intel PEBS, and read the samples

# SYNOPSIS

*pebs* _COMMAND_ [_OPTIONS_]++
*pebs* *--help* | *--version*

# DESCRIPTION

With precise event-based sampling (PEBS), the CPU itself writes down where an
event happened. These tools capture such samples through the simple-pebs driver
or through *perf_event_open*(2), and read them back. Options take perf's letter
and meaning wherever perf has one, and every reader takes perf's recordings too.
Each takes its files with or without *-i*, and the filters of *histogram*(1).

*dumper*, *samples*, *histogram* and *toperf* are also links to *pebs*, and run
under those names alone.

# COMMANDS

*dumper*(1)
	Capture samples, as text, as bare addresses or as a perf.data.

*samples*(1)
	Print each sample with its symbol, live or from a recording.

*histogram*(1)
	Count a recording's samples by symbol, or by other keys.

*toperf*(1)
	Convert a recording into a perf.data.

*pebs-record*(1), *pebs-script*(1), *pebs-top*(1)
	*dumper* and *samples*, with the defaults and options of perf's commands.

*pebs-export*(1)
	Write a recording's call stacks for flame graphs or pprof.

*pebs-layout*(1)
	Show how the members of a type are used.

*pebs-sharing*(1)
	Find the cache lines that threads contend for.

*pebs-report*(1)
	Make a web page of one recording, or of two side by side.

*pebs-compare*(1)
	Hold the driver against perf, or one recording against another.

*pebs-stat*(1)
	Count events.

*pebs-list*(1)
	List the events of this CPU.

*pebs-doctor*(1)
	Say whether this machine can do PEBS, and how to remove each obstacle.

*pebs help* [_COMMAND_]
	List the commands, or one command's options.

# EXIT STATUS

*0*
	Success.

*1*
	Failure. For *pebs compare*, also that the profiles differ.

*2*
	Wrong usage.

*3*
	*pebs compare* is inconclusive.

*dumper* and *pebs stat* pass on the status of a command that fails.

# ENVIRONMENT

*NO_COLOR*
	Turns colour off. Colour is only ever used on a terminal.

*TMPDIR*
	Where temporary files go.

# FILES

_/dev/simple-pebs_
	The driver's device. Opening it takes CAP_PERFMON.

_FILE.meta_
	The event, maps and losses that belong to the bare recording _FILE_.

# EXAMPLE

As root:

```
modprobe simple-pebs
dumper -b -- ./my-program >s.bin
histogram s.bin
toperf s.bin >perf.data && perf report
```

# SEE ALSO

*perf*(1), *perf_event_open*(2)
