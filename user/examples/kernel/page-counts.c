// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Counts the accesses to each physical page, as a tiering policy inside the kernel would.
 * /sys/kernel/debug/page-counts has a line for each: its frame, its node and the count.
 */
#include <linux/debugfs.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/seq_file.h>
#include <linux/xarray.h>
#include <simple-pebs-kernel.h>

static unsigned long event = 0x20d1;
module_param(event, ulong, 0444);
MODULE_PARM_DESC(event, "Raw event (default: loads that miss the L3 cache, from Haswell on)");

static unsigned int period = 10007;
module_param(period, uint, 0444);
MODULE_PARM_DESC(period, "Events between two samples (default: 10007)");

static pid_t pid;
module_param(pid, int, 0444);
MODULE_PARM_DESC(pid, "Count only in this process and its descendants (default: all)");

static DEFINE_XARRAY(counts); /* by frame */
static struct dentry *file;

static void count_accesses(unsigned long frame, u64 accesses)
{
	void *before = xa_load(&counts, frame);

	xa_store(&counts, frame, xa_mk_value((before ? xa_to_value(before) : 0) + accesses),
		 GFP_KERNEL);
}

/* The sampling code begins. */
static struct simple_pebs_consumer *consumer;

static void take(struct simple_pebs_consumer *from, const struct simple_pebs_sample *samples,
		 unsigned int count, void *context)
{
	for (; count; count--, samples++)
		if (samples->phys_addr)
			count_accesses(PHYS_PFN(samples->phys_addr), samples->period);
}

static int start_sampling(void)
{
	struct simple_pebs_event loads = {
		.config = event,
		.period = period,
		.flags = SIMPLE_PEBS_EVENT_EXCLUDE_KERNEL,
	};
	struct simple_pebs_request request = {
		.events = &loads,
		.nr_events = 1,
		.sample_type = PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_PERIOD,
		.pids = &pid,
		.nr_pids = pid ? 1 : 0,
		.take = take,
	};

	consumer = simple_pebs_open(&request);
	return PTR_ERR_OR_ZERO(consumer);
}

static void catch_up(void)
{
	simple_pebs_flush(consumer);
}

static void stop_sampling(void)
{
	simple_pebs_close(consumer);
}
/* The sampling code ends. */

static int counts_show(struct seq_file *out, void *unused)
{
	unsigned long frame;
	void *count;

	catch_up();
	xa_for_each(&counts, frame, count)
	{
		struct page *page = pfn_valid(frame) ? pfn_to_page(frame) : NULL;

		seq_printf(out, "%#lx %d %lu\n", frame, page ? page_to_nid(page) : NUMA_NO_NODE,
			   xa_to_value(count));
	}
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(counts);

static int __init page_counts_init(void)
{
	int err = start_sampling();

	if (!err)
		file = debugfs_create_file("page-counts", 0400, NULL, NULL, &counts_fops);
	return err;
}
module_init(page_counts_init);

static void __exit page_counts_exit(void)
{
	debugfs_remove(file);
	stop_sampling();
	xa_destroy(&counts);
}
module_exit(page_counts_exit);

MODULE_DESCRIPTION("Counts the accesses to each physical page, with simple-pebs");
MODULE_LICENSE("Dual BSD/GPL");
