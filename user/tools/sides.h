/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The recordings of a command that compares: which of them make up each side. */
#ifndef PEBS_TOOL_SIDES_H
#define PEBS_TOOL_SIDES_H

#include "reading.h"

/* What next_option() gives for an operand, where its letters start with '-'. */
#define OPTION_OPERAND 1
#define OPTION_AGAINST 2100

#define SIDES_OPTIONS                                        \
	{                                                    \
		"against", no_argument, NULL, OPTION_AGAINST \
	}
#define SIDES_HELP "      --against           parts the recordings of the two sides\n"

struct side {
	struct reading reading; /* with only this side's recordings */
	char title[1024];
};

/* Starts out zeroed but for @reading. */
struct sides {
	struct reading reading;
	bool joins; /* two recordings are one side, not two */
	bool has_against;
	int before_against;
	char **programs;
	int nr_programs;

	/* Set by sides_split(). */
	struct side at[2];
	int count;
};

/* As reading_option(), and also for operands and SIDES_OPTIONS. */
bool sides_option(struct sides *sides, int option, char *value);

/*
 * Parts the recordings at --against. Without it, two make two sides, and any other number one.
 * @fallback is as for reading_operands().
 */
void sides_split(struct sides *sides, const char *fallback);

/* Opens a side's recordings as one stream, or ends the program. */
struct pebs_stream *side_open(struct side *side);

void sides_release(struct sides *sides);

#endif
