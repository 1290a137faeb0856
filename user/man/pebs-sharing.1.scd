pebs-sharing(1)

; SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

# NAME

pebs-sharing - list contended cache lines: false or true sharing

# SYNOPSIS

*pebs sharing* [_OPTIONS_] [_FILE_] [_ELF_[@_ADDRESS_]...]

# DESCRIPTION

Lists the cache lines that threads contend for, the worst first. Under each are
its fields, the threads that used them, and the code that did. _FILE_, by default
perf.data, should have samples of both loads and stores.

A line is contended if it has *modified hits*: loads that found it modified in
another core's cache, which perf calls HITM. In a recording without any, it is
contended if it has two or more *clashes*: sampled stores by different threads
on different CPUs, at most 10 ms apart.

An access uses all the *bytes* that its instruction touches, which may be of
several fields. Without an exact IP or the program's code, that column is empty,
and only the first byte counts. A pthread lock is one field.

Each line gets one of these verdicts:

*false sharing*
	Threads use fields that no other thread writes, in a line that another
	does write. Moving the fields apart ends the contention.

*true sharing*
	Threads use a field that another thread writes.

*true and false sharing*
	Each kind has at least a tenth of the samples.

*probably true sharing*
	Several threads read one field, but no store shows whether it is that
	field that is written. Record stores too.

*unknown sharing*
	Only one thread was sampled in the line.

Lines go by process and virtual address, so memory that two processes share is
judged for each alone. At most 8,388,608 combinations of line, field, thread and
code are held.

# OPTIONS

*-n*, *--lines* _N_
	Show the _N_ most contended lines. The default is 10.

*-i*, *--symfs*, *--kallsyms*, *--no-inline* and *-q* are as in *histogram*(1),
and so are the options that choose samples: see FILTERS there.

# EXIT STATUS

0 whether or not a line is contended, 1 if the recording cannot be read or has
no data addresses, and 2 for wrong usage.

# EXAMPLE

```
dumper --heap -e mem-loads:u -e mem-stores:u -o sharing.data -- ./server
pebs sharing sharing.data
```

# SEE ALSO

*dumper*(1), *histogram*(1), *pebs-layout*(1), *perf-c2c*(1)
