pebs-compare(1)

; SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

# NAME

pebs-compare - check the driver against perf, or one recording against another

# SYNOPSIS

*pebs compare* [_OPTIONS_] *--* _COMMAND_...

*pebs compare* [_OPTIONS_] _FILE_A_ _FILE_B_ [_ELF_[*@*_LOAD_ADDRESS_]...]

*pebs compare* [_OPTIONS_] _FILE_A_... *--against* _FILE_B_... [_ELF_...]

# DESCRIPTION

The first form runs _COMMAND_ three times: under the driver, under
*perf_event_open*(2) with the same event and period, and under a plain counter.
It fails if the driver is not loaded, or if the command fails. If standard input
is a file, each run reads it from the same place. Samples wait in *$TMPDIR*.

The other forms read recordings of any kind that *histogram*(1) reads. Those of
one side are read as one, such as the files of *dumper --switch-output*.

All print, side by side, the samples, losses, throttles, interrupts, run time
and samples times period, the last two also against the plain counter's run.
Then come each symbol's shares, their difference, and the difference that noise
can explain. A star marks the symbols that differ. The last part is the verdict:

*DIFFER*
	Some symbol's difference is beyond both noise and the tolerance, or many
	small differences add up to more than noise and five times the tolerance.

*AGREE*
	Nothing differs, and a shift of 10 points is ruled out for every symbol.

*INCONCLUSIVE*
	Nothing differs, but a side has under 400 samples, or noise could hide a
	shift of 10 points.

Shares are of the summed period, and uneven periods count as fewer samples.
Several events are matched by name, and each is judged by itself. A warning says
if the sides' events differ.

Noise is the sampling error of two proportions, and with *-r* also the variance
between runs. The symbols divide a 0.4% chance of a false alarm among them in
proportion to their shares. Functions are matched by name, and those that
share one by their addresses or their order.

# OPTIONS

*-r*, *--repeat* _N_
	Make _N_ runs of each kind, in turn. With one run, a command that varies
	by itself can come out as DIFFER; 5 is a good number for such a command.

*--together*
	Run _COMMAND_ once, and sample it through the driver and perf at once, with
	the PMU shared. No difference can then come from the command itself. It needs
	Skylake or later, and two counters for each event. There is no plain count,
	and the time and the interrupts are those of both.

*--tolerance* _POINTS_
	Differences in a share that are smaller than this never count. The
	default is 1.

*--min-percent* _N_
	Hide the table's rows below this share, unless they differ. The default
	is 0.5.

*--format* *table*|*json*
	JSON has *verdict*, *reason*, *plain*, two *sides* and all *symbols*,
	with null for what is not known. A symbol has *symbol*, *samples*,
	*percent*, *difference*, *noise*, *differs*, *period*, *file* and, where
	there are several, *event*. The command's standard output goes to standard
	error.

*-i*, *--input* _FILE_; *-q*, *--quiet*; *--symfs* _DIR_; *--kallsyms* _FILE_
	As for *histogram*(1).

*-c*, *--comms*; *--pid*; *--tid*; *-C*, *--cpu*; *-d*, *--dsos*; *-S*, *--symbols*; *-e*, *--event*; *--time*
	See FILTERS in *histogram*(1). They apply to both sides, and shares are of
	the samples that pass.

*-h*, *--help*
	Show a summary.

The first form also takes the capture options of *dumper*(1), such as *-e*,
*-c*, *-a*, *-C* and *-m*, but not *-p*, *-t*, *--counter*, *--cpu-share* or
*--source*. Its filters are *--comms*, *--tid*, *--dsos* and *--symbols*; one that leaves samples
out also leaves out the plain count.

# EXIT STATUS

0 for AGREE; 1 for DIFFER or a failure; 2 on wrong usage; 3 for INCONCLUSIVE.

# EXAMPLES

```
pebs compare -r 5 -e instructions:upp -- ./app input
pebs compare --format json before.data after.data | jq -r .verdict
pebs compare --comms redis-server monday.data.* --against friday.data.*
```

# SEE ALSO

*pebs*(1), *dumper*(1), *histogram*(1), *pebs-stat*(1)
