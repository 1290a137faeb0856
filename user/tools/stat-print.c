// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Prints counts as a table, or as CSV in the columns of perf stat. */
#include <inttypes.h>
#include <string.h>

#include "stat.h"

#define VALUE_SIZE 48

struct metric {
	double value;
	const char *unit; /* NULL if there is none */
};

static bool is_event(const struct perf_event_attr *attr, uint32_t type, uint32_t config)
{
	return attr->type == type && (attr->config & PERF_HW_EVENT_MASK) == config;
}

static bool is_clock(const struct perf_event_attr *attr)
{
	return is_event(attr, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK) ||
	       is_event(attr, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
}

/* The count of the hardware event @config with the scope of @like; without @like, of a clock. */
static double find_count(const struct stat_output *output, const struct stat_reading *reading,
			 const struct perf_event_attr *like, uint32_t config)
{
	for (unsigned int i = 0; i < pebs_events_count(output->events); i++) {
		const struct perf_event_attr *attr = pebs_events_attr(output->events, i);

		if (reading->counts[i].state != PEBS_COUNT_VALID)
			continue;
		if (like ? is_event(attr, PERF_TYPE_HARDWARE, config) &&
				    attr->config >> PERF_PMU_TYPE_SHIFT ==
					    like->config >> PERF_PMU_TYPE_SHIFT &&
				    attr->exclude_user == like->exclude_user &&
				    attr->exclude_kernel == like->exclude_kernel :
			   is_clock(attr))
			return (double)reading->counts[i].value;
	}
	return 0;
}

static struct metric ratio(double count, double base, const char *unit)
{
	return base > 0 ? (struct metric){ count / base, unit } : (struct metric){};
}

static struct metric rate(double count, double nanoseconds)
{
	static const char *const units[] = { "/sec", "K/sec", "M/sec", "G/sec", NULL };
	struct metric metric = ratio(count, nanoseconds / 1e9, units[0]);

	for (int i = 1; units[i] && metric.value >= 1000; i++)
		metric = ratio(metric.value, 1000, units[i]);
	return metric;
}

static struct metric find_metric(const struct stat_output *output,
				 const struct stat_reading *reading, unsigned int event)
{
	const struct perf_event_attr *attr = pebs_events_attr(output->events, event);
	double count = (double)reading->counts[event].value, scale;
	double clock = find_count(output, reading, NULL, 0);

	if (reading->counts[event].state != PEBS_COUNT_VALID)
		return (struct metric){};
	if (is_clock(attr))
		return ratio(count, (double)reading->length_ns, "CPUs utilized");
	if (is_event(attr, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES))
		return ratio(count, clock, "GHz");
	if (is_event(attr, PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS))
		return ratio(count, find_count(output, reading, attr, PERF_COUNT_HW_CPU_CYCLES),
			     "insn per cycle");
	if (is_event(attr, PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES))
		return ratio(100 * count,
			     find_count(output, reading, attr, PERF_COUNT_HW_BRANCH_INSTRUCTIONS),
			     "% of all branches");
	return *pebs_events_unit(output->events, event, &scale) ? (struct metric){} :
								  rate(count, clock);
}

static void format_value(char text[VALUE_SIZE], const struct pebs_count *count, double scale,
			 bool commas)
{
	static const char *const states[] = {
		[PEBS_COUNT_NEVER_RAN] = "<not counted>",
		[PEBS_COUNT_ERROR] = "<lost its counter>",
		[PEBS_COUNT_UNSUPPORTED] = "<not supported>",
	};

	if (count->state != PEBS_COUNT_VALID) {
		snprintf(text, VALUE_SIZE, "%s", states[count->state]);
		return;
	}
	if (scale == 1)
		snprintf(text, VALUE_SIZE, "%" PRIu64, count->value);
	else
		snprintf(text, VALUE_SIZE, "%.2f", (double)count->value * scale);
	for (int at = (int)strcspn(text, ".") - 3; commas && at > 0; at -= 3) {
		if (strlen(text) + 1 == VALUE_SIZE)
			break;
		memmove(text + at + 1, text + at, strlen(text + at) + 1);
		text[at] = ',';
	}
}

static double percent_running(const struct pebs_count *count)
{
	return count->enabled_ns ? 100.0 * (double)count->running_ns / (double)count->enabled_ns :
				   100;
}

static void print_count(const struct stat_output *output, const struct stat_reading *reading,
			unsigned int event)
{
	const struct pebs_count *count = &reading->counts[event];
	const char *name = pebs_events_name(output->events, event), *between = output->separator;
	struct metric metric = find_metric(output, reading, event);
	char value[VALUE_SIZE], number[VALUE_SIZE] = "";
	bool scaled = count->running_ns < count->enabled_ns;
	bool varies = reading->runs && reading->runs[event].value.count > 1;
	double scale;
	const char *unit = pebs_events_unit(output->events, event, &scale);

	format_value(value, count, scale, !between);
	if (metric.unit)
		snprintf(number, sizeof(number), "%.3f", metric.value);
	if (between) {
		fprintf(output->file, "%s%s%s%s%s%s", value, between, unit, between, name, between);
		if (reading->runs)
			fprintf(output->file, "%.2f%%%s",
				percent_error(&reading->runs[event].value), between);
		fprintf(output->file, "%" PRIu64 "%s%.2f%s%s%s%s\n", count->running_ns, between,
			percent_running(count), between, number, between, metric.unit ?: "");
		return;
	}
	fprintf(output->file, "%18s %-4s %-*s", value, unit,
		metric.unit || scaled || varies ? 24 : 0, name);
	if (metric.unit)
		fprintf(output->file, " # %8s %s", number, metric.unit);
	if (varies)
		fprintf(output->file, "  ( +- %5.2f%% )",
			percent_error(&reading->runs[event].value));
	if (scaled)
		fprintf(output->file, "  (counted %.2f%% of the time)", percent_running(count));
	fputc('\n', output->file);
}

void print_reading(const struct stat_output *output, const struct stat_reading *reading)
{
	for (unsigned int i = 0; i < pebs_events_count(output->events); i++) {
		/* An event of another core type, or of a whole package. */
		if (reading->cpu >= 0 && reading->counts[i].state == PEBS_COUNT_UNSUPPORTED)
			continue;
		if (output->intervals)
			fprintf(output->file, "%16.9f%s", (double)reading->end_ns / 1e9,
				output->separator ?: " ");
		if (reading->cpu >= 0)
			fprintf(output->file, "CPU%-*d%s", output->separator ? 0 : 4, reading->cpu,
				output->separator ?: " ");
		print_count(output, reading, i);
	}
}

void print_elapsed(const struct stat_output *output, const struct series *elapsed_ns)
{
	fprintf(output->file, "\n%18.9f", elapsed_ns->mean / 1e9);
	if (elapsed_ns->count > 1)
		fprintf(output->file,
			" +- %.9f seconds elapsed  ( +- %5.2f%% ), the mean of %u runs\n",
			standard_error(elapsed_ns) / 1e9, percent_error(elapsed_ns),
			elapsed_ns->count);
	else
		fputs(" seconds elapsed\n", output->file);
}
