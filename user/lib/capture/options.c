// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* From a caller's options to the events, fields and CPUs of a capture, whatever its source. */
#include "capture/options.h"
#include "capture/source.h"

#define KNOWN_FLAGS                                                                                \
	(PEBS_CAPTURE_ALL_TASKS | PEBS_CAPTURE_PACKED | PEBS_CAPTURE_RAW_RECORD |                  \
	 PEBS_CAPTURE_NO_BUDGET | PEBS_CAPTURE_DIVERT_STDOUT | PEBS_CAPTURE_HEAP |                 \
	 PEBS_CAPTURE_SHARE | PEBS_CAPTURE_NO_SHARE | PEBS_CAPTURE_THREADS | PEBS_CAPTURE_PAUSED | \
	 PEBS_CAPTURE_NONBLOCK)

/* ax to flags, and r8 to r15. */
#define GENERAL_REGISTERS  0xff03ffULL
#define DEFAULT_STACK_SIZE 8192
#define CALL_STACK_BRANCHES                                                                      \
	(PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK | PERF_SAMPLE_BRANCH_NO_FLAGS | \
	 PERF_SAMPLE_BRANCH_NO_CYCLES | PERF_SAMPLE_BRANCH_HW_INDEX)
#define ANY_WEIGHT   (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT)
#define PAGE_FIELDS  (PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE)
#define MILLION	     1000000
#define BRANCH_MODES (PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_KERNEL)

static int check_scope(const struct pebs_capture_options *options)
{
	bool has_tasks = options->pid || options->nr_pids;

	if (options->nr_pids && !options->pids)
		return pebs_fail(-EINVAL, "nr_pids is set, but pids is not");
	if (options->nr_pids > SIMPLE_PEBS_MAX_PIDS)
		return pebs_fail(-E2BIG, "a capture takes a list of at most %d tasks",
				 SIMPLE_PEBS_MAX_PIDS);
	if (options->pid < 0 || (has_tasks && (options->flags & PEBS_CAPTURE_ALL_TASKS)))
		return pebs_fail(-EINVAL, "give the pid of a process or ask for all tasks");
	if (has_tasks && options->cgroup)
		return pebs_fail(-EINVAL, "give tasks or a cgroup, not both");
	if (!has_tasks && (options->flags & PEBS_CAPTURE_THREADS))
		return pebs_fail(-EINVAL, "PEBS_CAPTURE_THREADS needs the id of a thread");
	return 0;
}

static int check_control(const struct pebs_capture_options *options)
{
	if ((options->flags & PEBS_CAPTURE_SHARE) && (options->flags & PEBS_CAPTURE_NO_SHARE))
		return pebs_fail(-EINVAL, "ask to share the PMU or forbid it, not both");
	if (options->delay_ns && (options->flags & PEBS_CAPTURE_PAUSED))
		return pebs_fail(-EINVAL, "give a delay or start paused, not both");
	if (options->max_age_ns && options->max_age_ns < NSEC_PER_MSEC)
		return pebs_fail(-ERANGE, "the age of samples cannot be held below 1 ms");
	if (options->cpu_share_ppm > MILLION)
		return pebs_fail(-ERANGE, "the share of CPU time is above 100%%");
	return 0;
}

int pebs_options_check(const struct pebs_capture_options *options)
{
	if (options->flags & ~KNOWN_FLAGS)
		return pebs_fail(-EINVAL, "a capture has no such source or flag");
	if (options->nr_events && !options->events)
		return pebs_fail(-EINVAL, "nr_events is set, but events is not");
	if (options->period && options->frequency)
		return pebs_fail(-EINVAL, "give a period or a frequency, not both");
	if ((options->ring_pages & (options->ring_pages - 1)) ||
	    (options->buffer_size & (options->buffer_size - 1)))
		return pebs_fail(-EINVAL, "the sizes of the ring and the buffer are powers of two");
	if (options->budget_percent > 100)
		return pebs_fail(-ERANGE, "the budget is above 100%%");
	if (options->call_graph > PEBS_CALL_GRAPH_LBR)
		return pebs_fail(-EINVAL, "there is no call graph of kind %u", options->call_graph);
	if (options->stack_size > PEBS_MAX_RECORD_SIZE)
		return pebs_fail(-ERANGE, "a sample holds at most %u bytes of the stack",
				 PEBS_MAX_RECORD_SIZE);
	return check_scope(options) ?: check_control(options);
}

int pebs_options_choose_events(struct pebs_capture *capture, const char *fallback)
{
	const struct pebs_capture_options *options = &capture->options;
	int err = 0;

	pebs_sampled_free(&capture->events);
	if (!options->nr_events)
		return pebs_sampled_add(&capture->events, &capture->chip, fallback, options);
	for (unsigned int i = 0; i < options->nr_events && !err; i++)
		err = pebs_sampled_add(&capture->events, &capture->chip, options->events[i],
				       options);
	return err;
}

struct detail {
	const char *name;
	bool (*is_in)(const struct pebs_sampled_event *sampled, const struct pebs_chip *chip);
};

static const struct detail address = { "data address", pebs_sampled_has_address };
static const struct detail latency = { "latency", pebs_sampled_has_latency };

static bool any_event_has(const struct pebs_capture *capture, const struct detail *detail)
{
	for (size_t i = 0; i < capture->events.count; i++)
		if (detail->is_in(&capture->events.at[i], &capture->chip))
			return true;
	return false;
}

/* An event of this machine that has @detail, or NULL. */
static const char *event_with(const struct pebs_chip *chip, const struct detail *detail)
{
	const struct pebs_core *core = &chip->types[0].core;
	const struct pebs_rule *loads = pebs_core_rule(core, core->portable[PEBS_LOADS]);

	if (core->portable[PEBS_MEM_LOADS])
		return "mem-loads";
	if (detail != &address)
		return NULL;
	if (!chip->precise)
		return "page-faults";
	return loads && pebs_detail_has_address(loads->detail) ? "loads" : NULL;
}

static int require(struct pebs_capture *capture, const struct detail *detail)
{
	const char *better = event_with(&capture->chip, detail);
	const char *first = capture->events.at[0].event.name;
	int err = 0;

	if (!any_event_has(capture, detail) && better)
		return pebs_fail(-ENODATA, "event '%s' has no %s; %s has one", first, detail->name,
				 better);
	if (!any_event_has(capture, detail))
		return pebs_fail(-ENODATA, "event '%s' has no %s, nor has any other here", first,
				 detail->name);
	for (size_t i = 0; i < capture->events.count && !err; i++)
		if (!detail->is_in(&capture->events.at[i], &capture->chip))
			err = pebs_capture_note(capture, "event '%s' has no %s: its samples show 0",
						capture->events.at[i].event.name, detail->name);
	return err;
}

static int choose_memory_fields(struct pebs_capture *capture)
{
	uint64_t wanted = capture->options.fields;
	__u64 *fields = &capture->common.sample_type;
	int err = 0;

	if (wanted & PAGE_FIELDS)
		wanted |= PERF_SAMPLE_ADDR;
	if (wanted & PERF_SAMPLE_ADDR) {
		err = require(capture, &address);
		*fields |= PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC;
	}
	if (!err && (wanted & ANY_WEIGHT))
		err = require(capture, &latency);
	*fields &= ~ANY_WEIGHT;
	if ((wanted & (ANY_WEIGHT | PERF_SAMPLE_ADDR)) && any_event_has(capture, &latency))
		*fields |= PERF_SAMPLE_WEIGHT_STRUCT;
	return err;
}

/* As in perf, branches are of the modes that the events count in, unless the filter names some. */
static uint64_t branch_type(const struct pebs_capture *capture)
{
	uint64_t type = capture->options.branch_type;

	if (!(type & ~BRANCH_MODES))
		type |= PERF_SAMPLE_BRANCH_ANY;
	if (type & BRANCH_MODES)
		return type;
	for (size_t i = 0; i < capture->events.count; i++) {
		const struct perf_event_attr *attr = &capture->events.at[i].event.attr;

		type |= attr->exclude_user ? 0 : PERF_SAMPLE_BRANCH_USER;
		type |= attr->exclude_kernel ? 0 : PERF_SAMPLE_BRANCH_KERNEL;
	}
	return type;
}

/* The fields are those that perf record asks for, so that perf's tools find the callers too. */
static int choose_call_graph(struct pebs_capture *capture)
{
	const struct pebs_capture_options *options = &capture->options;
	struct perf_event_attr *common = &capture->common;
	enum pebs_call_graph kind = options->call_graph;

	if (kind == PEBS_CALL_GRAPH_AUTO)
		kind = capture->source->id == PEBS_SOURCE_DRIVER ? PEBS_CALL_GRAPH_LBR :
								   PEBS_CALL_GRAPH_FP;
	if (kind != PEBS_CALL_GRAPH_NONE)
		common->sample_type |= PERF_SAMPLE_CALLCHAIN;
	if (kind == PEBS_CALL_GRAPH_DWARF) {
		common->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
		common->sample_regs_user = GENERAL_REGISTERS;
		common->sample_stack_user =
			ALIGN_UP(options->stack_size ?: DEFAULT_STACK_SIZE, sizeof(uint64_t));
		common->exclude_callchain_user = 1;
	} else if (kind == PEBS_CALL_GRAPH_LBR) {
		if (options->fields & PERF_SAMPLE_BRANCH_STACK)
			return pebs_fail(-EOPNOTSUPP,
					 "the branch records hold either calls or recent branches: "
					 "drop -j, or use --call-graph fp");
		common->sample_type |= PERF_SAMPLE_BRANCH_STACK;
		common->branch_sample_type = CALL_STACK_BRANCHES;
	}
	return 0;
}

/* Keeps the CPUs that have any event, and names those that an event leaves out. */
static int choose_cpus(struct pebs_capture *capture)
{
	struct pebs_cpus cpus = {};
	char list[128];
	int err = 0;

	for (unsigned int t = 0; t < capture->chip.count; t++) {
		const struct pebs_core_type *type = &capture->chip.types[t];
		bool used = false;

		pebs_cpus_format(&type->cpus, list, sizeof(list));
		for (size_t i = 0; i < capture->events.count && !err; i++) {
			const struct pebs_sampled_event *sampled = &capture->events.at[i];

			used |= sampled->on[t].present;
			if (!sampled->on[t].present)
				err = pebs_capture_note(
					capture, "event '%s' leaves out CPUs %s (%s, %s)",
					sampled->event.name, list, type->pmu, type->core.name);
		}
		pebs_for_each_cpu(cpu, &type->cpus)
			if (used)
				pebs_cpus_add(&cpus, cpu);
	}
	capture->cpus = cpus;
	return err;
}

int pebs_options_choose_fields(struct pebs_capture *capture)
{
	const struct pebs_capture_options *options = &capture->options;
	struct perf_event_attr *common = &capture->common;

	common->sample_id_all = 1;
	common->sample_type = PEBS_BASIC_FIELDS | options->fields;
	if (capture->events.count > 1)
		common->sample_type |= PERF_SAMPLE_IDENTIFIER;
	for (size_t i = 0; i < capture->events.count; i++)
		if (capture->events.at[i].event.attr.freq || options->cpu_share_ppm)
			common->sample_type |= PERF_SAMPLE_PERIOD;
	if (options->flags & PEBS_CAPTURE_RAW_RECORD)
		common->sample_type |= PERF_SAMPLE_RAW;
	if (options->fields & PERF_SAMPLE_REGS_INTR)
		common->sample_regs_intr = options->regs ?: GENERAL_REGISTERS;
	if (options->fields & PERF_SAMPLE_BRANCH_STACK)
		common->branch_sample_type = branch_type(capture);
	return choose_call_graph(capture) ?: choose_memory_fields(capture) ?: choose_cpus(capture);
}

const char *pebs_options_name_fields(uint64_t fields, char *text, size_t size)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .sample_type = fields };

	pebs_attr_format(&attr, text, size);
	return text + strlen("sample_type=");
}

bool pebs_options_need_data_maps(const struct pebs_capture *capture)
{
	return capture->common.sample_type & (PERF_SAMPLE_ADDR | PERF_SAMPLE_STACK_USER);
}

bool pebs_options_sample_kernel(const struct pebs_capture *capture)
{
	for (size_t i = 0; i < capture->events.count; i++)
		if (!capture->events.at[i].event.attr.exclude_kernel)
			return true;
	return false;
}

void pebs_options_apply(const struct pebs_capture *capture, struct perf_event_attr *attr)
{
	const struct perf_event_attr *common = &capture->common;

	attr->sample_id_all = 1;
	attr->sample_type = common->sample_type;
	attr->sample_regs_intr = common->sample_regs_intr;
	attr->sample_regs_user = common->sample_regs_user;
	attr->sample_stack_user = common->sample_stack_user;
	attr->branch_sample_type = common->branch_sample_type;
	attr->exclude_callchain_user |= common->exclude_callchain_user;
	/* Newer kernels want privilege for the kernel's half of a chain, even if it stays empty. */
	if (common->sample_type & PERF_SAMPLE_CALLCHAIN)
		attr->exclude_callchain_kernel |= attr->exclude_kernel;
	attr->use_clockid = common->use_clockid;
	attr->clockid = common->clockid;
	attr->inherit = capture->pid != 0;
	attr->enable_on_exec = capture->on_exec;
	attr->disabled = 1;
}
