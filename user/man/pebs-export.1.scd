pebs-export(1)

; SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

# NAME

pebs-export - write a recording's call stacks for flame graphs or pprof

# SYNOPSIS

*pebs export* [_OPTIONS_] [_FILE_...] [_ELF_[*@*_LOAD_ADDRESS_]...]

# DESCRIPTION

*pebs export* adds up the samples of each call stack. A recording without stacks
gives each function alone. The default _FILE_ is _perf.data_. *histogram*(1)
describes the arguments, the filters, and how stacks are read.

Code without a name is called after its file, as in *[libc.so.6]*.

# OPTIONS

*--format* *folded*|*pprof*
	See below. The default is *folded*.

*-o*, *--output* _OUT_
	Write to _OUT_ instead of standard output. It is opened once the recording has
	been read. An input, or any other perf.data, is refused.

*-i*, *-q*, *--symfs*, *--kallsyms*, *--no-inline*, and the filters
	As in *histogram*(1).

# FORMATS

*folded*
	A line for each stack, for flamegraph.pl and speedscope: the command and the
	functions from the outermost in, with *;* between them, then a space and the
	summed period. A *;* in a name becomes *:*, and a space in the command *\_*.
	Where several events have samples, each line starts with its event.

*pprof*
	A compressed profile.proto, for *go tool pprof* and speedscope. Each event has
	two values: its samples, and its summed period, which is the default. Stacks
	have lines where the files do, and the label *comm*. Addresses are offsets in
	their files.

# LIMITS

A recording is refused if its stacks, with their common callers merged, have more
than 8,388,608 frames. Each takes about 150 bytes of memory.

# EXIT STATUS

0 on success or if the output's reader has gone, 1 on failure, 2 for wrong usage.

# EXAMPLES

```
pebs export app.data | flamegraph.pl >flames.svg
pebs export --comms redis-server --time 40%-50% -o spike.folded all.data
pebs export --format pprof -o app.pb.gz app.data && go tool pprof -top app.pb.gz
```

# SEE ALSO

*histogram*(1), *samples*(1), *pebs-report*(1), *pebs*(1)
