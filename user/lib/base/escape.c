// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Makes names from files safe for terminals, TSV and JSON. */
#include <iconv.h>
#include <pebs.h>
#include <string.h>

#define REPLACEMENT_CHARACTER 0xfffd
#define LAST_CODE	      0x10ffff
#define MAX_CHARACTER	      4 /* bytes */
#define MAX_SPELLING	      16

/* Gives the bytes of the UTF-8 character at @text, or 0 if there is none. */
static size_t decode(const unsigned char *text, uint32_t *code)
{
	char *in = (char *)text, *out = (char *)code;
	size_t left = strnlen(in, MAX_CHARACTER), room = sizeof(*code);
	iconv_t to_code;

	*code = text[0];
	if (text[0] < 0x80)
		return 1;
	to_code = iconv_open("WCHAR_T", "UTF-8");
	if ((intptr_t)to_code == -1)
		return 0;
	iconv(to_code, &in, &left, &out, &room);
	iconv_close(to_code);
	return *code > LAST_CODE ? 0 : in - (const char *)text;
}

/* The C0 and C1 controls, and those of Unicode that break a line or reverse it. */
static bool is_control(uint32_t code)
{
	return code < ' ' || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

/* Spells the first character of @name, and gives the bytes of @name that it took. */
static size_t spell(char *spelling, const unsigned char *name, enum pebs_escape style)
{
	static const char special[] = "\t\n\r\\\"", letter[] = "tnr\\\"";
	bool json = style == PEBS_ESCAPE_JSON;
	const char *found = strchr(special, name[0]);
	uint32_t code;
	size_t length = decode(name, &code);

	if (found && (json || code != '"')) {
		snprintf(spelling, MAX_SPELLING, "\\%c", letter[found - special]);
	} else if (json && (!length || is_control(code) || code == '<')) {
		snprintf(spelling, MAX_SPELLING, "\\u%04x", length ? code : REPLACEMENT_CHARACTER);
	} else if (!length || is_control(code)) {
		snprintf(spelling, MAX_SPELLING, "\\x%02x", name[0]);
		return 1;
	} else {
		memcpy(spelling, name, length);
		spelling[length] = '\0';
	}
	return length ?: 1;
}

size_t pebs_escape(char *out, size_t size, const char *name, enum pebs_escape style)
{
	size_t used = 0;

	if (!size)
		return 0;
	while (*name) {
		char spelling[MAX_SPELLING];
		size_t length;

		name += spell(spelling, (const unsigned char *)name, style);
		length = strlen(spelling);
		if (length >= size - used)
			break;
		memcpy(out + used, spelling, length);
		used += length;
	}
	out[used] = '\0';
	return used;
}
