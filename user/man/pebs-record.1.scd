pebs-record(1)

; SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

# NAME

pebs-record - record samples into perf.data, as perf record does

# SYNOPSIS

*pebs record* [_OPTIONS_] [[*--*] _COMMAND_...]

# DESCRIPTION

This is *dumper*(1), and takes all its options, with the habits of
*perf-record*(1):

- The output is _perf.data_ unless *-o* names another. A file that is there
  already becomes _FILE_*.old*, once the capture has started.
- What the driver cannot do is done through perf, unless *--source* is given:
  software events and tracepoints, and *-g* or *-j* on a CPU whose PEBS
  records hold no branches. The summary names the source.
- *-b*, *--branch-any* is *-j any*.
- *-T*, *--timestamp*, *--sample-cpu*, and *-N*, *--no-buildid-cache* are
  accepted. They ask for what is always so.

Unlike perf, it samples by period unless *-F* is given, since only that can be
batched.

# EXAMPLES

```
pebs record -g ./app && pebs report
pebs record -F 999 --call-graph dwarf -p "$(pidof app)" sleep 10
```

# SEE ALSO

*dumper*(1), *pebs*(1), *perf-record*(1)
