// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* pebs list: the events that this machine offers. */
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "tool.h"

#define OPTION_VENDOR 256

static const char help[] =
	"usage: pebs list [--vendor] [PATTERN...]\n"
	"\n"
	"Lists the portable and generic events of this machine. With a PATTERN, searches those and\n"
	"Intel's names for this CPU. It matches part of a name or meaning, and may hold * ? and [].\n"
	"\n"
	"      --vendor   list only the precise events by Intel's names\n"
	"\n"
	"-e also takes raw codes (r1c2:pp), terms (cpu/event=0xcd,umask=1,ldlat=30/) and\n"
	"tracepoints (sched:sched_switch). The modifiers :u and :k mean user or kernel code only.\n";

static const struct option options[] = {
	{ "vendor", no_argument, NULL, OPTION_VENDOR },
	{},
};

struct listing {
	char **patterns; /* ends with NULL */
	bool vendor_only;
	char group[256];
	uint32_t kind;
	unsigned int offered, shown;
};

static void print_heading(struct listing *listing, const struct pebs_offer *entry)
{
	if (listing->shown++ && listing->kind == entry->kind &&
	    !strcmp(listing->group, entry->group))
		return;
	snprintf(listing->group, sizeof(listing->group), "%s", entry->group);
	listing->kind = entry->kind;
	if (listing->shown > 1)
		putchar('\n');
	if (entry->kind == PEBS_OFFER_PERF)
		printf("For pebs stat and --source perf, %s:\n", entry->group);
	else if (entry->kind == PEBS_OFFER_VENDOR)
		printf("Precise events of %s, by Intel's names:\n", entry->group);
	else
		printf("Precise events of %s:\n", entry->group);
}

static const char *data_fields(uint64_t fields)
{
	if (fields & PERF_SAMPLE_WEIGHT)
		return fields & PERF_SAMPLE_DATA_SRC ? " (-d: address, source, latency)" :
						       " (-d: address, latency)";
	if (fields & PERF_SAMPLE_DATA_SRC)
		return " (-d: address, L1 hit)";
	return fields ? " (-d: address)" : "";
}

static bool matches(const char *pattern, const struct pebs_offer *entry)
{
	char anywhere[512];

	snprintf(anywhere, sizeof(anywhere), "*%s*", pattern);
	return !fnmatch(anywhere, entry->name, FNM_CASEFOLD) ||
	       !fnmatch(anywhere, entry->meaning, FNM_CASEFOLD);
}

static bool is_intel_name(const struct pebs_offer *entry)
{
	return entry->kind != PEBS_OFFER_PORTABLE && entry->code;
}

/* Intel's names are hundreds, so they show only when asked for. */
static bool is_wanted(const struct listing *listing, const struct pebs_offer *entry)
{
	for (char **pattern = listing->patterns; *pattern; pattern++)
		if (matches(*pattern, entry))
			return true;
	return !listing->patterns[0] && (listing->vendor_only || !is_intel_name(entry));
}

static void print_entry(const struct pebs_offer *entry, void *context)
{
	struct listing *listing = context;

	listing->offered++;
	if (!is_wanted(listing, entry))
		return;
	print_heading(listing, entry);
	if (entry->kind == PEBS_OFFER_PORTABLE)
		printf("  %-17s r%-9" PRIx64 " %s%s\n", entry->name, entry->code, entry->meaning,
		       data_fields(entry->fields));
	else if (is_intel_name(entry))
		printf("  %-48s r%" PRIx64 "%s%s%s\n", entry->name, entry->code,
		       entry->meaning[0] ? " with " : "", entry->meaning,
		       data_fields(entry->fields));
	else if (entry->meaning[0])
		printf("  %-25s %s%s\n", entry->name, entry->meaning, data_fields(entry->fields));
	else
		printf("  %s\n", entry->name);
}

static int list_all_kinds(struct listing *listing)
{
	int err = pebs_list_events(PEBS_OFFER_PORTABLE, print_entry, listing);

	if (!err && !listing->offered && !listing->patterns[0]) {
		puts("This machine has no precise events: 'pebs doctor' says why.");
		listing->shown++;
	}
	err = err ?: pebs_list_events(PEBS_OFFER_VENDOR, print_entry, listing);
	return err ?: pebs_list_events(PEBS_OFFER_PERF, print_entry, listing);
}

static int run_list(int argc, char **argv)
{
	struct listing listing = {};

	while (next_option(argc, argv, "", options, help) != -1)
		listing.vendor_only = true;
	listing.patterns = argv + optind;

	if (listing.vendor_only ? pebs_list_events(PEBS_OFFER_VENDOR, print_entry, &listing) :
				  list_all_kinds(&listing))
		return library_error();
	if (!listing.offered)
		die("there is no list of precise events for this CPU: see 'pebs doctor'");
	if (!listing.shown)
		die("no event matches '%s'%s", argv[optind],
		    argc - optind > 1 ? " or the rest" : "");
	return EXIT_SUCCESS;
}
COMMAND("list", run_list, "List the events that this machine offers");
