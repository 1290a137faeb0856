// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Parsers for lines of maps, kallsyms, modules and JIT maps. */
#include <string.h>
#include <sys/mman.h>

#include "sys/tables.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static void advance(struct pebs_span *rest, size_t bytes)
{
	rest->at += bytes;
	rest->length -= bytes;
}

static void skip_blanks(struct pebs_span *rest)
{
	while (rest->length && is_blank(rest->at[0]))
		advance(rest, 1);
}

static struct pebs_span start_line(const char *line, size_t length)
{
	struct pebs_span rest = { line, length };

	while (rest.length && (line[rest.length - 1] == '\n' || line[rest.length - 1] == '\r'))
		rest.length--;
	if (rest.length >= strlen(BYTE_ORDER_MARK) &&
	    !memcmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		advance(&rest, strlen(BYTE_ORDER_MARK));
	skip_blanks(&rest);
	return rest;
}

static struct pebs_span take_word(struct pebs_span *rest)
{
	struct pebs_span word = *rest;
	size_t length = 0;

	while (length < word.length && !is_blank(word.at[length]))
		length++;
	word.length = length;
	advance(rest, length);
	skip_blanks(rest);
	return word;
}

/* Takes a number and the @separator after it. A ' ' stands for any blanks, or the line's end. */
static bool take_number(struct pebs_span *rest, unsigned int base, char separator, uint64_t *value)
{
	/* One more than each digit's value, so that all other bytes get 0. */
	static const uint8_t table[256] = {
		['0'] = 1, 2,  3,  4,  5,  6,	       7,  8,  9,  10, ['a'] = 11,
		12,	   13, 14, 15, 16, ['A'] = 11, 12, 13, 14, 15, 16,
	};
	uint64_t number = 0;
	size_t digits = 0;

	if (base == 16 && rest->length > 2 && rest->at[0] == '0' && rest->at[1] == 'x')
		advance(rest, 2);
	for (; digits < rest->length; digits++) {
		unsigned int digit = table[(unsigned char)rest->at[digits]] - 1U;

		if (digit >= base)
			break;
		if (__builtin_mul_overflow(number, base, &number) ||
		    __builtin_add_overflow(number, digit, &number))
			return false;
	}
	*value = number;
	advance(rest, digits);
	if (separator == ' ')
		return digits && !take_word(rest).length;
	if (!digits || !rest->length || rest->at[0] != separator)
		return false;
	advance(rest, 1);
	return true;
}

bool pebs_tables_parse_maps(struct pebs_maps_line *out, const char *line, size_t length)
{
	struct pebs_span rest = start_line(line, length), mode;
	uint64_t major, minor;

	if (!take_number(&rest, 16, '-', &out->start) || !take_number(&rest, 16, ' ', &out->end))
		return false;
	mode = take_word(&rest);
	if (mode.length != 4 || !take_number(&rest, 16, ' ', &out->offset) ||
	    !take_number(&rest, 16, ':', &major) || !take_number(&rest, 16, ' ', &minor) ||
	    !take_number(&rest, 10, ' ', &out->inode))
		return false;
	out->prot = (mode.at[0] == 'r' ? PROT_READ : 0) | (mode.at[1] == 'w' ? PROT_WRITE : 0) |
		    (mode.at[2] == 'x' ? PROT_EXEC : 0);
	out->flags = mode.at[3] == 's' ? MAP_SHARED : MAP_PRIVATE;
	out->major = major;
	out->minor = minor;
	out->path = rest;
	return out->start < out->end && major <= UINT32_MAX && minor <= UINT32_MAX;
}

bool pebs_tables_parse_kallsyms(struct pebs_kallsyms_line *out, const char *line, size_t length)
{
	struct pebs_span rest = start_line(line, length), type;

	if (!take_number(&rest, 16, ' ', &out->address))
		return false;
	type = take_word(&rest);
	out->name = take_word(&rest);
	out->module = take_word(&rest);
	if (type.length != 1 || !out->name.length)
		return false;
	out->type = type.at[0];
	return !out->module.length ||
	       (out->module.at[0] == '[' && out->module.at[out->module.length - 1] == ']');
}

bool pebs_tables_parse_modules(struct pebs_modules_line *out, const char *line, size_t length)
{
	struct pebs_span rest = start_line(line, length);

	out->name = take_word(&rest);
	if (!take_number(&rest, 10, ' ', &out->size))
		return false;
	take_word(&rest); /* the use count */
	take_word(&rest); /* the users */
	take_word(&rest); /* the state */
	return take_number(&rest, 16, ' ', &out->address);
}

bool pebs_tables_parse_jit(struct pebs_jit_line *out, const char *line, size_t length)
{
	struct pebs_span rest = start_line(line, length);

	if (!take_number(&rest, 16, ' ', &out->address) || !take_number(&rest, 16, ' ', &out->size))
		return false;
	out->name = rest;
	return rest.length;
}

bool pebs_span_is(struct pebs_span span, const char *text)
{
	return strlen(text) == span.length && !memcmp(span.at, text, span.length);
}
