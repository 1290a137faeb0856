histogram(1)

; SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

# NAME

histogram - count the samples of a recording by symbol, or by other keys

# SYNOPSIS

*histogram* [_OPTIONS_] [_FILE_...] [_ELF_[*@*_LOAD_ADDRESS_]...]

# DESCRIPTION

*histogram* counts the samples of a recording and lists the hottest rows first.
The counts, percentages and names are those of *perf report -n --no-children*.
Each sample weighs as much as its period, so where that varies, as in a recording
made by frequency, a row with fewer samples can come first.

_FILE_ is a bare file from *dumper -b*, the text that *dumper* prints, or a
perf.data in either form, and it may be compressed. *-* is standard input, and
the default is _perf.data_. Several recordings are read as one.

_ELF_ arguments are needed only for programs that have moved, for debug files in
unusual places, and for a bare file without its _FILE_*.meta*; see *toperf*(1).

# OPTIONS

*-s*, *--by*, *--sort* _KEYS_
	A comma-separated list of the keys below. The default is *sym*.

*--min-percent*, *--percent-limit* _N_
	Leave out rows below _N_ percent. By default a table leaves out those below
	0.5 after its first ten, and says so; TSV and JSON have every row.

*--format* *table*|*tsv*|*json*
	See *COLUMNS*.

*--children*
	Also count each sample for every function on its call stack, once, and rank the
	rows by that. A function that was inlined has a row _NAME_ *(inlined)*.

*--callers* _FUNCTIONS_
	Count only the samples that have one of these on their stack, and apply the
	keys to its caller: *--by line* lists the call sites. Calls of a function to
	itself are passed over. With *--children*, callers at any distance count.

*--rank* *period*|*latency*
	With *latency*, the order and percentages go by the summed latency, as in
	*perf mem report*.

*--percentage* *absolute*|*relative*
	See *FILTERS*.

*-i*, *--input* _FILE_
	The same as naming _FILE_.

*-q*, *--quiet*
	No warnings, and a table has only its rows.

*--no-inline*
	Leave inlined functions out of lines and stacks. No debug information is then
	read for a stack, which is faster.

*--symfs* _DIR_
	Look for the recorded files, their debug files and JIT maps under _DIR_.

*--kallsyms* _FILE_
	Take the kernel's names from a copy of the recording machine's
	_/proc/kallsyms_, made as root. One from another boot serves for the kernel
	but not for its modules.

*-h*, *--help*
	Show a summary.

For the fingers of perf's users, *--stdio*, *-n* and *--no-children* ask for the
default.

# FILTERS

Every reader takes these. A sample must pass all that are given. Each takes a
comma-separated list and may repeat. *file://*_PATH_ reads the list from a UTF-8
file of up to 1 MiB, with an entry on each line.

*-c*, *--comms* _NAMES_
	The task's name when it was sampled. Linux keeps only 15 bytes of it.

*--pid* _IDS_, *--tid* _IDS_
	Processes, and threads.

*-d*, *--dsos* _NAMES_
	The file that the sampled instruction is in: its name or its path.

*-S*, *--symbols* _NAMES_
	The function that it is in. A name may hold commas, as a template's does.

*-C*, *--cpu* _CPUS_
	Such as *0,2-5*.

*-e*, *--event* _NAMES_
	*cycles* also stands for *cycles:u* and *cpu_core/cycles/*.

*--time* _START_*,*_STOP_
	In seconds, as *samples* prints them. Either may be left out, and spaces part
	several spans. *10%-20%* is that part of the time from the first sample to the
	last, and *10%/2* the second tenth. Those forms read the recording twice, so
	they cannot take a pipe.

As in perf, what the first four leave out still counts towards 100%, so a row
keeps the percentage that it has without them. *--percentage relative* makes what
passes 100%. That is always so for branches and with *--rank latency*.

# COLUMNS

A TSV has a header row. JSON is an object with *samples*, *lost*, *rows* and
*period*, and the members of a row have the names of the columns. In order:

. the keys;
. *samples*, a count, and *percent*, which goes by period;
. with latencies: *latency_mean*, *latency_p50*, *latency_p99*, *latency_max*;
. with the key *data*, *page* or *cacheline*: *in*;
. *period*, the sum;
. with *--rank latency*: *latency_sum*;
. with *--children*: *children_samples*, *children_percent*, *children_period*;
. with the key *line*: *inlined*.

# KEYS

After a slash comes another name for the key, such as perf's.

*sym* / *symbol*
	The function. Functions of one name keep separate rows. An address without a
	name shows as _FILE_*+0x*_OFFSET_, or alone if it is in no file.

*symoff*
	The function, and the instruction's offset in it.

*dso*
	The file, or *[kernel.kallsyms]*, *[*_MODULE_*]*, *[vdso]*,
	*[JIT] tid* _PID_ or *[unknown]*. In the vdso of a 32-bit process, functions
	have no names.

*line* / *srcline*
	The source file and line; the function where that is not known. If the line
	belongs to an inlined function, a further column names that.

*ip*, *comm*, *pid*, *tid*, *cpu*
	The instruction's address, the task's name, process and thread, and the CPU.
	In a recording made in a pid namespace, tasks outside it and the idle task are
	*[outside]*.

*event*
	Keeps the events apart, each with percentages of its own. Without this key
	their samples are added up.

*data* / *symbol_daddr*
	The variable that holds the data address, or else its mapping: *[heap]*,
	*[stack]*, a file, *[kernel]*, or *[anon]@*_START_. Newer kernels call a heap
	under about 132 KiB anonymous; *dumper* corrects that, unless the process ends
	within a quarter of a second.

*page*, *cacheline* / *dcacheline*
	The page or the 64-byte line of the data address, with the variable or mapping
	it is in. A page has 4 KiB, unless the recording was made with
	*--data-page-size*: then a huge page is one row.

*alloc*
	Where the data was allocated, in a recording made with *dumper --heap*. Else
	the same as *data*.

*type*, *field* / *typeoff*
	The data's type, and its member, as in *order.price*. Without a type, *field*
	gives the offset in a small object.

*level* / *mem*
	Where the data was found, such as *L2 hit* or *Remote RAM hit*.

*node*, *phys-page*, *phys-addr* / *phys_daddr*
	The NUMA node that held the data, its physical page, and its physical address.
	They need *--phys-data*, and are *N/A* where the page had gone. Nodes, with CPUs
	or without, are those of the recording machine, by its blocks of memory; a
	block that two nodes share is *N/A*.

*page-size* / *data_page_size*
	The size of the data's page, such as *4K* or *2M*. It needs *--data-page-size*.

The keys from *data* on need a recording made with *-d*. Where the samples have
latencies, they add the mean, median, 99th percentile and maximum, in cycles.
Percentiles are exact below 128, and at most 1/64 too low above.

The keys below need a recording made with *-j*. They count each branch of each
sample once, in place of the samples, as perf does.

*symbol_from* / *from*, *symbol_to* / *to*
	The function that the branch left, and the one that it reached.

*dso_from*, *dso_to*, *srcline_from*, *srcline_to*
	Their files and lines.

*mispredict*
	*Y* or *N*.

# CALL STACKS

A stack comes from the kernel's call chain (*--call-graph fp*), from the branch
records (*lbr*), or from a copy of the stack (*dwarf*), which needs the recorded
files to unwind. Where a file has debug information, inlined functions get frames
of their own. A caller's line is that of the call.

A stack that lacks its outer frames has *[truncated]* in their place. The driver
marks those. In perf's recordings they are the chains that reach the kernel's
limit, and those that fill 32 branch records; on CPUs before Skylake, which have
fewer, a cut goes unmarked. A copied stack that was too short gives a warning.

# SYMBOLS

A file gives names only if it is the one that was mapped. Its build id must be
the recorded one. Where none was recorded, it must have the recorded inode, or be
named as an argument, or lie under *--symfs*. Otherwise one warning says what
would help. The search goes through:

. the _ELF_ arguments;
. the recorded path, first under *--symfs*;
. the process, if it still runs: its mount namespace and its deleted files;
. perf's cache in _~/.debug_;
. the servers in *DEBUGINFOD_URLS*. Without it, nothing is fetched from the network.

Names come from _.symtab_; else from a debug file; else from MiniDebugInfo or
Go's own table, and _.dynsym_. A debug file is found among the arguments, by
build id or path under _/usr/lib/debug_ (also that of a running container), by
_.gnu_debuglink_, or through debuginfod. C++, Rust and OCaml names are
demangled, without parameters.

Generated code, in anonymous memory or a memfd, is named by _/tmp/perf-PID.map_.
That file has no times, so where a compiler reuses an address its last line
wins, with a warning. The output of *perf inject --jit* is exact, and has lines.
Code that a program copies in place, as onto huge pages, keeps its names.

The kernel's names come from a vmlinux of the recorded build, from *--kallsyms*,
or from _/proc/kallsyms_ if that build is running.

Three results differ from those of perf 6.1. A PLT stub is named after the
function that it really jumps to. A symbol without a size ends with its section,
and gives way to a function around it. Levels are spelled as in later versions:
*L1 hit* for *L1 or L1 hit*.

Control characters, backslashes and invalid UTF-8 in names are escaped.

# LIMITS

Memory grows with the rows and the symbol tables that are hit, not with the
samples. A recording is refused if it needs more than 16,777,216 rows, 1,048,575
mapped files, 4,194,304 tasks at once, or 1,048,576 mappings in one process. A
file with more than 16,777,216 symbols gives no names.

# ENVIRONMENT

*NO_COLOR*
	If set and not empty, a table has no colour even on a terminal.

*TMPDIR*
	Where records are sorted if more than 32 MiB of them wait for their turn, as
	in a large recording without rounds. The default is _/tmp_.

# EXIT STATUS

0 on success or if the output's reader has gone, 1 on failure, 2 for wrong usage.

# EXAMPLES

```
dumper -b -o s.bin -- ./app && histogram s.bin
histogram --by comm,dso --format tsv perf.data
dumper -d -e mem-loads -o mem.data -- ./app && histogram --by data,level mem.data
histogram --by symoff --symbols parse --time 40%-50% app.data
histogram --callers malloc --by sym,line app.data
histogram --symfs /mnt/server --kallsyms server.kallsyms server.data
```

# SEE ALSO

*dumper*(1), *samples*(1), *pebs-export*(1), *toperf*(1), *pebs*(1), *perf-report*(1)
