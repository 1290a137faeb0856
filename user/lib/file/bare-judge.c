// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A bare file has no magic, so this tells it from other bytes by what its words are like. */
#include <ctype.h>

#include "file/reader.h"

#define SIZE_LINE_HEAD "size "
/* Linux maps nothing below the one by default, and above the other are error numbers. */
#define LOWEST_CODE  0x10000
#define HIGHEST_CODE ((uint64_t)-PAGE_BYTES)
/* Fewer words than this say nothing by how they are spread, or before a hole. */
#define ENOUGH_WORDS 32

size_t pebs_bare_size_line(const char *text, size_t room)
{
	size_t head = strlen(SIZE_LINE_HEAD), at = head;

	room = MIN(room, PEBS_BARE_MAX_SIZE_LINE);
	if (room <= head || memcmp(text, SIZE_LINE_HEAD, head) != 0)
		return 0;
	while (at < room && isdigit((unsigned char)text[at]))
		at++;
	if (at == head)
		return 0;
	if (at < room && text[at] == '\r')
		at++;
	return at < room && text[at] == '\n' ? at + 1 : 0;
}

size_t pebs_bare_size_line_at_end(const char *bytes, size_t size)
{
	for (size_t length = MIN(size, PEBS_BARE_MAX_SIZE_LINE); length; length--)
		if (pebs_bare_size_line(bytes + size - length, length) == length)
			return length;
	return 0;
}

bool pebs_bare_is_hole(const char *bytes, size_t size)
{
	static const uint64_t zeros[PEBS_BARE_HOLE_WORDS];

	return size >= sizeof(zeros) && !memcmp(bytes, zeros, sizeof(zeros));
}

static bool could_be_code(uint64_t word)
{
	/* As in UTF-16 text, or an array of small numbers. */
	bool odd_bytes_are_zero = word >> 32 && !(word & 0xff00ff00ff00ff00ULL);

	return pebs_bare_is_address(word) && word >= LOWEST_CODE && word < HIGHEST_CODE &&
	       !odd_bytes_are_zero;
}

/* Code lies in a few places, so most samples are in the same 4 GiB as an earlier one. */
static bool is_scattered(const uint64_t *words, size_t count)
{
	size_t alone = 0;

	for (size_t i = 0; i < count; i++) {
		size_t earlier = i;

		while (earlier && words[earlier - 1] >> 32 != words[i] >> 32)
			earlier--;
		alone += !earlier;
	}
	return count >= ENOUGH_WORDS && alone > count * 7 / 8;
}

bool pebs_bare_has_ips(const char *bytes, size_t size)
{
	struct pebs_cursor in = pebs_cursor_on(bytes, size);
	uint64_t words[PEBS_BARE_IPS_TO_JUDGE];
	size_t count = 0, likely_ones = 0;

	while (count < ARRAY_SIZE(words) && in.left >= sizeof(*words)) {
		if (pebs_bare_is_hole(in.at, in.left)) {
			if (count < ENOUGH_WORDS)
				return false;
			break;
		}
		if (pebs_bare_size_line(in.at, in.left) ||
		    !memcmp(in.at, PEBS_PERF_MAGIC, PEBS_PERF_MAGIC_SIZE))
			break;
		words[count] = pebs_take_u64(&in);
		likely_ones += could_be_code(words[count++]);
	}
	return likely_ones > count * 3 / 4 && !is_scattered(words, count);
}

bool pebs_bare_reader_accepts(const struct pebs_window *start)
{
	size_t skip = pebs_bare_size_line(start->at, start->left);
	struct pebs_cursor in = pebs_cursor_on(start->at + skip, start->left - skip);

	/* Other formats start with a header, whatever follows it. */
	return pebs_bare_has_ips(in.at, in.left) && pebs_bare_is_address(pebs_take_u64(&in));
}
