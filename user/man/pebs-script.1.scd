pebs-script(1)

; SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

# NAME

pebs-script - print a recording's samples, with the options of perf script

# SYNOPSIS

*pebs script* [_OPTIONS_] [_FILE_...] [_ELF_[*@*_LOAD_ADDRESS_]...]

# DESCRIPTION

*pebs script* is *samples*(1) with the habits of *perf script*:

- It never captures. The default _FILE_ is _perf.data_.
- *-c* is *--comms* and *-d* is *--dsos*, as in *histogram*(1).
- The default fields include *period*.
- A list of fields that has *ip* prints call chains too, unless *-G* is given.

It runs no Perl or Python scripts: see *--format* in *samples*(1).

# EXAMPLES

```
pebs record -g ./app && pebs script | stackcollapse-perf.pl
pebs script -c redis-server -F time,ip,sym -G
```

# SEE ALSO

*samples*(1), *pebs-record*(1), *pebs*(1), *perf-script*(1)
