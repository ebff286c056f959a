// SPDX-License-Identifier: GPL-2.0-only
#include "core/objects.h"
#include "core/why.h"
#include "dispatch/past.h"
#include "dispatch/runlist.h"
#include "policy/policy.h"
#include "queue/client.h"
#include "queue/queue.h"
#include "state/device.h"
#include "state/trace.h"

#define WHOLE_REQUEST	1000

static struct vsimt_clock *clock_of(const struct vsimt_client *client)
{
	return &client->graph->context->device->clock;
}

static u64 deadline_of(const struct vsimt_client *client, const struct vsimt_request *request)
{
	return client->rule.slo ? request->arrival + client->rule.slo : 0;
}

static bool is_counted(const struct vsimt_client *client, u64 end)
{
	return end > client->from && end <= client->until;
}

static void trace_request(const struct vsimt_client *client, u64 now)
{
	struct vsimt_trace_record record;

	vsimt_trace_begin(&record, VSIMT_TRACE_REQUEST);
	record.flags = is_counted(client, now) ? VSIMT_TRACE_REQUEST_COUNTED : 0;
	record.stream = client->rule.handle;
	record.seq = client->oldest.number;
	record.request.arrival = client->oldest.arrival;
	record.request.turn = client->turn;
	record.request.end = now;
	record.request.deadline = deadline_of(client, &client->oldest);
	vsimt_trace_request(client->graph->context, &record);
}

/* The oldest request has ended. A closed loop has been at it since the one before did. */
static void count_request(struct vsimt_client *client, u64 now)
{
	u64 from = max(client->last_end, client->from), until = min(now, client->until);
	u64 deadline = deadline_of(client, &client->oldest);
	struct vsimt_client_stats *stats = &client->stats;

	if (client->rule.depth && from < until)
		stats->served += mul_u64_u64_div_u64(WHOLE_REQUEST, until - from,
						     now - client->last_end);
	stats->backlog -= now <= client->until;
	if (!is_counted(client, now))
		return;
	if (!client->rule.depth)
		stats->served += WHOLE_REQUEST;
	stats->slo_missed += deadline && now > deadline;
	stats->last_service = now - client->turn;
	client->service += stats->last_service;
	vsimt_quantiles_add(&client->latencies, now - client->oldest.arrival);
}

/* Show the policy the oldest request, which has just @ended, or else that one has arrived. */
static void tell_policy(struct vsimt_client *client, bool ended)
{
	struct vsimt_device *device = client->graph->context->device;
	struct vsimt_client_view *view = &client->view;

	view->ended = client->oldest.number + ended;
	view->backlog = client->coming.number - view->ended;
	view->arrival = client->oldest.arrival;
	view->deadline = deadline_of(client, &client->oldest);
	if (ended)
		view->least_service = min_not_zero(view->least_service,
						   device->clock.now - client->turn);
	vsimt_policies_request(device->policies, device->clock.now, view, ended);
	vsimt_runlist_resteer(device->runlist);
}

/* The oldest request has its turn. */
static void show_request(struct vsimt_client *client)
{
	struct vsimt_client_view *view = &client->view;
	struct vsimt_graph *graph = client->graph;

	view->arrival = client->oldest.arrival;
	view->deadline = deadline_of(client, &client->oldest);
	view->turn = client->turn;
	view->kernels_left = 0;
	view->cycles = 0;
	for (u32 i = 0; i < graph->nr_vertices; i++) {
		struct vsimt_job *job = graph->vertices[i].job;

		if (!job->spec)
			continue;
		job->owed = true;
		view->kernels_left++;
		view->cycles = size_add(view->cycles, vsimt_kernel_cycles(job));
	}
	view->cycles_left = view->cycles;
}

/* It begins to send for @job, or with NULL ceases to. */
static void set_job(struct vsimt_client *client, struct vsimt_job *job)
{
	struct vsimt_graph *graph = client->graph;
	struct vsimt_runlist *runlist = graph->context->device->runlist;

	client->job = job;
	for (u32 i = 0; i < graph->nr_vertices; i++)
		graph->vertices[i].lane.client = job ? &client->view : NULL;
	if (!job) {
		vsimt_timer_cancel(clock_of(client), &client->timer);
		vsimt_runlist_remove_client(runlist, &client->view);
		return;
	}
	client->view = (struct vsimt_client_view){
		.context = &graph->context->view,
		.handle = client->rule.handle,
		.priority = job->stream->priority,
	};
	vsimt_runlist_add_client(runlist, &client->view);
}

static void proceed(struct vsimt_client *client);

static void request_ended(struct vsimt_job *job)
{
	struct vsimt_client *client = vsimt_graph_job_of(job)->client;
	u64 now = clock_of(client)->now;

	/* Otherwise an empty task could keep the clock from ever moving. */
	if (now == client->turn) {
		vsimt_job_wait(job, now + 1, request_ended);
		return;
	}
	/* A body that was not chosen leaves its launches over. */
	client->view.kernels_left = 0;
	client->view.cycles_left = 0;
	count_request(client, now);
	trace_request(client, now);
	tell_policy(client, true);
	client->running = false;
	client->last_end = now;
	client->host = client->graph->host + client->rule.rest;
	vsimt_arrivals_ended(client, now);
	proceed(client);
}

static void begin_request(struct vsimt_client *client, u64 now)
{
	client->running = true;
	client->turn = now;
	show_request(client);
	vsimt_graph_run(client->job, max(client->host, client->oldest.arrival),
			deadline_of(client, &client->oldest), request_ended);
}

/* Take one arrival if it is due, begin a request if there is a turn, and set when to go on. */
static void proceed(struct vsimt_client *client)
{
	struct vsimt_clock *clock = clock_of(client);
	bool over = clock->now >= client->until;
	struct vsimt_job *job = client->job;

	if (!over && client->coming.arrival <= clock->now) {
		client->stats.backlog++;
		vsimt_arrivals_next(client, &client->coming);
		tell_policy(client, false);
	}
	vsimt_timer_arm(clock, &client->timer,
			over ? VSIMT_NEVER : min(client->coming.arrival, client->until));
	if (client->running)
		return;
	if (!over && client->oldest.number < client->coming.number) {
		begin_request(client, clock->now);
	} else if (over || client->oldest.arrival == VSIMT_NEVER) {
		if (client->until == VSIMT_NEVER)
			client->until = clock->now;
		set_job(client, NULL);
		vsimt_job_complete(job);
	}
}

static void timer_fired(struct vsimt_timer *timer)
{
	proceed(container_of(timer, struct vsimt_client, timer));
}

/* Its context has ended, or its handle has gone. A request that is running is not counted. */
static void cut_short(struct vsimt_client *client)
{
	client->until = min(client->until, clock_of(client)->now);
}

/* @job has begun, and completes when the client has done. */
void vsimt_client_start(struct vsimt_client *client, struct vsimt_job *job)
{
	const struct vsimt_client_create *rule = &client->rule;

	lockdep_assert_held(&job->context->device->lock);
	set_job(client, job);
	client->origin = job->submit;
	client->host = client->origin;
	client->last_end = client->origin;
	client->from = client->origin + rule->warmup;
	client->until = rule->duration ? client->from + rule->duration : VSIMT_NEVER;
	client->service = 0;
	memset(&client->stats, 0, sizeof(client->stats));
	memset(&client->latencies, 0, sizeof(client->latencies));
	vsimt_arrivals_first(client, &client->oldest);
	client->coming = client->oldest;
	if (client->destroyed)
		cut_short(client);
	proceed(client);
}

/* Its context has ended. */
void vsimt_client_cancel(struct vsimt_client *client)
{
	cut_short(client);
	set_job(client, NULL);
}

void vsimt_client_read(const struct vsimt_client *client, struct vsimt_client_stats *stats)
{
	const struct vsimt_quantiles *latencies = &client->latencies;
	u64 until = client->job ? min(client->until, clock_of(client)->now) : client->until;

	*stats = client->stats;
	stats->handle = client->rule.handle;
	stats->requests = latencies->count;
	stats->cycles = until - min(until, client->from);
	stats->mean = vsimt_quantiles_mean(latencies);
	stats->p50 = vsimt_quantiles_at(latencies, 500);
	stats->p90 = vsimt_quantiles_at(latencies, 900);
	stats->p99 = vsimt_quantiles_at(latencies, 990);
	stats->p999 = vsimt_quantiles_at(latencies, 999);
	stats->max = latencies->max;
	stats->mean_service = client->service / (latencies->count ?: 1);
}

static size_t client_bytes(u32 nr_times)
{
	return sizeof(struct vsimt_client) + nr_times * sizeof(u64);
}

static int check_rule(const struct vsimt_client_create *rule, char *why)
{
	if (rule->flags || rule->pad)
		return -EINVAL;
	if (!memchr(rule->name, 0, sizeof(rule->name)))
		return vsimt_refuse(why, -EINVAL, "the name does not end with a NUL");
	if (max(max3(rule->interval, rule->slo, rule->rest), max(rule->warmup, rule->duration)) >
	    VSIMT_MAX_CYCLES)
		return vsimt_refuse(why, -EINVAL, "a time exceeds VSIMT_MAX_CYCLES");
	return vsimt_arrivals_check(rule, why);
}

static int enlist(struct vsimt_context *context, struct vsimt_client *client)
{
	int err;

	mutex_lock(&context->device->lock);
	err = vsimt_view_array_join(&context->device->runlist->clients);
	if (!err)
		list_add_tail(&client->link, &context->clients);
	mutex_unlock(&context->device->lock);
	return err;
}

/* Takes the device's lock. */
struct vsimt_client *vsimt_client_new(struct vsimt_graph *graph,
				      const struct vsimt_client_create *rule, u32 handle, char *why)
{
	u32 nr_times = rule->arrivals == VSIMT_ARRIVALS_LIST ? rule->requests : rule->depth;
	struct vsimt_context *context = graph->context;
	struct vsimt_client *client;
	int err = check_rule(rule, why);

	if (err)
		return ERR_PTR(err);
	client = vsimt_quota_zalloc(&context->quota, client_bytes(nr_times), why);
	if (IS_ERR(client))
		return client;
	client->rule = *rule;
	client->rule.handle = handle;
	client->nr_times = nr_times;
	client->graph = graph;
	kref_init(&client->ref);
	vsimt_timer_init(&client->timer, timer_fired);
	err = vsimt_arrivals_read(client, why) ?: enlist(context, client);
	if (err) {
		vsimt_quota_free(&context->quota, client, client_bytes(nr_times));
		return ERR_PTR(err);
	}
	kref_get(&graph->ref);
	vsimt_object_made(VSIMT_OBJECT_CLIENT);
	return client;
}

static void client_release(struct kref *ref)
{
	struct vsimt_client *client = container_of(ref, struct vsimt_client, ref);
	struct vsimt_graph *graph = client->graph;

	list_del(&client->link);
	vsimt_view_array_leave(&graph->context->device->runlist->clients);
	vsimt_quota_free(&graph->context->quota, client, client_bytes(client->nr_times));
	vsimt_graph_put(graph);
	vsimt_object_freed(VSIMT_OBJECT_CLIENT);
}

void vsimt_client_put(struct vsimt_client *client)
{
	kref_put(&client->ref, client_release);
}

/* Its handle has gone, so it begins no more requests. */
void vsimt_client_destroy(struct vsimt_client *client)
{
	lockdep_assert_held(&client->graph->context->device->lock);
	client->destroyed = true;
	if (client->job) {
		vsimt_clock_host(clock_of(client));
		cut_short(client);
		vsimt_timer_arm(clock_of(client), &client->timer, client->until);
	}
	vsimt_client_put(client);
}
