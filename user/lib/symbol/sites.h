/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Allocation sites: the first caller past the wrappers, and what it takes the memory for. */
#ifndef PEBS_SYMBOL_SITES_H
#define PEBS_SYMBOL_SITES_H

#include "record/allocation.h"
#include "symbol/typed-code.h"

struct pebs_site {
	const char *name;	      /* interned: "make_bids book.c:12"; NULL without a stack */
	const struct pebs_type *type; /* or NULL */
	uint64_t header;	      /* the bytes before the first object */
	/* The memory is known to hold objects one after another, not one and then other data. */
	bool is_array;
	bool is_disputed; /* an instruction has taken some of its memory for another type */
	bool is_carved;	  /* into parts of several types, whose borders are not known */
	/* A wrapper without DWARF lies between, which might have put a header of its own. */
	bool is_header_assumed;
};

/* Starts out zeroed. */
struct pebs_sites {
	struct pebs_hash by_stack;
	struct pebs_hash code;	    /* struct pebs_typed_code */
	struct pebs_type character; /* for the strings of a C++ library without DWARF */
};

struct pebs_maps;

/* @maps are those of the process. *@site lasts as long as @sites. */
int pebs_sites_find(struct pebs_sites *sites, struct pebs_dsos *dsos, struct pebs_maps *maps,
		    const struct pebs_allocation *allocation, struct pebs_site **site);
void pebs_sites_destroy(struct pebs_sites *sites);

#endif
