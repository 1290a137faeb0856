// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* perf's event syntax: lists, groups, terms and modifiers. */
#include <ctype.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/util.h"
#include "perf/syntax.h"

#define MODIFIERS "ukhIGHpPSDe"
/* The kernel takes these from a group's leader only. */
#define LEADER_MODIFIERS "De"

/* The length of @text up to the first of @stops outside quotes. */
static size_t span_unquoted(const char *text, const char *stops)
{
	bool quoted = false;
	size_t length = 0;

	for (; text[length] && (quoted || !strchr(stops, text[length])); length++)
		quoted ^= text[length] == '\'';
	return length;
}

static int add_term(struct pebs_terms *terms, const char *text, size_t length)
{
	const char *equals = memchr(text, '=', length), *end = text + length;
	struct pebs_term *term;

	if (!length || equals == text || equals == end - 1)
		return pebs_fail(-EINVAL, "'%.*s' is not a term: write NAME or NAME=VALUE",
				 (int)length, text);
	term = pebs_array_add(terms);
	if (!term)
		return -ENOMEM;
	term->key = strndup(text, (equals ?: end) - text);
	if (equals) {
		bool quoted = end - equals > 2 && equals[1] == '\'' && end[-1] == '\'';

		term->value = strndup(equals + 1 + quoted, end - equals - 1 - 2 * quoted);
	}
	return term->key && (term->value || !equals) ? 0 : pebs_no_memory();
}

int pebs_terms_parse(struct pebs_terms *terms, const char *text, size_t length)
{
	const char *end = text + length;

	if (!length)
		return 0;
	while (text <= end) {
		size_t span;
		int err;

		while (text < end && *text == ' ')
			text++;
		span = span_unquoted(text, ",");
		if (span > (size_t)(end - text))
			span = end - text;
		err = add_term(terms, text, span);
		if (err)
			return err;
		text += span + 1;
	}
	return 0;
}

void pebs_terms_free(struct pebs_terms *terms)
{
	for (size_t i = 0; i < terms->count; i++) {
		free(terms->at[i].key);
		free(terms->at[i].value);
	}
	free(terms->at);
	memset(terms, 0, sizeof(*terms));
}

int pebs_term_number(const struct pebs_term *term, uint64_t *number)
{
	const char *text = term->value ?: "1";
	char *end;

	errno = 0;
	*number = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	if (!isdigit((unsigned char)text[0]) || *end || errno)
		return pebs_fail(-EINVAL, "%s: '%s' is not a 64-bit number", term->key, text);
	return 0;
}

int pebs_modifiers_apply(struct perf_event_attr *attr, const char *modifiers)
{
	size_t known = strspn(modifiers, MODIFIERS);
	unsigned int precision = 0;

	if (modifiers[known])
		return pebs_fail(-EINVAL, "unknown modifier '%c' (these exist: " MODIFIERS ")",
				 modifiers[known]);
	for (const char *letter = modifiers; *letter; letter++)
		precision += *letter == 'p';
	if (precision > 3)
		return pebs_fail(-EINVAL, "the highest precision is ppp");
	if (strchr(modifiers, 'P'))
		precision = 3;
	if (precision)
		attr->precise_ip = precision;

	if (strpbrk(modifiers, "ukh")) {
		attr->exclude_user = !strchr(modifiers, 'u');
		attr->exclude_kernel = !strchr(modifiers, 'k');
		attr->exclude_hv = !strchr(modifiers, 'h');
	}
	if (strpbrk(modifiers, "GH")) {
		attr->exclude_guest = !strchr(modifiers, 'G');
		attr->exclude_host = !strchr(modifiers, 'H');
	}
	attr->exclude_idle |= !!strchr(modifiers, 'I');
	attr->pinned |= !!strchr(modifiers, 'D');
	attr->exclusive |= !!strchr(modifiers, 'e');
	if (strchr(modifiers, 'S'))
		attr->sample_type |= PERF_SAMPLE_READ;
	return 0;
}

static bool is_uprobe(const char *text)
{
	return starts_with(text, "uprobe:") || starts_with(text, "uretprobe:");
}

/* How many colons belong to the name for certain: a probed function may be called "keep". */
static unsigned int colons_in_name(const char *text)
{
	if (is_uprobe(text))
		return 2;
	return starts_with(text, "kprobe:") || starts_with(text, "kretprobe:");
}

/* Where the modifiers start in the @length bytes of a WORD[:MODIFIERS]: at a colon, or the end. */
static size_t find_modifiers(const char *text, size_t length)
{
	const char *last = memrchr(text, ':', length);
	unsigned int colons = 0;

	for (size_t i = 0; i < length; i++)
		colons += text[i] == ':';
	if (colons <= colons_in_name(text) ||
	    last + 1 + strspn(last + 1, MODIFIERS) < text + length)
		return length;
	return last - text;
}

/* Takes one event from *@at. */
static int take_event(struct pebs_event_spec *spec, const char **at)
{
	const char *text = *at, *modifiers;
	bool slash_is_text = is_uprobe(text) || starts_with(text, "mem:");
	size_t word_length = strcspn(text, slash_is_text ? ",{} " : "/,{} ");

	spec->has_slashes = text[word_length] == '/';
	if (spec->has_slashes) {
		const char *terms = text + word_length + 1;
		size_t length = span_unquoted(terms, "/");
		int err;

		if (!terms[length])
			return pebs_fail(-EINVAL, "the closing '/' is missing");
		err = pebs_terms_parse(&spec->terms, terms, length);
		if (err)
			return err;
		modifiers = terms + length + 1;
	} else {
		word_length = find_modifiers(text, word_length);
		modifiers = text + word_length;
	}
	if (!word_length)
		return pebs_fail(-EINVAL, "an event's name is missing");

	modifiers += *modifiers == ':';
	*at = modifiers + strcspn(modifiers, ",{} ");
	spec->text = strndup(text, *at - text);
	spec->word = strndup(text, word_length);
	spec->modifiers = strndup(modifiers, *at - modifiers);
	return spec->text && spec->word && spec->modifiers ? 0 : pebs_no_memory();
}

static int add_event(struct pebs_event_specs *specs, const char **at, unsigned int leader)
{
	struct pebs_event_spec *spec = pebs_array_add(specs);
	struct perf_event_attr trial = {};
	int err;

	if (!spec)
		return -ENOMEM;
	spec->leader = leader;
	*at += strspn(*at, " ");
	err = take_event(spec, at) ?: pebs_modifiers_apply(&trial, spec->modifiers);
	*at += strspn(*at, " ");
	return err;
}

static int add_group_modifiers(struct pebs_event_spec *spec, bool leads, const char *letters,
			       size_t length)
{
	size_t used = strlen(spec->modifiers);
	char *all = realloc(spec->modifiers, used + length + 1);
	struct perf_event_attr trial = {};

	if (!all)
		return pebs_no_memory();
	for (size_t i = 0; i < length; i++)
		if (leads || !strchr(LEADER_MODIFIERS, letters[i]))
			all[used++] = letters[i];
	all[used] = '\0';
	spec->modifiers = all;
	return pebs_modifiers_apply(&trial, all);
}

/* Takes "{EVENT,...}[:MODIFIERS]" from *@at. */
static int add_group(struct pebs_event_specs *specs, const char **at)
{
	unsigned int leader = specs->count;
	size_t length;
	int err;

	do {
		(*at)++;
		if (**at == '{')
			return pebs_fail(-EINVAL, "groups do not nest");
		err = add_event(specs, at, leader);
		if (err)
			return err;
	} while (**at == ',');
	if (**at != '}')
		return pebs_fail(-EINVAL, "the closing '}' is missing");
	(*at)++;
	if (**at != ':')
		return 0;

	length = strcspn(++*at, ",");
	for (size_t i = leader; i < specs->count && !err; i++)
		err = add_group_modifiers(&specs->at[i], i == leader, *at, length);
	*at += length;
	return err;
}

int pebs_specs_parse(struct pebs_event_specs *specs, const char *text)
{
	const char *at = text;
	int err;

	do {
		at += strspn(at, " ");
		err = *at == '{' ? add_group(specs, &at) : add_event(specs, &at, specs->count);
		if (!err && *at && *at != ',')
			err = pebs_fail(-EINVAL, "a comma is missing before '%s'", at);
	} while (!err && *at++);
	return err ? pebs_fail(err, "event '%s': %s", text, pebs_error()) : 0;
}

void pebs_specs_free(struct pebs_event_specs *specs)
{
	for (size_t i = 0; i < specs->count; i++) {
		free(specs->at[i].text);
		free(specs->at[i].word);
		free(specs->at[i].modifiers);
		pebs_terms_free(&specs->at[i].terms);
	}
	free(specs->at);
	memset(specs, 0, sizeof(*specs));
}
