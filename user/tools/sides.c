// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Sorts the operands of "pebs report" and "pebs compare" into two sides and their programs. */
#include <stdlib.h>
#include <string.h>

#include "sides.h"

static void add_program(struct sides *sides, char *program)
{
	sides->programs = reallocarray(sides->programs, sides->nr_programs + 1, sizeof(program));
	if (!sides->programs)
		die("out of memory");
	sides->programs[sides->nr_programs++] = program;
}

bool sides_option(struct sides *sides, int option, char *value)
{
	if (option == OPTION_AGAINST) {
		if (sides->has_against)
			usage_error("there are only two sides: give --against once");
		sides->has_against = true;
		sides->before_against = sides->reading.nr_paths;
		return true;
	}
	if (option == OPTION_OPERAND && strcmp(value, "-") != 0 && pebs_file_is_program(value)) {
		add_program(sides, value);
		return true;
	}
	return reading_option(&sides->reading, option == OPTION_OPERAND ? 'i' : option, value);
}

static void add_side(struct sides *sides, int first, int count)
{
	struct side *side = &sides->at[sides->count++];
	const char **paths = sides->reading.paths + first;

	side->reading = sides->reading;
	side->reading.paths = paths;
	side->reading.nr_paths = count;
	if (count == 1)
		snprintf(side->title, sizeof(side->title), "%s", paths[0]);
	else
		snprintf(side->title, sizeof(side->title), "%s and %d more", paths[0], count - 1);
}

void sides_split(struct sides *sides, const char *fallback)
{
	int first = sides->before_against, count;

	if (sides->has_against && (!first || first == sides->reading.nr_paths))
		usage_error("--against needs a recording before it and one after it");
	if (sides->has_against && sides->joins)
		usage_error("give --against or --join, not both");
	reading_operands(&sides->reading, sides->nr_programs, sides->programs, fallback);
	count = sides->reading.nr_paths;
	if (!sides->has_against)
		first = count == 2 && !sides->joins ? 1 : count;
	if (first)
		add_side(sides, 0, first);
	if (first < count)
		add_side(sides, first, count - first);
}

struct pebs_stream *side_open(struct side *side)
{
	return open_recordings(&side->reading, side->reading.paths, side->reading.nr_paths);
}

void sides_release(struct sides *sides)
{
	free(sides->programs);
}
