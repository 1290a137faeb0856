toperf(1)

; SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

# NAME

toperf - convert a recording into a perf.data

# SYNOPSIS

*toperf* [_OPTION_...] _FILE_... [_ELF_[*@*_LOAD_ADDRESS_]...]

# DESCRIPTION

*toperf* writes a recording as a perf.data, for *perf report*, *perf script*,
*perf annotate* and other tools that read that format.

_FILE_ is a bare file from *dumper -b*, the text that *dumper* prints, or a
perf.data in either form. It may be compressed with gzip, zstd or xz. *-* is
standard input.

A bare file gets its event, period, tasks and maps from _FILE_*.meta*, which
*dumper* writes beside it. Without that file, and for text, the _ELF_ arguments
provide the maps and the event is called "unknown". A position-independent
program or a shared library then needs its _LOAD_ADDRESS_: the hexadecimal start
of its first line in _/proc/PID/maps_.

Where the recording has maps, each _ELF_ stands in for the recorded file with
the same build id, as when a binary has moved.

Of a recording that was cut short or whose recorder was killed, *toperf* writes
all that is whole, with a warning. It also turns the files of a newer perf into
ones that perf 6.1 reads. Hardware traces, such as Intel PT, are left out.

Several recordings become one, in the order given. Events of one name become one
event. Name the oldest first, or perf warns of records that are out of order.
Only the first recording with tracepoints keeps their formats, which perf needs.

The members of a group that was sampled through its leader get samples of their
own, and deferred call chains become ordinary ones.

# OPTIONS

*-i*, *--input* _FILE_
	A recording; the same as naming it.

*-o*, *--output* _OUT_
	Write to _OUT_ instead of standard output. The output is in perf's pipe
	form if it cannot seek, or if _OUT_ is *-*. It is never a terminal or one
	of the inputs.

*-c*, *--comms* _NAMES_; *--pid* _IDS_; *--tid* _IDS_; *-C*, *--cpu* _CPUS_++
*-d*, *--dsos* _NAMES_; *-S*, *--symbols* _NAMES_; *-e*, *--event* _NAMES_; *--time* _START_,_STOP_
	Keep only these samples: see FILTERS in *histogram*(1). All records of maps,
	tasks and losses are kept.

*--symfs* _DIR_, *--kallsyms* _FILE_, *--no-inline*
	How the filters find names, as in *histogram*(1).

*-q*, *--quiet*
	Print no warnings.

*-h*, *--help*
	Show a summary.

# EXIT STATUS

0 on success, also after a warning; 1 on failure; 2 on wrong usage.

# EXAMPLES

Look at a bare file with perf:

```
toperf s.bin >perf.data && perf report
toperf s.bin | perf script -i -
```

Convert a file from the original dumper:

```
toperf -o perf.data old.bin app@0x55d0c0a00000
```

Keep one program's samples from the files of a long capture:

```
toperf -o redis.data --comms redis-server perf.data.*
```

Repair a recording:

```
toperf -o repaired.data killed.data
```

# SEE ALSO

*dumper*(1), *histogram*(1), *samples*(1), *pebs*(1), *perf-report*(1)
