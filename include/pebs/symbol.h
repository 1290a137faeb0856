/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Names for the samples of a stream. Part of <pebs.h>. */
#ifndef PEBS_SYMBOL_H
#define PEBS_SYMBOL_H

struct pebs_decoder;

/* pebs_decoder_options.flags */
#define PEBS_DECODE_LINES (1U << 0) /* fill in @line, which is slow for each new address */
#define PEBS_DECODE_DATA  (1U << 1) /* fill in @variable, @mapping and @level */
/* Give samples in any order that keeps their names right. Faster than the order of time. */
#define PEBS_DECODE_UNORDERED (1U << 2)
/* Leave inlined functions out of lines and call stacks. */
#define PEBS_DECODE_NO_INLINES (1U << 3)
#define PEBS_DECODE_OBJECTS    (1U << 4) /* as _DATA, and the members from @site on */

/*
 * Where to find symbols, and which samples to take. What it points to must outlive the object that
 * takes it.
 */
struct pebs_decoder_options {
	uint32_t size;
	uint32_t flags;
	const char *symfs;    /* the root of a copy of the recording machine's files */
	const char *kallsyms; /* a copy of its /proc/kallsyms */
	/*
	 * Files to try first, "PATH" or "PATH@LOAD_ADDRESS". Each stands for the mapped file of
	 * its build id or, where the recording has none, of its last path component. Any that
	 * is no ELF file is passed over, so the list for pebs_file_open() will do.
	 */
	const char *const *elfs;
	uint32_t nr_elfs;
	uint32_t reserved;

	/*
	 * Filters: comma-separated lists, as for perf report. A sample must pass all that are not
	 * NULL. Reading fails with -ENODATA where samples lack what one needs.
	 */
	const char *comms;
	const char *pids, *tids;
	const char *cpus;    /* "0,2-5" */
	const char *dsos;    /* names or paths */
	const char *symbols; /* of the sample's own IP */
	const char *times;   /* spans "[START],[STOP]" in seconds, with spaces between them */
	const char *events;  /* with or without their PMU and modifiers */
};

/* Gives -EINVAL if a filter of @options is malformed, as opening a decoder would. */
int pebs_filter_check(const struct pebs_decoder_options *options);

/*
 * A sample's names, spelled as perf spells them. The strings last until the decoder is closed,
 * and equal names are equal pointers. They come from files: see pebs_escape().
 */
struct pebs_names {
	uint32_t size;
	uint32_t reserved;
	const char *comm;	/* ":TID" if not known */
	const char *dso;	/* "libc.so.6", "[kernel.kallsyms]", "[JIT] tid 7", "[unknown]" */
	const char *path;	/* the mapped file; NULL if nothing was mapped there */
	uint64_t file_offset;	/* the IP's place in it; in plain memory, the IP itself */
	const char *symbol;	/* demangled; NULL if not known */
	uint64_t symbol_offset; /* the IP's place in it */
	const char *line;	/* "file.c:12"; NULL if not known */

	const char *variable; /* the symbol that holds the data address, or NULL */
	uint64_t variable_offset;
	/* "[heap]", "[stack]", "[anon]", "[kernel]" or a file's name; NULL if not known */
	const char *mapping;
	uint64_t mapping_start, mapping_end;
	const char *level; /* "L1 hit", "Local RAM hit"; NULL if the sample has no data source */

	const char *inlined; /* the inlined function that @line lies in, or NULL */

	/* What the data address lies in, where the recording or the debug information tells. */
	const char *site;		    /* of the allocation: "make_bids book.c:12" */
	const char *type;		    /* "order" */
	const char *field;		    /* "order.price" */
	uint64_t object_start, object_size; /* of the allocation or the variable */
};

/* Starts to decode @stream, which must outlive the decoder. @options may be NULL. */
int pebs_decoder_open(struct pebs_decoder **decoder, struct pebs_stream *stream,
		      const struct pebs_decoder_options *options);

/*
 * Gives the next sample in order of time, named by the maps of its time. Returns 1, 0 at the end,
 * or an error. Each file whose symbols cannot be trusted or found gets one warning.
 *
 * Memory does not grow with the samples. Where a recording must be sorted in larger parts than
 * fit, they go through a temporary file in $TMPDIR.
 */
int pebs_decoder_next(struct pebs_decoder *decoder, struct pebs_sample *sample,
		      struct pebs_names *names);

/* The samples that the records read so far report as lost. */
uint64_t pebs_decoder_lost(const struct pebs_decoder *decoder);

void pebs_decoder_close(struct pebs_decoder *decoder);

#endif
