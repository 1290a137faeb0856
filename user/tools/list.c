// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* pebs list: the events that this machine offers. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "tool.h"

#define OPTION_VENDOR 256

static const char help[] =
	"usage: pebs list [--vendor] [WORD]\n"
	"\n"
	"Lists the events that this machine offers, or those with WORD in their name or meaning.\n"
	"\n"
	"      --vendor   list the precise events by Intel's names instead\n"
	"\n"
	"-e also takes raw codes (r1c2:pp), terms (cpu/event=0xcd,umask=1,ldlat=30/) and\n"
	"tracepoints (sched:sched_switch). The modifiers :u and :k mean user or kernel code only.\n";

static const struct option options[] = {
	{ "vendor", no_argument, NULL, OPTION_VENDOR },
	{},
};

struct listing {
	const char *word;
	char group[256];
	unsigned int offered, shown;
};

static void print_heading(struct listing *listing, const struct pebs_offer *entry)
{
	if (listing->shown++ && !strcmp(listing->group, entry->group))
		return;
	snprintf(listing->group, sizeof(listing->group), "%s", entry->group);
	if (listing->shown > 1)
		putchar('\n');
	if (entry->kind == PEBS_OFFER_PERF)
		printf("For pebs stat and --source perf, %s:\n", entry->group);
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

static void print_entry(const struct pebs_offer *entry, void *context)
{
	struct listing *listing = context;

	listing->offered++;
	if (!strcasestr(entry->name, listing->word) && !strcasestr(entry->meaning, listing->word))
		return;
	print_heading(listing, entry);
	if (entry->kind == PEBS_OFFER_PORTABLE)
		printf("  %-14s r%-9" PRIx64 " %s%s\n", entry->name, entry->code, entry->meaning,
		       data_fields(entry->fields));
	else if (entry->meaning[0])
		printf("  %-*s %s%s\n", entry->kind == PEBS_OFFER_VENDOR ? 44 : 25, entry->name,
		       entry->meaning, data_fields(entry->fields));
	else
		printf("  %s\n", entry->name);
}

static int run_list(int argc, char **argv)
{
	enum pebs_offer_kind kind = PEBS_OFFER_PORTABLE;
	struct listing listing = {};

	while (next_option(argc, argv, "", options, help) != -1)
		kind = PEBS_OFFER_VENDOR;
	if (argc - optind > 1)
		usage_error("give one word at most");
	listing.word = argv[optind] ?: "";

	if (pebs_list_events(kind, print_entry, &listing))
		return library_error();
	if (!listing.offered && !listing.word[0]) {
		puts("This machine has no precise events: 'pebs doctor' says why.");
		listing.shown++;
	}
	if (kind == PEBS_OFFER_PORTABLE && pebs_list_events(PEBS_OFFER_PERF, print_entry, &listing))
		return library_error();
	if (!listing.shown)
		die("no event matches '%s'", listing.word);
	return EXIT_SUCCESS;
}
COMMAND("list", run_list, "List the events that this machine offers");
