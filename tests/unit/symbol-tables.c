// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The tables behind names, against plain arrays and known lines. */
#include <sys/mman.h>

#include "symbol/dso.h"
#include "symbol/maps.h"
#include "symbol/memo.h"
#include "sys/tables.h"
#include "unit/support/recording.h"

#define SPACE		       300
#define SPACES		       3
#define PARSE(kind, out, text) pebs_tables_parse_##kind(out, text, strlen(text))

static void a_hash_table_finds_what_was_added_and_not_removed(void **state)
{
	static bool present[SPACE];
	struct pebs_hash table = { 0 };

	(void)state;
	for (int step = 0; step < 20000; step++) {
		size_t key = random_below(SPACE);
		/* Few homes, around the table's end, so that chains are long and wrap. */
		uint64_t hash = key << 32 | (uint32_t)(key % 7 - 4);

		assert_ptr_equal(pebs_hash_find(&table, hash, NULL, NULL),
				 present[key] ? &present[key] : NULL);
		if (present[key])
			pebs_hash_remove(&table, hash, &present[key]);
		else
			assert_ok(pebs_hash_add(&table, hash, &present[key]));
		present[key] = !present[key];
	}
	pebs_hash_clear(&table, NULL);
}

static void a_memo_grows_up_to_its_bound(void **state)
{
	struct pebs_memo memo;
	uint32_t count = 0;

	(void)state;
	assert_ok(pebs_memo_init(&memo));
	for (; !pebs_memo_is_full(&memo); count++)
		assert_ok(pebs_memo_add(&memo, 1 + count % 3, count / 3, count));
	assert_true((memo.mask + 1) * sizeof(*memo.slots) <= 16 << 20);
	for (uint32_t i = 0; i < count; i++)
		assert_int_equal(pebs_memo_slot(&memo, 1 + i % 3, i / 3)->value, i);
	pebs_memo_forget(&memo);
	assert_int_equal(pebs_memo_slot(&memo, 1, 0)->owner, 0);
	pebs_memo_free(&memo);
}

/* In several address spaces, which are copied onto each other now and then. */
static void a_map_replaces_just_what_it_overlaps(void **state)
{
	static struct pebs_dso dso;
	uint64_t expected[SPACES][SPACE] = { 0 };
	struct pebs_maps maps[SPACES] = { 0 };

	(void)state;
	for (uint64_t step = 1; step < 2000; step++) {
		struct pebs_map map = { .start = random_below(SPACE - 40), .to_offset = step };
		size_t changed = random_below(SPACES), from = random_below(SPACES);

		if (!random_below(8)) {
			pebs_maps_copy(&maps[changed], &maps[from]);
			memmove(expected[changed], expected[from], sizeof(expected[from]));
		}
		map.end = map.start + random_below(40);
		map.dso = random_below(4) ? &dso : NULL;
		assert_ok(pebs_maps_insert(&maps[changed], &map));
		for (uint64_t at = map.start; at < map.end; at++)
			expected[changed][at] = map.dso ? step : 0;
		for (uint64_t at = 0; at < (uint64_t)SPACES * SPACE; at++) {
			const struct pebs_map *found =
				pebs_maps_find(&maps[at / SPACE], at % SPACE);

			assert_int_equal(found ? found->to_offset : 0,
					 expected[at / SPACE][at % SPACE]);
		}
	}
	for (size_t i = 0; i < SPACES; i++)
		pebs_maps_clear(&maps[i]);
}

static void symbols_cover_their_own_bytes(void **state)
{
	static const struct {
		const char *name;
		struct pebs_symtab_entry entry;
	} symbols[] = {
		{ "far", { .start = 0x7000000000, .size = 1 } },
		{ "inner", { .start = 0x1010, .size = 0x10 } },
		{ "outer", { .start = 0x1000, .size = 0x100 } },
		{ "within", { .start = 0x1040, .size = 0x5000, .is_label = true } },
		{ "label", { .start = 0x2000, .size = 0x5000, .is_label = true } },
		{ "puts@@V2", { .start = 0x3000, .size = 0x10, .is_plt = true } },
	};
	static const struct {
		uint64_t address;
		const char *name;
	} cases[] = {
		{ 0xfff, "" },	     { 0x1000, "outer" },    { 0x101f, "inner" },
		{ 0x1020, "outer" }, { 0x1050, "outer" },    { 0x2fff, "label" },
		{ 0x3010, "" },	     { 0x3000, "puts@plt" }, { 0x7000000000, "far" },
	};
	struct pebs_strings strings = { 0 };
	struct pebs_symtab table = { 0 };
	struct pebs_symbol found;

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(symbols); i++)
		assert_ok(pebs_symtab_add_named(&table, symbols[i].entry, symbols[i].name,
						strlen(symbols[i].name)));
	assert_ok(pebs_symtab_sort(&table));
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_ok(pebs_symtab_find(&table, &strings, cases[i].address, &found));
		assert_string_equal(found.name ?: "", cases[i].name);
	}
	pebs_symtab_clear(&table);
	pebs_strings_clear(&strings);
}

static void lines_of_maps_are_parsed(void **state)
{
	struct pebs_maps_line map;

	(void)state;
	assert_true(PARSE(maps, &map, "7f00-7f80 r-xp 00026000 fe:01 1835  /a b (deleted)\n"));
	assert_true(map.start == 0x7f00 && map.end == 0x7f80 && map.offset == 0x26000);
	assert_true(map.major == 0xfe && map.minor == 1 && map.inode == 1835);
	assert_true(map.prot == (PROT_READ | PROT_EXEC) && map.flags == MAP_PRIVATE);
	assert_true(pebs_span_is(map.path, "/a b (deleted)"));
	assert_true(PARSE(maps, &map, "1-2 rw-s 0 00:00 0") && !map.path.length);
	assert_false(PARSE(maps, &map, "2-1 rw-s 0 00:00 0"));
	assert_false(PARSE(maps, &map, "1-10000000000000000 rw-s 0 00:00 0"));
	assert_false(PARSE(maps, &map, "1-2 rw-s 0 00:00"));
}

static void lines_of_symbols_are_parsed(void **state)
{
	struct pebs_kallsyms_line symbol;
	struct pebs_modules_line module;
	struct pebs_jit_line jit;

	(void)state;
	assert_true(PARSE(kallsyms, &symbol, "ffffffffc0001000 t fill\t[ext4]\r\n"));
	assert_true(symbol.address == 0xffffffffc0001000 && symbol.type == 't');
	assert_true(pebs_span_is(symbol.name, "fill") && pebs_span_is(symbol.module, "[ext4]"));
	assert_false(PARSE(kallsyms, &symbol, "ffffffffc0001000 t"));
	assert_false(PARSE(kallsyms, &symbol, "fffg t name"));
	assert_true(PARSE(modules, &module, "ext4 983040 1 jbd2, Live 0xffffffffc0001000 (E)\n"));
	assert_true(module.address == 0xffffffffc0001000 && module.size == 983040);
	assert_true(PARSE(jit, &jit, "0x7F00 1c LazyCompile:*f a.js:1\n"));
	assert_true(jit.address == 0x7f00 && jit.size == 0x1c);
	assert_true(pebs_span_is(jit.name, "LazyCompile:*f a.js:1"));
}

static void names_are_escaped(void **state)
{
	static const char *const cases[][3] = {
		{ "größe<\"", "größe<\"", "größe\\u003c\\\"" },
		{ "\t\n\r\\\033\177", "\\t\\n\\r\\\\\\x1b\\x7f", "\\t\\n\\r\\\\\\u001b\\u007f" },
		{ "\xc2\x9b", "\\xc2\\x9b", "\\u009b" },
		{ "\xe2\x80\xa8", "\\xe2\\x80\\xa8", "\\u2028" },
		{ "\xc0\x9b", "\\xc0\\x9b", "\\ufffd\\ufffd" },
		{ "\xf0\x9f", "\\xf0\\x9f", "\\ufffd\\ufffd" },
	};
	char text[64];

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		pebs_escape(text, sizeof(text), cases[i][0], PEBS_ESCAPE_TEXT);
		assert_string_equal(text, cases[i][1]);
		pebs_escape(text, sizeof(text), cases[i][0], PEBS_ESCAPE_JSON);
		assert_string_equal(text, cases[i][2]);
	}
	assert_int_equal(pebs_escape(text, 3, "aö", PEBS_ESCAPE_TEXT), 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		recording_test(a_hash_table_finds_what_was_added_and_not_removed),
		recording_test(a_memo_grows_up_to_its_bound),
		recording_test(a_map_replaces_just_what_it_overlaps),
		recording_test(symbols_cover_their_own_bytes),
		recording_test(lines_of_maps_are_parsed),
		recording_test(lines_of_symbols_are_parsed),
		recording_test(names_are_escaped),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
