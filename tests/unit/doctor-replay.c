// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Replays the files of "pebs doctor --save" through the driver's decoder: those in self-tests/, or
 * those that the pattern in PEBS_SELF_TESTS matches.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <asm/perf_regs.h>
#include <cmocka.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "doctor/workload.h"
#include "module/portable/record.h"

enum answer {
	ANSWER_ADDRESS,
	ANSWER_REGISTER,
	ANSWER_VECTOR,
	ANSWER_BRANCH,
	NR_ANSWERS,
};

struct replay {
	char step[32];
	unsigned int records, asked[NR_ANSWERS], right[NR_ANSWERS];
};

static void tally(struct replay *replay, enum answer answer, bool is_right)
{
	replay->asked[answer]++;
	replay->right[answer] += is_right;
}

static void replay_record(struct replay *replay, char *text)
{
	uint64_t format, start, cell, ip;
	u64 words[RECORD_MAX_SIZE / sizeof(u64)];
	struct record record;
	size_t count = 0;

	strtoul(text, &text, 10); /* the CPU */
	format = strtoul(text, &text, 10);
	start = strtoull(text, &text, 16);
	cell = strtoull(text, &text, 16);
	ip = strtoull(text, &text, 16);
	while (*text != '\n' && count < ARRAY_SIZE(words)) {
		words[count] = strtoull(text, &text, 16);
		assert_true(words[count++] >> 56 != 0xff);
	}

	assert_int_equal(record_decode(&record, format, words, count * sizeof(u64)), 0);
	assert_int_equal(record.size, count * sizeof(u64));
	assert_int_equal(record.ip, ip);
	assert_in_range(record.ip, start, start + PEBS_LOOP_BYTES - 1);
	assert_int_not_equal(record.counters, 0);
	replay->records++;
	if (!strcmp(replay->step, "addresses\n") || !strcmp(replay->step, "latency\n"))
		tally(replay, ANSWER_ADDRESS, record.address == cell);
	if (record.regs)
		tally(replay, ANSWER_REGISTER,
		      record_register(&record, PERF_REG_X86_BX) == PEBS_LOOP_MARK);
	if (record.xmm)
		tally(replay, ANSWER_VECTOR,
		      record_register(&record, PERF_REG_X86_XMM1) == PEBS_LOOP_MARK);
	if (record.nr_branches)
		tally(replay, ANSWER_BRANCH, record.branches[0].to == start);
}

static void replay_file(const char *path, unsigned int asked[NR_ANSWERS])
{
	FILE *file = fopen(path, "re");
	struct replay replay = {};
	size_t capacity = 0;
	char *line = NULL;
	ssize_t length;

	assert_non_null(file);
	assert_true(getline(&line, &capacity, file) > 0);
	assert_string_equal(line, "simple-pebs self-test 1\n");
	/* A crash may have cut the last line short. */
	while ((length = getline(&line, &capacity, file)) > 0 && line[length - 1] == '\n') {
		if (!strncmp(line, "step\t", strlen("step\t")))
			snprintf(replay.step, sizeof(replay.step), "%s", line + strlen("step\t"));
		if (!strncmp(line, "record\t", strlen("record\t")))
			replay_record(&replay, line + strlen("record\t"));
	}
	free(line);
	fclose(file);
	print_message("%s: %u records, up to the step %s", path, replay.records, replay.step);
	assert_true(replay.records > 0);
	/* A real core attributes the odd event to a neighbour. */
	for (int i = 0; i < NR_ANSWERS; i++) {
		assert_in_range(replay.right[i], replay.asked[i] - replay.asked[i] / 6,
				replay.asked[i]);
		asked[i] += replay.asked[i];
	}
}

static void saved_records_decode_to_the_known_answers(void **state)
{
	const char *pattern = getenv("PEBS_SELF_TESTS");
	unsigned int asked[NR_ANSWERS] = {};
	glob_t files;

	(void)state;
	assert_int_equal(glob(pattern ?: "tests/unit/self-tests/*.txt", 0, NULL, &files), 0);
	for (size_t i = 0; i < files.gl_pathc; i++)
		replay_file(files.gl_pathv[i], asked);
	globfree(&files);
	for (int i = 0; i < NR_ANSWERS && !pattern; i++)
		assert_true(asked[i] > 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(saved_records_decode_to_the_known_answers),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
