pebs-report(1)

; SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

# NAME

pebs-report - make a web page of one recording, or of two side by side

# SYNOPSIS

*pebs report* *-o* _OUT.html_ [_OPTIONS_] [_FILE_...] [_ELF_[@_ADDRESS_]...]

*pebs report* *-o* _OUT.html_ [_OPTIONS_] _FILE_A_... *--against* _FILE_B_...

# DESCRIPTION

Writes one self-contained page, which loads nothing from the network. _FILE_ is
any recording that *histogram*(1) reads, or *-* for standard input; the default
is _perf.data_. Two recordings are compared, and more than two are read as one.

The page shows:

- every warning, and the capture's totals and facts;
- samples over time for each CPU, with losses and pauses marked, and listed by
  event, CPU and time. A loss is recorded when it is over, so its mark reaches
  back to the CPU's last sample. Samples of *dumper -b* only have the time of
  their batch;
- for each event, its total, a flame graph if it has call stacks, and tables of
  its symbols, libraries and commands. Shares are of the event's summed period;
- for samples with a data address (*dumper -d*), a heat map of address by time.
  It has a band for each of the busiest allocation sites (*dumper --heap*),
  variables and other mappings;
- for samples with a latency, its distribution for each level of memory.

A comparison has the verdict and the rows of *pebs-compare*(1) in place of the
events' own tables, and does not zoom.

The page holds names, command lines and addresses from the recording, the
kernel's among them. Share it as you would the recording.

# USING THE PAGE

Search
	Keeps the symbols whose name or file holds the text, gives their share,
	and marks them in the flame graph. A click on a library searches for it.

Zoom
	Drag over a chart, or type two times. The charts, the flame graphs and the
	events' tables follow, in steps of 1/256 of the recording at best. The page
	gives the *--time* that makes a finer page of that span. Latencies and the
	tables of a band always cover the whole recording.

Click
	A heading sorts its table, a frame takes the flame graph's whole width, a
	long name unfolds, and a band opens to its fields, levels and code.

Without JavaScript the page has its charts, its bands, and the first 100 rows of
each table.

# LIMITS

The page stays under 5 MB however long the recording is. To fit, it first zooms
in coarser steps, leaves narrow frames out of the flame graphs, and cuts the
middle out of long names, down to 120 bytes. Only then does it leave out the
coldest functions, and say so: 30,000 with short names fit. It lists at
most 2,000 addresses that have no symbol, and draws at most 24 bands.

Past 400,000 different frames, the new ends of stacks count as *[other stacks]*.

# OPTIONS

*-o*, *--output* _OUT_
	Where to write the page; *-* is standard output. It replaces only an empty
	file, a web page, or text whose name ends in _.html_.

*-i*, *--input* _FILE_
	The same as naming _FILE_.

*--against*
	Compare the recordings before this option with those after it. Each side's
	are read as one.

*--join*
	Read even two recordings as one.

*-q*, *--quiet*
	Print no warnings. The page still has them.

*--symfs* _DIR_, *--kallsyms* _FILE_, *--no-inline*
	As for *histogram*(1).

*-c*, *--comms*; *--pid*; *--tid*; *-C*, *--cpu*; *-d*, *--dsos*; *-S*, *--symbols*; *-e*, *--event*; *--time*
	See FILTERS in *histogram*(1). Shares are of the samples that pass, as
	with its *--percentage relative*. Losses and pauses are not filtered.

# EXIT STATUS

0 if the page was written, whatever the verdict; 1 on failure; 2 for wrong
usage.

# EXAMPLES

```
dumper -e mem-loads -d -o loads.data -- ./my-program
pebs report -o loads.html loads.data
pebs report -o redis.html --comms redis-server --join run.data.*
pebs report -o change.html before.data after.data
pebs report -o change.html monday.data.* --against friday.data.*
```

# SEE ALSO

*pebs*(1), *dumper*(1), *histogram*(1), *pebs-compare*(1)
