// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The interface for other modules: an ordinary capture on each CPU, and a reader of their rings.
 *
 * A consumer has an ordered workqueue, on which it both creates its captures and reads them. So the
 * reader needs no lock, and pids are of the initial namespace whoever the caller is.
 *
 * Lock order: a consumer's lock, those of capture.c with the CPU hotplug lock, consumers_lock.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/cgroup.h>
#include <linux/cpuhotplug.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "batch.h"
#include "consumer.h"
#include "scope.h"

#define SCOPE_FLAGS (SIMPLE_PEBS_SETUP_THREADS | SIMPLE_PEBS_SETUP_ON_EXEC)

#define DEFAULT_RING_PAGES     256
#define DEFAULT_MAX_AGE_US     100000
#define DEFAULT_BUDGET_PERCENT 25

struct simple_pebs_consumer {
	struct list_head node;
	typeof_member(struct simple_pebs_request, take) take;
	void *context;
	bool orphaned; /* the module of @take is leaving */

	struct workqueue_struct *queue;
	struct work_struct extend, deliver;
	wait_queue_head_t readers;
	struct wait_queue_entry reader;
	struct batch batch;

	struct cpumask cpus;
	struct scope_request scope;
	pid_t pids[SIMPLE_PEBS_MAX_PIDS];

	struct mutex lock; /* guards the rest; the queue alone may read the last two without it */
	struct simple_pebs_setup setup;
	struct simple_pebs_event events[SIMPLE_PEBS_MAX_EVENTS];
	struct cpumask sampled;
	struct capture *captures[]; /* by CPU */
};

static DEFINE_MUTEX(consumers_lock); /* guards both lists */
static LIST_HEAD(consumers);
static LIST_HEAD(orphans);
static enum cpuhp_state hotplug_state;

struct call {
	struct work_struct work;
	struct completion done;
	struct simple_pebs_consumer *consumer;
	int (*function)(struct simple_pebs_consumer *consumer);
	int result;
};

static void make_call(struct work_struct *work)
{
	struct call *call = container_of(work, struct call, work);

	call->result = call->function ? call->function(call->consumer) : 0;
	complete(&call->done);
}

/* Waits for the work that is on the queue, and then for @function there, unless that is NULL. */
static int call_on_queue(struct simple_pebs_consumer *consumer,
			 int (*function)(struct simple_pebs_consumer *consumer))
{
	struct call call = {
		.consumer = consumer,
		.function = function,
	};

	init_completion(&call.done);
	INIT_WORK_ONSTACK(&call.work, make_call);
	queue_work(consumer->queue, &call.work);
	wait_for_completion(&call.done);
	destroy_work_on_stack(&call.work);
	return call.result;
}

static void read_ring(struct simple_pebs_consumer *consumer, struct capture *capture)
{
	struct batch *batch = &consumer->batch;
	u64 limit = batch_limit(capture); /* or a busy CPU could starve the others */

	while (!READ_ONCE(consumer->orphaned) && batch_fill(batch, capture, limit)) {
		consumer->take(consumer, batch->samples, batch->count, consumer->context);
		cond_resched();
	}
}

static void deliver(struct work_struct *work)
{
	struct simple_pebs_consumer *consumer = container_of(work, typeof(*consumer), deliver);
	unsigned int cpu;

	for_each_cpu(cpu, &consumer->sampled)
		read_ring(consumer, consumer->captures[cpu]);
}

static int on_wake(struct wait_queue_entry *reader, unsigned int mode, int flags, void *key)
{
	struct simple_pebs_consumer *consumer = container_of(reader, typeof(*consumer), reader);

	return queue_work(consumer->queue, &consumer->deliver);
}

static void deliver_now(struct simple_pebs_consumer *consumer)
{
	queue_work(consumer->queue, &consumer->deliver);
	flush_work(&consumer->deliver);
}

/* Does nothing for a CPU that is sampled already, or offline. */
static int sample_cpu(struct simple_pebs_consumer *consumer, unsigned int cpu)
{
	bool scoped = consumer->scope.nr_pids || consumer->scope.cgroup;
	struct capture *capture;
	int err;

	lockdep_assert_held(&consumer->lock);
	if (cpumask_test_cpu(cpu, &consumer->sampled))
		return 0;
	consumer->setup.cpu = cpu;
	capture = capture_create(&consumer->setup, consumer->events,
				 scoped ? &consumer->scope : NULL, &consumer->readers);
	if (IS_ERR(capture))
		return PTR_ERR(capture) == -ENODEV ? 0 : PTR_ERR(capture);
	err = capture_start(capture);
	if (err) {
		capture_destroy(capture);
		return err;
	}
	consumer->captures[cpu] = capture;
	cpumask_set_cpu(cpu, &consumer->sampled);
	return 0;
}

static void destroy_captures(struct simple_pebs_consumer *consumer)
{
	unsigned int cpu;

	for_each_cpu(cpu, &consumer->sampled)
		capture_destroy(consumer->captures[cpu]);
	cpumask_clear(&consumer->sampled);
}

/* All or none. */
static int sample_cpus(struct simple_pebs_consumer *consumer)
{
	unsigned int cpu;

	for_each_cpu(cpu, &consumer->cpus) {
		int err = sample_cpu(consumer, cpu);

		if (err) {
			destroy_captures(consumer);
			return err;
		}
	}
	return cpumask_empty(&consumer->sampled) ? -ENODEV : 0;
}

static int begin(struct simple_pebs_consumer *consumer)
{
	int err;

	mutex_lock(&consumer->lock);
	err = sample_cpus(consumer);
	if (err == -EBUSY && !(consumer->setup.flags & SIMPLE_PEBS_SETUP_SHARE)) {
		consumer->setup.flags |= SIMPLE_PEBS_SETUP_SHARE;
		err = sample_cpus(consumer);
	}
	mutex_unlock(&consumer->lock);
	return err;
}

/* For the CPUs that were offline at the beginning. A capture outlasts later changes by itself. */
static void extend(struct work_struct *work)
{
	struct simple_pebs_consumer *consumer = container_of(work, typeof(*consumer), extend);
	unsigned int cpu;

	mutex_lock(&consumer->lock);
	for_each_cpu(cpu, &consumer->cpus) {
		int err = sample_cpu(consumer, cpu);

		if (err)
			pr_warn("CPU %u has come online, but is not sampled for %ps (%d)\n", cpu,
				consumer->take, err);
	}
	mutex_unlock(&consumer->lock);
}

static bool lacks_source_map(const struct simple_pebs_event *event)
{
	return !(event->flags & SIMPLE_PEBS_EVENT_COUNT_ONLY) &&
	       !memchr_inv(&event->source, 0, sizeof(event->source));
}

/* capture_create() checks the rest. */
static int check_request(const struct simple_pebs_request *request)
{
	if (!request->take || request->flags & ~(SCOPE_FLAGS | SIMPLE_PEBS_SETUP_SHARE))
		return -EINVAL;
	if (!request->events || !request->nr_events || request->nr_events > SIMPLE_PEBS_MAX_EVENTS)
		return -EINVAL;
	if (request->nr_pids > (request->pids ? SIMPLE_PEBS_MAX_PIDS : 0))
		return -EINVAL;
	if (request->flags & SCOPE_FLAGS && !request->nr_pids)
		return -EINVAL;
	for (unsigned int i = 0; i < request->nr_events; i++)
		if (request->sample_type & PERF_SAMPLE_DATA_SRC &&
		    lacks_source_map(&request->events[i]))
			return -EINVAL;
	return request->sample_type & ~(BATCH_FIELDS | PERF_SAMPLE_WEIGHT) ? -EOPNOTSUPP : 0;
}

static void copy_request(struct simple_pebs_consumer *consumer,
			 const struct simple_pebs_request *request)
{
	u64 weight = request->sample_type & PERF_SAMPLE_WEIGHT ? PERF_SAMPLE_WEIGHT_STRUCT : 0;

	consumer->take = request->take;
	consumer->context = request->context;
	consumer->setup = (struct simple_pebs_setup){
		.flags = request->flags & SIMPLE_PEBS_SETUP_SHARE,
		.nr_events = request->nr_events,
		.sample_type = (request->sample_type & BATCH_FIELDS) | weight,
		.ring_pages = request->ring_pages ?: DEFAULT_RING_PAGES,
		.budget_percent = request->budget_percent ?: DEFAULT_BUDGET_PERCENT,
		.max_age_us = request->max_age_us ?: DEFAULT_MAX_AGE_US,
		.cpu_share_ppm = request->cpu_share_ppm,
	};
	memcpy(consumer->events, request->events, request->nr_events * sizeof(*request->events));

	cpumask_and(&consumer->cpus, request->cpus ?: cpu_possible_mask, cpu_possible_mask);
	for (unsigned int i = 0; i < request->nr_pids; i++)
		consumer->pids[i] = request->pids[i];
	consumer->scope = (struct scope_request){
		.pids = consumer->pids,
		.nr_pids = request->nr_pids,
		.cgroup = request->cgroup,
		.threads = request->flags & SIMPLE_PEBS_SETUP_THREADS,
		.on_exec = request->flags & SIMPLE_PEBS_SETUP_ON_EXEC,
	};
}

static struct simple_pebs_consumer *create(const struct simple_pebs_request *request)
{
	struct simple_pebs_consumer *consumer;

	consumer = kvzalloc(struct_size(consumer, captures, nr_cpu_ids), GFP_KERNEL);
	if (!consumer)
		return NULL;
	consumer->queue = alloc_ordered_workqueue("simple-pebs", 0);
	if (!consumer->queue) {
		kvfree(consumer);
		return NULL;
	}
	INIT_WORK(&consumer->extend, extend);
	INIT_WORK(&consumer->deliver, deliver);
	mutex_init(&consumer->lock);
	init_waitqueue_head(&consumer->readers);
	init_waitqueue_func_entry(&consumer->reader, on_wake);
	add_wait_queue(&consumer->readers, &consumer->reader);

	copy_request(consumer, request);
	if (consumer->scope.cgroup)
		cgroup_get(consumer->scope.cgroup);
	return consumer;
}

/* Once it is off the list. */
static void destroy(struct simple_pebs_consumer *consumer)
{
	remove_wait_queue(&consumer->readers, &consumer->reader);
	destroy_workqueue(consumer->queue);
	destroy_captures(consumer);
	if (consumer->scope.cgroup)
		cgroup_put(consumer->scope.cgroup);
	kvfree(consumer);
}

struct simple_pebs_consumer *simple_pebs_open(const struct simple_pebs_request *request)
{
	struct simple_pebs_consumer *consumer;
	int err = check_request(request);

	if (err)
		return ERR_PTR(err);
	consumer = create(request);
	if (!consumer)
		return ERR_PTR(-ENOMEM);
	err = call_on_queue(consumer, begin);
	if (err) {
		destroy(consumer);
		return ERR_PTR(err);
	}

	mutex_lock(&consumers_lock);
	list_add(&consumer->node, &consumers);
	mutex_unlock(&consumers_lock);
	queue_work(consumer->queue, &consumer->extend); /* a CPU may have come meanwhile */
	return consumer;
}
EXPORT_SYMBOL_GPL(simple_pebs_open);

int simple_pebs_set_period(struct simple_pebs_consumer *consumer, unsigned int event, u64 period)
{
	unsigned int cpu;
	int err = 0;

	mutex_lock(&consumer->lock);
	for_each_cpu(cpu, &consumer->sampled)
		err = err ?: capture_set_period(consumer->captures[cpu], event, period);
	if (!err)
		consumer->events[event].period = period;
	mutex_unlock(&consumer->lock);
	return err;
}
EXPORT_SYMBOL_GPL(simple_pebs_set_period);

static void on_each_capture(struct simple_pebs_consumer *consumer,
			    void (*action)(struct capture *capture))
{
	unsigned int cpu;

	mutex_lock(&consumer->lock);
	for_each_cpu(cpu, &consumer->sampled)
		action(consumer->captures[cpu]);
	mutex_unlock(&consumer->lock);
}

void simple_pebs_flush(struct simple_pebs_consumer *consumer)
{
	/* It would wait for itself. */
	if (WARN_ON_ONCE(current_work() == &consumer->deliver))
		return;
	on_each_capture(consumer, capture_flush);
	deliver_now(consumer);
}
EXPORT_SYMBOL_GPL(simple_pebs_flush);

/* From @drained up to @periods, the struct is all counts. */
static void add_stats(struct simple_pebs_stats *total, const struct simple_pebs_stats *stats)
{
	const size_t end = offsetof(struct simple_pebs_stats, periods);

	for (size_t at = offsetof(struct simple_pebs_stats, drained); at < end; at += sizeof(u64))
		*(u64 *)((u8 *)total + at) += *(const u64 *)((const u8 *)stats + at);
	for (unsigned int i = 0; i < SIMPLE_PEBS_MAX_EVENTS; i++)
		total->periods[i] = max(total->periods[i], stats->periods[i]);
}

void simple_pebs_get_stats(struct simple_pebs_consumer *consumer, struct simple_pebs_stats *total)
{
	struct simple_pebs_stats stats;
	unsigned int cpu;

	memset(total, 0, sizeof(*total));
	total->size = sizeof(*total);
	mutex_lock(&consumer->lock);
	for_each_cpu(cpu, &consumer->sampled) {
		capture_stats(consumer->captures[cpu], &stats);
		add_stats(total, &stats);
	}
	mutex_unlock(&consumer->lock);
}
EXPORT_SYMBOL_GPL(simple_pebs_get_stats);

void simple_pebs_close(struct simple_pebs_consumer *consumer)
{
	if (WARN_ON_ONCE(current_work() == &consumer->deliver))
		return;
	mutex_lock(&consumers_lock);
	list_del(&consumer->node);
	mutex_unlock(&consumers_lock);
	cancel_work_sync(&consumer->extend);

	on_each_capture(consumer, capture_stop);
	deliver_now(consumer);
	destroy(consumer);
}
EXPORT_SYMBOL_GPL(simple_pebs_close);

/* A capture cannot be created here, under the hotplug lock. */
static int on_cpu_online(unsigned int cpu)
{
	struct simple_pebs_consumer *consumer;

	mutex_lock(&consumers_lock);
	list_for_each_entry(consumer, &consumers, node)
		queue_work(consumer->queue, &consumer->extend);
	mutex_unlock(&consumers_lock);
	return 0;
}

/* The first on @list whose @take is in @module; with NULL, in any. */
static struct simple_pebs_consumer *find(const struct list_head *list, const struct module *module)
{
	struct simple_pebs_consumer *consumer, *found = NULL;

	mutex_lock(&consumers_lock);
	list_for_each_entry(consumer, list, node)
		if (!found && (!module || within_module((unsigned long)consumer->take, module)))
			found = consumer;
	mutex_unlock(&consumers_lock);
	return found;
}

static void close_orphans(struct work_struct *work)
{
	struct simple_pebs_consumer *consumer;

	while ((consumer = find(&orphans, NULL)))
		simple_pebs_close(consumer);
}

static DECLARE_WORK(closing_orphans, close_orphans);

/*
 * Once this returns, @take is not running and gets no more calls. Closing is left for later, as
 * the last capture takes a notifier off the chain that has called us.
 */
static void abandon(struct simple_pebs_consumer *consumer)
{
	WRITE_ONCE(consumer->orphaned, true);
	call_on_queue(consumer, NULL);

	mutex_lock(&consumers_lock);
	list_move(&consumer->node, &orphans);
	mutex_unlock(&consumers_lock);
	schedule_work(&closing_orphans);
}

/*
 * A reference to a consumer's module would keep it from closing in its exit function, so none is
 * held. This runs after that function, or a failed init, and before the module's code is freed.
 */
static int on_module(struct notifier_block *block, unsigned long state, void *data)
{
	const struct module *module = data;
	struct simple_pebs_consumer *consumer;

	while (state == MODULE_STATE_GOING && (consumer = find(&consumers, module))) {
		pr_warn("%s is unloading without simple_pebs_close(): closing it\n", module->name);
		abandon(consumer);
	}
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = { .notifier_call = on_module };

int consumer_init(void)
{
	int err = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "x86/simple-pebs/consumers:online",
					    on_cpu_online, NULL);

	if (err < 0)
		return err;
	hotplug_state = err;
	err = register_module_notifier(&module_notifier);
	if (err)
		cpuhp_remove_state_nocalls(hotplug_state);
	return err;
}

/* A module that uses our symbols holds us, so only orphans can be left. */
void consumer_exit(void)
{
	unregister_module_notifier(&module_notifier);
	flush_work(&closing_orphans);
	cpuhp_remove_state_nocalls(hotplug_state);
}
