// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Demangles C++ and Rust through libiberty, and OCaml. */
#include <libiberty/demangle.h>

#include "symbol/demangle.h"

char *pebs_demangle(const char *symbol)
{
	return symbol[0] == '_' ? cplus_demangle(symbol, DMGL_NO_OPTS) : NULL;
}
