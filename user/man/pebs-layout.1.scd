pebs-layout(1)

; SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

# NAME

pebs-layout - show a struct with its members' shares of the samples

# SYNOPSIS

*pebs layout* [_OPTIONS_] [_FILE_] _TYPE_ [_ELF_[@_ADDRESS_]...]

# DESCRIPTION

Prints the struct, class or union _TYPE_ with each member's offset and size, its
share of the type's samples and latency, the holes between members, and the
borders of 64-byte cache lines. The borders are those of an object that starts
on one.

_FILE_, by default perf.data, is a recording with data addresses, of a program
built with *-g*. *dumper --heap* gives the most names. _TYPE_ is spelled as by
*histogram --by type*, with or without *struct*, and must have a sample.

Objects count wherever they lie, also within other structs and arrays. Inherited
members are listed with their class, but a virtual base class shows as padding.
A member whose type DWARF only declares takes all the room up to the next.
Members of an empty type are left out. Of several types with one name, that of
the first sample is shown.

A sample counts for each member that it touches, as in a union or with a vector
load. Without an exact IP or the program's code, that is known only of its first
byte.

The *hot* members are the costliest, which together have 90% of the latency and
90% of the samples. If they would lie in fewer cache lines at the start of the
struct, that order is printed too. Inherited members, a flexible array and
runs of bit-fields keep their places or their order. No order is tried unless
the rules of alignment, or of packing, explain the present one. DWARF does not
state packing, so the new offsets are a guess if the struct or a member is
packed. The order knows nothing of which threads write which members: see
*pebs-sharing*(1).

# OPTIONS

*-i*, *--symfs*, *--kallsyms*, *--no-inline* and *-q* are as in *histogram*(1),
and so are the options that choose samples: see FILTERS there.

# EXIT STATUS

0 on success, 1 if the recording cannot be read or has no sample in _TYPE_, and
2 for wrong usage.

# EXAMPLE

```
dumper --heap -e mem-loads:u -o loads.data -- ./book
histogram --by type --rank latency loads.data
pebs layout loads.data order
```

# SEE ALSO

*dumper*(1), *histogram*(1), *pebs-sharing*(1), *pahole*(1)
