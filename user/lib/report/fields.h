/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The fields of a sample's line. */
#ifndef PEBS_REPORT_FIELDS_H
#define PEBS_REPORT_FIELDS_H

#include "base/text.h"
#include "report/keys.h"

#define PEBS_MAX_FIELDS 64

/* pebs_field.flags */
#define PEBS_FIELD_DEFAULT (1U << 0)
/* What must be decoded or looked up for it. */
#define PEBS_FIELD_USES_SYMBOL	   (1U << 1)
#define PEBS_FIELD_USES_LINE	   (1U << 2)
#define PEBS_FIELD_USES_TASK	   (1U << 3) /* the maps of the sample's task */
#define PEBS_FIELD_USES_RECORD	   (1U << 4) /* more of it than pebs_sample_peek() gives */
#define PEBS_FIELD_USES_RAW_RECORD (1U << 5) /* a capture needs PEBS_CAPTURE_RAW_RECORD */
/* It describes an IP, and is printed for each frame of a call stack. */
#define PEBS_FIELD_OF_CODE (1U << 6)
/* What the field is, where that changes how a neighbour is printed. */
#define PEBS_FIELD_IS_PID   (1U << 7)
#define PEBS_FIELD_IS_TID   (1U << 8)
#define PEBS_FIELD_IS_DSO   (1U << 9)
#define PEBS_FIELD_IS_DSOFF (1U << 10)
#define PEBS_FIELD_IS_STACK (1U << 11)
/* A capture needs PEBS_CAPTURE_HEAP. */
#define PEBS_FIELD_USES_HEAP (1U << 12)

struct pebs_printer;

/* What a line is printed from. For a frame, @ip, @map and @place are the frame's. */
struct pebs_line {
	const struct pebs_sample *sample;
	const char *comm;
	uint64_t ip;
	const struct pebs_map *map;
	const struct pebs_place *place;
	bool has_stack, is_frame;
};

struct pebs_field {
	const char *name;
	uint64_t needs; /* the PERF_SAMPLE_* of which a sample must have one, or 0 */
	unsigned int flags;
	/* Appends to the printer's text, and leaves a failure there. NULL if its parent does. */
	void (*put)(struct pebs_printer *printer, const struct pebs_line *line);
	/* Optional: the earlier field that it extends, and cannot do without. */
	const char *parent;
	/* Optional, in place of @needs: whether samples like @first have it, or should show it. */
	bool (*is_in)(const struct pebs_sample *first, const struct pebs_stream *stream,
		      bool is_asked);
};

struct pebs_printer {
	struct pebs_decoder *decoder;
	struct pebs_text text;
	const struct pebs_field *fields[PEBS_MAX_FIELDS + 1]; /* to print; ends with NULL */
	unsigned int flags, asked_flags; /* of all those, and of the ones that were named */

	PEBS_ARRAY(const char *) event_names; /* interned */
	const struct pebs_key *alloc_key, *type_key, *field_key;
	size_t event_width, data_source_width;
};

/* In the order in which they are printed. */
extern const struct pebs_field pebs_fields[];
extern const size_t pebs_fields_count;

/* These give interned names. */
const char *pebs_fields_event_name(struct pebs_printer *printer, uint32_t event);

static inline const char *pebs_printer_unknown(const struct pebs_printer *printer)
{
	return printer->decoder->machine.nowhere.dso->name;
}

#endif
