samples(1)

; SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

# NAME

samples - print samples with their symbols, live or from a recording

# SYNOPSIS

*samples* [_OPTIONS_] [_CAPTURE OPTIONS_] [_ELF_...] [*--* _COMMAND_...]

*samples* [_OPTIONS_] [*-i*] _FILE_... [_ELF_[*@*_LOAD_ADDRESS_]...]

# DESCRIPTION

*samples* prints a line for each sample, in order of time and in the layout of
*perf script*. Without a recording it captures, with the options of *dumper*(1),
and records whatever the fields or keys need. Live lines come up to two seconds
late, as each must wait for older records from other CPUs.

*histogram*(1) describes the _ELF_ arguments, where names come from, and the
limits.

# OPTIONS

*-i*, *--input* _FILE_
	Read a bare file, the text that *dumper* prints, or a perf.data. It may be
	compressed. *-* is standard input. Several are read as one.

*-F*, *--fields* _FIELDS_
	A comma-separated list of the fields below, which are always printed in that
	order. It is an error to name one that was not recorded. If the list starts
	with *+* or *-*, it adds fields to the default and removes them.

*-G*, *--hide-call-graph*
	The same as the field *-callchain*.

*--format* *text*|*tsv*|*json*|*npy*
	See *FORMATS*.

*-o*, *--output* _OUT_
	Write to _OUT_ instead of standard output. A perf.data there is refused. With
	this or *--format*, a command's own output goes to standard error.

*--top*
	Show a histogram of all samples so far instead, refreshed each second; see
	*pebs-top*(1).

*-s*, *--by* _KEYS_
	The keys for *--top*, as in *histogram*(1). The default is *sym,dso*.

*--symfs* _DIR_, *--kallsyms* _FILE_, *--no-inline*, *-q*
	As in *histogram*(1).

*--comms*, *--tid*, *--dsos*, *-S*, *--symbols*, *--time*
	The filters of *histogram*(1). With a recording, *-e*, *-p* and *-C* and their
	long forms are filters too.

*-h*, *--help*
	Show a summary.

# FIELDS

Those marked (default) are printed by default if they were recorded. The default
also gives the offset in the file wherever there is no symbol.

*comm* (default), *pid*, *tid* (default), *cpu* (default)
	The task and the CPU.

*time* (default), *period*, *event* (default)
	The time is in seconds. The period is a default where there are call chains.

*addr* (default), *data* (default)
	The data address, and its variable and offset or else its mapping.

*alloc*, *type*, *field*, *cacheline*
	As the keys of *histogram*(1).

*data_src*, *level* (default)
	The whole data source, and just its level of memory.

*weight* (default)
	The latency, in cycles.

*ip*, *sym*, *symoff*, *dso* (all default), *dsoff*
	The instruction's address, its function or *[unknown]*, its offset in that,
	its file, and its offset in the file.

*callchain* (default)
	A line for each frame, innermost first, with the fields from *ip* to *dsoff* and
	*srcline*; then an empty line. As in perf 6.1, a frame in a file has its offset
	for *ip*, and an inlined one has *(inlined)* for *dso*.

*iregs* (default), *uregs*
	The registers at the sample, and those of the task in user mode.

*brstack* (default)
	The latest branches, newest first, as
	_FROM_/_TO_/_PREDICTION_/_IN_TX_/_ABORT_/_CYCLES_/_TYPE_.

*brstacksym*
	The same, with functions and offsets for the addresses.

*phys_addr*, *data_page_size*
	The physical data address, and the size of its page; *0* and *N/A* if not known.
	In a column the size is in bytes.

*tsc* (default), *raw*
	From the driver: the time-stamp counter, and the words of the hardware's record.

*srcline*
	The source file and line, on a line of its own; *??:0* if not known.

# FORMATS

*text* is for people, and for what reads *perf script*. The others have a column
for each field, by its name, and add *pid* and *period* to the default. There
*time* is in nanoseconds, and an id that is not known is -1.

*tsv*
	A header row, then the samples. Addresses and offsets are in hex, with *0x*.
	*callchain* has the functions, innermost first, with *;* between them. Names
	are escaped, so they hold no tab or newline.

*json*
	An array with an object for each sample. Addresses and offsets are strings,
	since JSON's readers round large numbers. *callchain* is an array of names.

*npy*
	A structured array of the numeric fields, for *numpy.load*. *event* is the
	event's number in the recording, from 0. Unless it goes to a new file, the
	array waits in *TMPDIR* until its length is known.

# EXIT STATUS

0 on success or if the output's reader has gone, 1 on failure, 2 for wrong usage.
The status of a failing _COMMAND_ is passed on.

# EXAMPLES

```
samples -- ./app
samples -i s.bin -F ip,sym
samples -e mem-loads -F addr,data,level,weight,sym -p 1234
samples --format tsv -F time,comm,sym,weight -o loads.tsv loads.data
samples --top --by comm,sym
```

# SEE ALSO

*dumper*(1), *histogram*(1), *pebs-script*(1), *pebs-export*(1), *pebs*(1), *perf-script*(1)
