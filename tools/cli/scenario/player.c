// SPDX-License-Identifier: GPL-2.0-only
/* Playing a scenario on a device. */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <search.h>
#include <sys/param.h>

#include "cli/common/signals.h"
#include "player.h"

#define PIECE_BYTES	65536

static struct vsimt_sm_set set_of(const struct sm_set *sms)
{
	return vsimt_sms(sms->given ? sms->words : NULL, ARRAY_SIZE(sms->words));
}

static void open_process(struct player *player, size_t index)
{
	const struct scenario_process *process = &player->scenario->processes[index];
	struct vsimt_context_set settings = process->settings;

	settings.sms = set_of(&process->sms);
	if (process->sms.given)
		settings.mask |= VSIMT_CONTEXT_SET_PARTITION;
	player_check(vsimt_open_group(player->session->group, &player->contexts[index]),
		     process->place);
	if (settings.mask)
		player_check(vsimt_set_context(player->contexts[index], &settings), process->place);
}

static void create_partition(struct player *player, size_t index)
{
	const struct scenario_partition *partition = &player->scenario->partitions[index];

	player_check(vsimt_create_partition(player->contexts[partition->process],
					    set_of(&partition->sms), &player->partitions[index]),
		     partition->place);
}

static void create_stream(struct player *player, size_t index)
{
	const struct scenario_stream *stream = &player->scenario->streams[index];
	uint32_t flags = stream->nonblocking ? VSIMT_STREAM_NONBLOCKING : 0;
	struct vsimt_sm_set sms = set_of(&stream->sms);
	uint32_t partition = stream->in_partition ? player->partitions[stream->partition] : 0;

	if (stream->is_null)
		return;
	player_check(vsimt_create_stream_in(player->contexts[stream->process], partition, flags,
					    stream->priority, sms, &player->streams[index].handle),
		     stream->place);
}

static uint64_t initial_value(const struct scenario_buffer *buffer, uint64_t index)
{
	return buffer->holds_indexes ? value_of_index(index, buffer->type) :
				       buffer->values[index % buffer->value_count];
}

/* Host buffers need no mapping either: prepare_transfer() tells the driver of them. */
static void create_buffer(struct player *player, size_t index)
{
	const struct scenario_buffer *buffer = &player->scenario->buffers[index];
	struct vsimt_context *context = player->contexts[buffer->process];
	size_t size = value_size(buffer->type);
	char piece[PIECE_BYTES];

	player_check(vsimt_alloc(context, buffer->count * size, VSIMT_BUFFER_DEVICE,
				 &player->buffers[index]), buffer->place);
	if (!buffer->holds_indexes && !buffer->value_count)
		return;
	for (uint64_t i = 0; i < buffer->count;) {
		struct vsimt_op_copy copy = {
			.dst = vsimt_address(player->buffers[index]) + i * size,
			.src = vsimt_address(piece),
		};

		for (; i < buffer->count && copy.width < sizeof(piece); i++, copy.width += size)
			memcpy(piece + copy.width, &(uint64_t){ initial_value(buffer, i) }, size);
		player_check(vsimt_write(context, &copy), buffer->place);
	}
}

void player_dump(const struct player *player, size_t index, FILE *file)
{
	const struct scenario_buffer *buffer = &player->scenario->buffers[index];
	uint64_t size = buffer->count * value_size(buffer->type);
	char piece[PIECE_BYTES];

	for (uint64_t done = 0; done < size; done += sizeof(piece)) {
		struct vsimt_op_copy copy = {
			.dst = vsimt_address(piece),
			.src = vsimt_address(player->buffers[index]) + done,
			.width = MIN(size - done, sizeof(piece)),
		};

		player_check(vsimt_read(player->contexts[buffer->process], &copy), buffer->place);
		fwrite(piece, 1, copy.width, file);
	}
}

static int compare_shapes(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct vsimt_shape));
}

/* Refuse a block that never fits before any work is done. */
static void check_shape(struct player *player, const struct scenario_op *source)
{
	struct vsimt_occupancy answer = { .shape = source->op.launch.shape };

	if (tfind(&answer.shape, &player->good_shapes, compare_shapes))
		return;
	player_check(vsimt_get_occupancy(player->session->group, &answer), source->place);
	player_check(answer.blocks ? 0 : -E2BIG, source->place);
	tsearch(&source->op.launch.shape, &player->good_shapes, compare_shapes);
}

static void prepare_launch(struct player *player, size_t index)
{
	const struct scenario_op *source = &player->scenario->ops[index];
	struct vsimt_op_launch *launch = &player->ops[index].op.launch;

	if (source->op.kind != VSIMT_OP_MODEL)
		check_shape(player, source);
	launch->name = vsimt_address(source->name);
	launch->sm_mask = set_of(&source->sms).words;
	launch->sm_mask_words = set_of(&source->sms).count;
	launch->data = vsimt_address(source->holds);
	launch->data_size = source->hold_count * sizeof(*source->holds);
}

static void prepare_code(struct player *player, size_t index)
{
	prepare_launch(player, index);
	player_prepare_code(player, index);
}

static void prepare_model(struct player *player, size_t index)
{
	const struct scenario_op *source = &player->scenario->ops[index];
	struct vsimt_op_launch *launch = &player->ops[index].op.launch;
	struct vsimt_model *model = cli_calloc(1, sizeof(*model));
	struct vsimt_profile *recorded;

	prepare_launch(player, index);
	*model = source->model;
	player->ops[index].data = model;
	launch->data = vsimt_address(model);
	launch->data_size = sizeof(*model);
	if (!source->recorded_on)
		return;
	recorded = cli_calloc(1, sizeof(*recorded));
	player_check(vsimt_get_builtin(player->session->group, source->recorded_on, recorded,
				       sizeof(*recorded)), node_get(source->place, "recorded_on"));
	model->cycles = llround((double)model->cycles * recorded->clock_mhz /
				player->scenario->profile->clock_mhz);
	model->profile = vsimt_address(recorded);
	model->profile_size = sizeof(*recorded);
}

static void prepare_transfer(struct player *player, size_t index)
{
	const struct scenario_buffer *buffers = player->scenario->buffers;
	const struct scenario_op *source = &player->scenario->ops[index];
	struct vsimt_op *op = &player->ops[index].op;

	if (source->arg_count > 0)
		op->copy.dst = vsimt_address(player->buffers[source->args[0].buffer]);
	if (source->arg_count < 2)
		return;
	op->copy.src = vsimt_address(player->buffers[source->args[1].buffer]);
	op->flags |= (buffers[source->args[0].buffer].host ? VSIMT_COPY_TO_HOST : 0) |
		     (buffers[source->args[1].buffer].host ? VSIMT_COPY_FROM_HOST : 0);
}

static void prepare_nest(struct player *player, size_t index)
{
	const struct scenario_op *source = &player->scenario->ops[index];
	struct vsimt_op *op = &player->ops[index].op;

	if (source->arg_count)
		op->address = vsimt_address(player->buffers[source->args->buffer]);
}

static void find_graph(const struct player *player, size_t index, struct vsimt_op *op)
{
	op->graph = player->graphs[player->scenario->ops[index].graph];
}

static void place_deadline(const struct player *player, size_t index, struct vsimt_op *op)
{
	if (player->ops[index].op.launch.deadline)
		op->launch.deadline += player->session->info.now;
}

static void find_awaited(const struct player *player, size_t index, struct vsimt_op *op)
{
	op->seq = player->ops[player->scenario->ops[index].awaited].seq;
}

/* What each kind needs before the run, and what only each submission of it can know. */
static const struct {
	void (*prepare)(struct player *player, size_t index);
	void (*complete)(const struct player *player, size_t index, struct vsimt_op *op);
} kinds[] = {
	[VSIMT_OP_LAUNCH]	= { prepare_code, place_deadline },
	[VSIMT_OP_HOLD]		= { prepare_launch, place_deadline },
	[VSIMT_OP_COPY]		= { prepare_transfer, NULL },
	[VSIMT_OP_FILL]		= { prepare_transfer, NULL },
	[VSIMT_OP_TIMESTAMP]	= {},
	[VSIMT_OP_WAIT]		= { NULL, find_awaited },
	[VSIMT_OP_DELAY]	= {},
	[VSIMT_OP_GRAPH]	= { NULL, find_graph },
	[VSIMT_OP_NEST]		= { prepare_nest, NULL },
	[VSIMT_OP_MODEL]	= { prepare_model, place_deadline },
};

static void prepare_op(struct player *player, size_t index)
{
	const struct scenario_op *source = &player->scenario->ops[index];
	struct vsimt_op *op = &player->ops[index].op;

	*op = source->op;
	op->tag = index + 1;
	op->stream = player->streams[source->stream].handle;
	if (kinds[op->kind].prepare)
		kinds[op->kind].prepare(player, index);
}

static void create_graph(struct player *player, size_t index)
{
	const struct scenario_graph *graph = &player->scenario->graphs[index];
	const struct scenario_op *sources = &player->scenario->ops[graph->first_op];
	struct vsimt_graph_node *nodes = cli_calloc(graph->op_count, sizeof(*nodes));

	for (size_t i = 0; i < graph->op_count; i++)
		nodes[i] = (struct vsimt_graph_node){
			.parent = sources[i].parent,
			.body = sources[i].body,
			.op = player->ops[graph->first_op + i].op,
		};
	player_check(vsimt_create_graph(player->contexts[graph->process], nodes, graph->op_count,
					graph->edges, graph->edge_count, &player->graphs[index]),
		     graph->place);
	free(nodes);
}

static bool is_private(const struct player *player)
{
	return player->session->info.device_flags & VSIMT_DEVICE_PRIVATE;
}

/* Waiting for room in a shared device's queue would make the work of other streams late. */
static void check_queues(const struct player *player)
{
	const struct scenario *scenario = player->scenario;
	uint64_t *queued = cli_calloc(scenario->process_count, sizeof(*queued)), limit;
	bool one_stream = true;

	session_check(vsimt_get_limit(player->session->group, "max_queued_ops", &limit));
	for (const struct scenario_op *op = scenario->ops;
	     op < scenario->ops + scenario->op_count; op++)
		one_stream &= op->stream == scenario->ops->stream;
	for (size_t i = 0; i < scenario->op_count && !one_stream; i++) {
		const struct scenario_op *op = &scenario->ops[i];

		if (!op->is_node && ++queued[scenario->streams[op->stream].process] > limit)
			node_fail(op->place, "its process passes max_queued_ops (%" PRIu64
				  "); leave out --device", limit);
		input_check(op->place.input);
	}
	free(queued);
}

void player_prepare(struct player *player, const struct scenario *scenario,
		    const struct session *session)
{
	*player = (struct player){
		.scenario = scenario,
		.session = session,
		.contexts = cli_calloc(scenario->process_count, sizeof(*player->contexts)),
		.partitions = cli_calloc(scenario->partition_count, sizeof(*player->partitions)),
		.streams = cli_calloc(scenario->stream_count, sizeof(*player->streams)),
		.buffers = cli_calloc(scenario->buffer_count, sizeof(*player->buffers)),
		.ops = cli_calloc(scenario->op_count, sizeof(*player->ops)),
		.graphs = cli_calloc(scenario->graph_count, sizeof(*player->graphs)),
		.clients = cli_calloc(scenario->client_count, sizeof(*player->clients)),
		.tasks = cli_calloc(scenario->task_count, sizeof(*player->tasks)),
	};
	if (!is_private(player))
		check_queues(player);
	for (size_t i = 0; i < scenario->process_count; i++)
		open_process(player, i);
	for (size_t i = 0; i < scenario->partition_count; i++)
		create_partition(player, i);
	for (size_t i = 0; i < scenario->stream_count; i++)
		create_stream(player, i);
	for (size_t i = 0; i < scenario->buffer_count; i++)
		create_buffer(player, i);
	for (size_t i = 0; i < scenario->op_count; i++)
		prepare_op(player, i);
	for (size_t i = 0; i < scenario->graph_count; i++)
		create_graph(player, i);
	for (size_t i = 0; i < scenario->client_count; i++)
		player_prepare_client(player, i);
}

static const char *op_name(const void *scenario_pointer, uint64_t tag)
{
	const struct scenario *scenario = scenario_pointer;

	return tag ? scenario->ops[tag - 1].name : NULL;
}

void player_name_parts(const struct player *player, struct tally *tally)
{
	const struct scenario *scenario = player->scenario;
	uint32_t *numbers = cli_calloc(scenario->process_count, sizeof(*numbers));
	struct vsimt_info info;

	for (size_t i = 0; i < scenario->process_count; i++) {
		session_check(vsimt_get_info(vsimt_fd(player->contexts[i]), &info));
		numbers[i] = info.context;
		tally_process(tally, info.context, scenario->processes[i].name);
	}
	for (size_t i = 0; i < scenario->stream_count; i++)
		tally_stream(tally, numbers[scenario->streams[i].process],
			     player->streams[i].handle, scenario->streams[i].name);
	for (size_t i = 0; i < scenario->client_count; i++)
		player_name_client(player, i, tally, numbers[scenario->clients[i].process]);
	tally->title = scenario->name;
	tally->op_name = op_name;
	tally->op_name_data = scenario;
	free(numbers);
}

int player_queue(const struct player *player, struct vsimt_context *context,
		 const struct vsimt_op *op, uint64_t *seq)
{
	int result = vsimt_submit_strided(context, op, sizeof(*op), 1,
					  is_private(player) ? VSIMT_SUBMIT_PLANNED : 0, seq);

	return result == -EIO ? 0 : result;
}

void player_submit(struct player *player, size_t index)
{
	const struct scenario_op *source = &player->scenario->ops[index];
	size_t process = player->scenario->streams[source->stream].process;
	struct vsimt_op op = player->ops[index].op;

	if (op.release)
		op.release += player->session->info.now;
	if (kinds[op.kind].complete)
		kinds[op.kind].complete(player, index, &op);
	player_check(player_queue(player, player->contexts[process], &op, &player->ops[index].seq),
		     source->place);
	player->streams[source->stream].last_seq = player->ops[index].seq;
}

bool player_wait(struct player *player)
{
	bool completed = true;

	for (size_t i = 0; i < player->scenario->process_count; i++) {
		struct vsimt_sync sync = { .scope = VSIMT_SYNC_CONTEXT };
		char *why, *where;

		vsimt_wait(player->contexts[i], &sync);
		if (sync.log_bytes)
			player_print_log(player, i, sync.log_bytes);
		if (vsimt_wait_all(player->contexts[i]) >= 0 || signals_caught())
			continue;
		why = cli_utf8(vsimt_why());
		where = player_locate_fault(player, i);
		player_warn(player, i, cli_format("%s%s", why, where));
		free(where);
		free(why);
		completed = false;
	}
	return completed;
}
