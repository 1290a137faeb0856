// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Demangles C++ and Rust through libiberty, and OCaml. */
#include <ctype.h>
#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

#include "symbol/demangle.h"

#define OCAML_PREFIX "caml"

/* OCaml writes "__" for a dot, and '$' with two hex digits for any other sign. */
static char *demangle_ocaml(const char *from)
{
	char *name = malloc(strlen(from) + 1), *to = name;

	while (name && *from) {
		if (from[0] == '_' && from[1] == '_') {
			*to++ = '.';
			from += 2;
		} else if (from[0] == '$' && isxdigit((unsigned char)from[1]) &&
			   isxdigit((unsigned char)from[2])) {
			*to++ = strtol((char[]){ from[1], from[2], '\0' }, NULL, 16);
			from += 3;
		} else {
			*to++ = *from++;
		}
	}
	if (name)
		*to = '\0';
	return name;
}

char *pebs_demangle(const char *symbol)
{
	size_t prefix = strlen(OCAML_PREFIX);

	/* A module's name starts with a capital, unlike those of the runtime's functions. */
	if (!strncmp(symbol, OCAML_PREFIX, prefix) && isupper((unsigned char)symbol[prefix]))
		return demangle_ocaml(symbol + prefix);
	return symbol[0] == '_' ? cplus_demangle(symbol, DMGL_NO_OPTS) : NULL;
}
