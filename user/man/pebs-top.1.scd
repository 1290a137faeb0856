pebs-top(1)

; SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

# NAME

pebs-top - show where samples fall right now, with the options of perf top

# SYNOPSIS

*pebs top* [_OPTIONS_] [_CAPTURE OPTIONS_] [_ELF_...] [*--* _COMMAND_...]

# DESCRIPTION

*pebs top* is *samples --top*: a histogram of the whole machine, of a process or
of a command, which is refreshed until you press *q* or Ctrl-C. A command keeps
the keyboard, and the view ends with it. Unlike in *perf top*, old samples do not
fade. What the driver cannot do, such as *-F*, goes through perf.

# OPTIONS

*-s*, *--by*, *--sort* _KEYS_
	The keys of *histogram*(1). The default is *sym,dso*.

*-d*, *--delay* _SECONDS_
	The time between refreshes, 1 by default. For data addresses, use *--data*.

*-F* _HZ_
	The same as *--freq*.

*-g*, *--call-graph* _MODE_
	Also adds to each function what it calls, unless *--no-children* is given.

The other options are those of *samples*(1).

# EXAMPLES

```
pebs top
pebs top -p 1234 -e cycles -s comm,symbol -d 2
```

# SEE ALSO

*samples*(1), *histogram*(1), *dumper*(1), *pebs*(1), *perf-top*(1)
