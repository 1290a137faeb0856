/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Builds text from names and numbers without printf(), which would take most of the time. */
#ifndef PEBS_BASE_TEXT_H
#define PEBS_BASE_TEXT_H

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"
#include "base/intern.h"
#include "base/util.h"

/* What a line may hold beside its names and lists, and so write without asking for room. */
#define PEBS_TEXT_SLACK 4096

/* Starts out zeroed; free(text.at) releases it. After a failure, what is written is garbage. */
struct pebs_text {
	char *at;
	size_t count, capacity;
	int err;
};

/* Makes room for @bytes and the slack. */
static inline bool pebs_text_room(struct pebs_text *text, size_t bytes)
{
	size_t wanted = text->count + bytes + PEBS_TEXT_SLACK;

	if (unlikely(wanted > text->capacity) && pebs_array_reserve(text, wanted))
		text->err = -ENOMEM;
	return !text->err;
}

static inline void pebs_text_bytes(struct pebs_text *text, const char *bytes, size_t length)
{
	memcpy(text->at + text->count, bytes, length);
	text->count += length;
}

static inline void pebs_text_word(struct pebs_text *text, const char *word)
{
	pebs_text_bytes(text, word, strlen(word));
}

static inline void pebs_text_pad(struct pebs_text *text, char fill, size_t length, size_t width)
{
	if (length >= width)
		return;
	memset(text->at + text->count, fill, width - length);
	text->count += width - length;
}

/* An interned name, escaped, at the right of @width columns. */
static inline void pebs_text_name(struct pebs_text *text, const char *name, size_t width)
{
	size_t length;

	name = pebs_interned_safe(name, &length);
	if (!pebs_text_room(text, MAX(length, width)))
		return;
	pebs_text_pad(text, ' ', length, width);
	if (length <= PEBS_STRING_PADDING)
		memcpy(text->at + text->count, name, PEBS_STRING_PADDING);
	else
		memcpy(text->at + text->count, name, length);
	text->count += length;
}

static inline void pebs_text_decimal(struct pebs_text *text, uint64_t value, size_t width,
				     char fill)
{
	char digits[20];
	size_t length = 0;

	do {
		digits[sizeof(digits) - ++length] = (char)('0' + value % 10);
		value /= 10;
	} while (value);
	pebs_text_pad(text, fill, length, width);
	pebs_text_bytes(text, digits + sizeof(digits) - length, length);
}

/* The eight digits of @value, as they lie in memory. */
static inline uint64_t pebs_hex_digits(uint32_t value)
{
	const uint64_t ones = 0x0101010101010101ULL;
	uint64_t nibbles = value, is_letter;

	nibbles = (nibbles | nibbles << 16) & 0x0000ffff0000ffffULL;
	nibbles = (nibbles | nibbles << 8) & 0x00ff00ff00ff00ffULL;
	nibbles = (nibbles | nibbles << 4) & 0x0f0f0f0f0f0f0f0fULL;
	is_letter = (nibbles + 6 * ones) >> 4 & ones;
	return htobe64(nibbles + '0' * ones + ('a' - '0' - 10) * is_letter);
}

static inline size_t pebs_hex_length(uint64_t value)
{
	return 16 - __builtin_clzll(value | 1) / 4;
}

/* The lowest @length digits, up to 16. */
static inline void pebs_text_hex_digits(struct pebs_text *text, uint64_t value, size_t length)
{
	uint64_t first = value << 4 * (16 - length);
	uint64_t digits[] = { pebs_hex_digits(first >> 32), pebs_hex_digits(first) };

	memcpy(text->at + text->count, digits, sizeof(digits));
	text->count += length;
}

static inline void pebs_text_hex(struct pebs_text *text, const char *prefix, uint64_t value)
{
	pebs_text_word(text, prefix);
	pebs_text_hex_digits(text, value, pebs_hex_length(value));
}

/* As "%16lx". */
static inline void pebs_text_address(struct pebs_text *text, uint64_t value)
{
	size_t length = pebs_hex_length(value);

	memset(text->at + text->count, ' ', 16);
	text->count += 16 - length;
	pebs_text_hex_digits(text, value, length);
}

#endif
