/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Names as they were in the source. */
#ifndef PEBS_SYMBOL_DEMANGLE_H
#define PEBS_SYMBOL_DEMANGLE_H

/* Gives a string from malloc(), without parameters as in perf; NULL if @symbol is not mangled. */
char *pebs_demangle(const char *symbol);

#endif
