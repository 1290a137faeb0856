pebs-list(1)

; SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

# NAME

pebs-list - list the events that this machine offers

# SYNOPSIS

*pebs list* [*--vendor*] [_PATTERN_...]

# DESCRIPTION

*pebs list* first shows the precise events of each core type: the portable name,
its raw code on that core, and what *dumper -d* gets from it. It asks the driver
if it can, and perf otherwise.

Then come the events that only *pebs stat* and *dumper --source perf* take:
software events, generic hardware events, and those of each PMU in sysfs.

With a _PATTERN_, it searches these and Intel's names for this CPU. A pattern
matches any part of a name or meaning, in any case, and may hold the shell's
wildcards.

# INTEL'S NAMES

The tools hold the name, code and counters of each core event in Intel's lists,
from Nehalem to Nova Lake, but not Intel's descriptions; *perf list* has those.
A name may be in any case, and take terms and modifiers:
*mem_trans_retired.load_latency_gt_32/period=1009/u*. On a hybrid CPU it means
the event of each core type that has one, unless a type is named:
*cpu_atom/br_inst_retired.near_taken/*.

From Ice Lake on every event writes records, and so is listed as precise. Its IP
is exact only if it counts at retirement.

Off-core response events are left out. A build with libpfm4 takes its names for
them, and its other names too.

# OPTIONS

*--vendor*
	Show only the precise events by Intel's names.

*-h*, *--help*
	Show a summary.

# EXIT STATUS

0 on success; 1 on failure or if nothing matches; 2 on wrong usage.

# EXAMPLES

```
pebs list load
pebs list 'mem_load\*dram' near_taken
```

# SEE ALSO

*dumper*(1), *pebs-stat*(1), *pebs-doctor*(1), *pebs*(1)
