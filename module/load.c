// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The order in which the buffer, the branch records and the counters are set up and given back. */
#include "load.h"
#include "drain.h"
#include "lbr.h"
#include "setup.h"

static void return_buffer(struct sampler *sampler)
{
	if (!sampler->has_buffer)
		return;
	borrow_return(&sampler->borrowed, 0);
	ds_unload(&sampler->ds);
	sampler->has_buffer = false;
}

static void return_counters(struct sampler *sampler)
{
	borrow_return(&sampler->borrowed, sampler->borrowed_for_buffer);
	if (sampler->config.groups & RECORD_BRANCHES)
		lbr_unload(&sampler->features);
}

static bool load_directly(struct sampler *sampler)
{
	struct borrowed *borrowed = &sampler->borrowed;

	if (sampler->has_buffer) {
		ds_reload(&sampler->ds);
		borrow_renew(borrowed);
	} else {
		ds_load(&sampler->ds, borrowed);
		sampler->borrowed_for_buffer = borrowed->count;
		sampler->has_buffer = true;
	}
	if (sampler->config.groups & RECORD_BRANCHES)
		lbr_load(&sampler->features, sampler->config.setup.branch_type, borrowed);
	counters_load(&sampler->counters, &sampler->ds, borrowed);
	if (!borrowed->failed)
		return true;
	return_counters(sampler);
	return_buffer(sampler);
	return false;
}

static void unload_directly(struct sampler *sampler)
{
	drain(sampler);
	counters_save(&sampler->counters);
	WRITE_ONCE(sampler->loaded, false);
	return_counters(sampler);
	/* Only with PEBS off is it sure that no record follows. */
	if (ds_filled(&sampler->ds))
		drain(sampler);
	counters_clear_status(&sampler->counters);
}

/* Sleep may have wiped the PMU, or someone may have changed it. */
static void renew_perf(struct sampler *sampler)
{
	share_stop_perf(&sampler->share);
	if (!ds_is_in_place(&sampler->ds))
		ds_put_in_place(&sampler->ds);
	counters_renew_groups(&sampler->counters);
	counters_rearm_threshold(&sampler->counters);
	share_start_perf(&sampler->share);
	if (sampler->config.groups & RECORD_BRANCHES)
		lbr_clear(&sampler->features);
}

/* Beside another precise event perf wants an interrupt for each record. */
static bool can_sample_beside_others(const struct config *config)
{
	/* Older records do not tell whose they are. */
	return config->format >= 3 && setup_suits_single_records(config);
}

static bool load_shared(struct sampler *sampler)
{
	struct share *share = &sampler->share;
	struct config *config = &sampler->config;

	if (!share->just_started)
		renew_perf(sampler);
	/* At a task switch perf empties the branch stack, or fills it from its own copy. */
	if (share->has_stack)
		lbr_replace_stack(&sampler->features, &share->stack);
	share->has_stack = false;
	if (!share_locate(share, config, &sampler->features) ||
	    (share->others && !can_sample_beside_others(config)))
		return false;

	counters_adopt(&sampler->counters, &sampler->ds, &sampler->borrowed);
	if (!sampler->borrowed.failed &&
	    ds_adopt(&sampler->ds, counters_record_size(&sampler->counters), !share->others))
		return true;
	borrow_return(&sampler->borrowed, 0);
	return false;
}

static void lend_branch_records(struct sampler *sampler)
{
	struct share *share = &sampler->share;

	lbr_read_stack(&sampler->features, &share->stack);
	share->has_stack = true;
	if (share->leaving == current)
		lbr_replace_stack(&sampler->features, &share->leaving_stack);
	share->leaving = NULL;
}

/* This runs whenever perf reschedules, and mostly finds nothing to drain. */
static void unload_shared(struct sampler *sampler)
{
	struct share *share = &sampler->share;

	drain_stop_counting(sampler);
	if (sampler->tampered || !counters_are_on_course(&sampler->counters))
		drain(sampler);
	drain_if_filled(sampler);
	counters_save(&sampler->counters);
	if (share->stopped && sampler->in_scope && sampler_has_stacks(sampler))
		lend_branch_records(sampler);
	WRITE_ONCE(sampler->loaded, false);
	ds_disown(&sampler->ds);
	borrow_return(&sampler->borrowed, 0);
}

bool load_pmu(struct sampler *sampler)
{
	bool loaded = sampler_shares(sampler) ? load_shared(sampler) : load_directly(sampler);

	barrier();
	WRITE_ONCE(sampler->loaded, loaded);
	return loaded;
}

void load_undo(struct sampler *sampler)
{
	if (!sampler->share.stopped && !load_is_intact(sampler))
		sampler->tampered = true;
	if (sampler_shares(sampler))
		unload_shared(sampler);
	else
		unload_directly(sampler);
	/* perf's turn is no pause in which a change could do no harm. */
	sampler->has_counted &= sampler->share.stopped;
}

void load_finish(struct sampler *sampler)
{
	/* After a guest, KVM puts back the DEBUGCTL that it saved before we unloaded. */
	if (sampler->config.groups & RECORD_BRANCHES && !sampler_shares(sampler))
		lbr_unload(&sampler->features);
	return_buffer(sampler);
}

bool load_is_intact(const struct sampler *sampler)
{
	return borrow_is_intact(&sampler->borrowed) &&
	       (!sampler_shares(sampler) ||
		(counters_are_enabled(&sampler->counters) && ds_is_in_place(&sampler->ds)));
}
