// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Makes frames of a call chain, of the calls in the branch records, or of a copy of the stack. */
#include "symbol/stack.h"
#include "symbol/unwind.h"

/* What Linux allows a call chain where the event does not say. */
#define DEFAULT_MAX_CHAIN PERF_MAX_STACK_DEPTH
/*
 * Skylake's branch records. The driver marks a cut stack, but perf's can only be seen to be
 * full.
 */
#define DEFAULT_MAX_BRANCHES 32
#define MAX_UNWOUND	     1024

static bool has_branch_calls(const struct perf_event_attr *attr)
{
	return (attr->sample_type & PERF_SAMPLE_BRANCH_STACK) &&
	       (attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK);
}

bool pebs_stack_is_in(const struct perf_event_attr *attr)
{
	return (attr->sample_type & (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER)) ||
	       has_branch_calls(attr);
}

/* Adds the frames of the functions that are inlined at @offset, and then @frame. */
static int add_with_inlines(struct pebs_decoder *decoder, struct pebs_frame frame, uint64_t offset)
{
	const struct pebs_inline *inlined = pebs_decoder_inlines(decoder, frame.map->dso, offset);
	struct pebs_stack *stack = &decoder->stack;

	if (!inlined || (stack->count + PEBS_MAX_INLINES > stack->capacity &&
			 pebs_array_reserve(stack, stack->count + PEBS_MAX_INLINES)))
		return -ENOMEM;
	for (; inlined[0].name && inlined[1].name; inlined++) {
		struct pebs_place place = { inlined->name, frame.place.symbol_start, inlined->line,
					    NULL };

		stack->at[stack->count++] = (struct pebs_frame){ frame.ip, frame.map, place, true };
	}
	if (inlined->name)
		frame.place.line = inlined->line;
	frame.place.inlined = NULL;
	stack->at[stack->count++] = frame;
	return 0;
}

/*
 * A return address lies after its call, and so perhaps in the next line or function. With
 * @is_return, the names are those of the byte before it.
 */
static int add_frames(struct pebs_decoder *decoder, uint64_t ip, uint16_t misc, bool is_return)
{
	const struct pebs_map *map = pebs_decoder_map(decoder, ip, misc);
	uint64_t within = ip - is_return;
	const struct pebs_place *place = pebs_decoder_place(decoder, map, within);
	struct pebs_frame frame = { .ip = ip, .map = map };

	/* No call comes before the code that a signal handler returns to. */
	if (place && !place->symbol && is_return)
		place = pebs_decoder_place(decoder, map, ++within);
	if (!place)
		return -ENOMEM;
	frame.place = *place;
	return add_with_inlines(decoder, frame, within + map->to_offset);
}

static uint16_t mode_of(uint64_t marker)
{
	if (marker == PERF_CONTEXT_KERNEL)
		return PERF_RECORD_MISC_KERNEL;
	return marker == PERF_CONTEXT_USER ? PERF_RECORD_MISC_USER :
					     PERF_RECORD_MISC_CPUMODE_UNKNOWN;
}

/*
 * Markers in a chain tell where its kernel and user parts begin, each with the IP at which that
 * mode was left. Takes at most @max_user frames of the user part, and gives their number.
 */
static int add_chain(struct pebs_decoder *decoder, const struct pebs_sample *sample, int max_user)
{
	const struct perf_event_attr *attr = &decoder->stream->events.at[sample->event]->attr;
	uint16_t mode = sample->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	int user_frames = 0, frames = 0, err = 0;

	for (size_t i = 0; !err && i < sample->callchain_depth; i++) {
		uint64_t ip = sample->callchain[i];
		bool is_user = mode == PERF_RECORD_MISC_USER;

		if (ip >= PERF_CONTEXT_MAX) {
			mode = mode_of(ip);
		} else if (!is_user || user_frames < max_user) {
			/* The kernel's part has the IPs of interrupts among its returns. */
			err = add_frames(decoder, ip, mode, is_user && user_frames);
			user_frames += is_user;
			frames++;
		}
	}
	decoder->stack.is_cut = frames >= (attr->sample_max_stack ?: DEFAULT_MAX_CHAIN);
	return err ?: user_frames;
}

/* The branch records hold the user part. They name each call, but not where the last led on to. */
static int add_branch_calls(struct pebs_decoder *decoder, const struct pebs_sample *sample)
{
	bool in_user = (sample->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER;
	int result = in_user ? 0 : add_chain(decoder, sample, 1);

	if (result < 0)
		return result;
	if (!decoder->stack.count && add_frames(decoder, sample->ip, sample->misc, false))
		return -ENOMEM;
	if (!in_user && !result && sample->nr_branches &&
	    add_frames(decoder, sample->branches[0].to, PERF_RECORD_MISC_USER, false))
		return -ENOMEM;
	for (size_t i = 0; i < sample->nr_branches; i++)
		if (add_frames(decoder, sample->branches[i].from, PERF_RECORD_MISC_USER, false))
			return -ENOMEM;
	decoder->stack.is_cut = (sample->misc & SIMPLE_PEBS_MISC_STACK_CUT) ||
				sample->nr_branches >= DEFAULT_MAX_BRANCHES;
	return 0;
}

static int add_unwound(struct pebs_decoder *decoder, const struct pebs_sample *sample)
{
	uint64_t ips[MAX_UNWOUND];
	int count = pebs_unwind(&decoder->machine, decoder->task, sample, ips, MAX_UNWOUND);

	/* The registers are those of the interrupt, which comes after a precise sample's IP. */
	if ((sample->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER)
		ips[0] = sample->ip;
	else if (!decoder->stack.count && add_frames(decoder, sample->ip, sample->misc, false))
		return -ENOMEM;
	for (int i = 0; i < count; i++)
		if (add_frames(decoder, ips[i], PERF_RECORD_MISC_USER, i > 0))
			return -ENOMEM;
	decoder->stack.is_cut = count == MAX_UNWOUND;
	return count;
}

int pebs_stack_read(struct pebs_decoder *decoder, const struct pebs_sample *sample)
{
	const struct perf_event_attr *attr = &decoder->stream->events.at[sample->event]->attr;
	int result;

	decoder->stack.count = 0;
	if (has_branch_calls(attr))
		return add_branch_calls(decoder, sample);
	result = add_chain(decoder, sample, INT32_MAX);
	if (!result && pebs_unwind_applies(sample))
		result = add_unwound(decoder, sample);
	if (result < 0)
		return result;
	return decoder->stack.count ? 0 : add_frames(decoder, sample->ip, sample->misc, false);
}

/* A branch does not tell in which mode its ends were. */
static int name_end(struct pebs_decoder *decoder, uint64_t ip, bool with_place,
		    struct pebs_frame *end)
{
	const struct pebs_place *place;

	*end = (struct pebs_frame){ .ip = ip,
				    .map = pebs_decoder_map(decoder, ip, PERF_RECORD_MISC_USER) };
	if (end->map == &decoder->machine.nowhere)
		end->map = pebs_decoder_map(decoder, ip, PERF_RECORD_MISC_KERNEL);
	if (!with_place)
		return 0;
	place = pebs_decoder_place(decoder, end->map, ip);
	if (!place)
		return -ENOMEM;
	end->place = *place;
	return 0;
}

int pebs_stack_name_branch(struct pebs_decoder *decoder, const struct perf_branch_entry *entry,
			   bool with_places, struct pebs_branch *branch)
{
	int err = name_end(decoder, entry->from, with_places, &branch->from);

	branch->entry = entry;
	return err ?: name_end(decoder, entry->to, with_places, &branch->to);
}
