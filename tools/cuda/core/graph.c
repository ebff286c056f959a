// SPDX-License-Identifier: MIT
/* Making, freeing, walking and cloning graphs, nodes and edges. */
#include "graph.h"

CUresult cuda_new_graph(struct cuda_context *ctx, cudaGraph_t *result)
{
	cudaGraph_t graph = cuda_new_handle(&ctx->graphs, sizeof(*graph));

	if (!graph)
		return CUDA_ERROR_OUT_OF_MEMORY;
	graph->id = ++ctx->last_graph_id;
	TAILQ_INIT(&graph->nodes);
	TAILQ_INIT(&graph->edges);
	return cuda_give(result, graph);
}

static void keep(void *node __unused)
{
}

void cuda_free_graph(struct cuda_context *ctx, cudaGraph_t graph)
{
	struct cuda_hold *hold;

	tdestroy(graph->origins, keep);
	graph->origins = NULL;
	while (!TAILQ_EMPTY(&graph->nodes))
		cuda_free_node(ctx, TAILQ_FIRST(&graph->nodes));
	while ((hold = SLIST_FIRST(&graph->holds))) {
		SLIST_REMOVE_HEAD(&graph->holds, link);
		if (hold->count)
			cuda_put_resource(ctx, hold->resource, hold->count);
		free(hold);
	}
	cuda_free_handle(&ctx->graphs, graph);
}

CUresult cuda_hold(cudaGraph_t graph, cudaUserObject_t resource, uint64_t count)
{
	struct cuda_hold *hold = malloc(sizeof(*hold));

	if (!hold)
		return CUDA_ERROR_OUT_OF_MEMORY;
	*hold = (struct cuda_hold){ .resource = resource, .count = count };
	resource->refs += count;
	SLIST_INSERT_HEAD(&graph->holds, hold, link);
	return CUDA_SUCCESS;
}

CUresult cuda_new_node(struct cuda_context *ctx, cudaGraphNode_t *result, cudaGraph_t graph,
		       const struct cuda_work *work, unsigned int nr_bodies)
{
	size_t size = sizeof(**result) + nr_bodies * sizeof(cudaGraph_t);
	cudaGraphNode_t node = cuda_new_handle(&ctx->nodes, size);
	CUresult error = node ? cuda_copy_work(&node->work, work) : CUDA_ERROR_OUT_OF_MEMORY;

	if (error) {
		cuda_free_handle(&ctx->nodes, node);
		return error;
	}
	node->id = ++ctx->last_graph_id;
	node->graph = graph;
	node->bodies = (cudaGraph_t *)(node + 1);
	node->nr_bodies = nr_bodies;
	TAILQ_INIT(&node->in);
	TAILQ_INIT(&node->out);
	TAILQ_INSERT_TAIL(&graph->nodes, node, link);
	graph->nr_nodes++;
	return cuda_give(result, node);
}

void cuda_adopt(cudaGraphNode_t node, unsigned int body, cudaGraph_t graph)
{
	node->bodies[body] = graph;
	graph->owner = node;
	graph->body = body;
	if (cuda_type_of(node) == cudaGraphNodeTypeGraph)
		node->work.params.graph.graph = graph;
	else
		node->work.params.conditional.phGraph_out = node->bodies;
}

/* A node starts with its origin. */
static int compare_origins(const void *a, const void *b)
{
	return (*(const uint64_t *)a > *(const uint64_t *)b) -
	       (*(const uint64_t *)a < *(const uint64_t *)b);
}

static void forget_origin(cudaGraphNode_t node)
{
	for (cudaGraphNode_t at = node; at; at = at->graph->owner) {
		cudaGraphNode_t *found = tfind(node, &at->graph->origins, compare_origins);

		if (found && *found == node)
			tdelete(node, &at->graph->origins, compare_origins);
	}
}

void cuda_free_node(struct cuda_context *ctx, cudaGraphNode_t node)
{
	for (unsigned int i = 0; i < node->nr_bodies; i++)
		if (node->bodies[i])
			cuda_free_graph(ctx, node->bodies[i]);
	while (node->nr_in)
		cuda_free_edge(TAILQ_FIRST(&node->in));
	while (node->nr_out)
		cuda_free_edge(TAILQ_FIRST(&node->out));
	forget_origin(node);
	if (node->step.workspace)
		cuda_retire(ctx, node->step.workspace, NULL, ctx->submitted);
	if (node->step.stream)
		cuda_destroy_stream(ctx, node->step.stream);
	cuda_free_work(&node->work);
	TAILQ_REMOVE(&node->graph->nodes, node, link);
	node->graph->nr_nodes--;
	cuda_free_handle(&ctx->nodes, node);
}

static void orphan(const void *entry, VISIT visit __unused, void *module)
{
	cudaGraphNode_t node = *(const cudaGraphNode_t *)entry;

	if (node->work.function && node->work.function->symbol->module == module)
		node->work.function = NULL;
}

void cuda_orphan_nodes(struct cuda_context *ctx, struct cuda_module *module)
{
	twalk_r(ctx->nodes, orphan, module);
}

CUresult cuda_new_edge(cudaGraphNode_t from, cudaGraphNode_t to, cudaGraphEdgeData data)
{
	struct cuda_edge *edge = malloc(sizeof(*edge));

	if (!edge)
		return CUDA_ERROR_OUT_OF_MEMORY;
	*edge = (struct cuda_edge){ .from = from, .to = to, .data = data };
	TAILQ_INSERT_TAIL(&from->graph->edges, edge, in_graph);
	TAILQ_INSERT_TAIL(&from->out, edge, in_from);
	TAILQ_INSERT_TAIL(&to->in, edge, in_to);
	from->nr_out++;
	to->nr_in++;
	return CUDA_SUCCESS;
}

void cuda_free_edge(struct cuda_edge *edge)
{
	TAILQ_REMOVE(&edge->from->graph->edges, edge, in_graph);
	TAILQ_REMOVE(&edge->from->out, edge, in_from);
	TAILQ_REMOVE(&edge->to->in, edge, in_to);
	edge->from->nr_out--;
	edge->to->nr_in--;
	free(edge);
}

/* The first node in the bodies from @body on, or NULL. */
static cudaGraphNode_t first_inside(cudaGraphNode_t node, unsigned int body)
{
	for (; body < node->nr_bodies; body++)
		if (node->bodies[body]->nr_nodes)
			return TAILQ_FIRST(&node->bodies[body]->nodes);
	return NULL;
}

cudaGraphNode_t cuda_next_node(cudaGraph_t graph, cudaGraphNode_t node)
{
	cudaGraphNode_t next;

	if (!node)
		return TAILQ_FIRST(&graph->nodes);
	next = first_inside(node, 0) ?: TAILQ_NEXT(node, link);
	for (; !next && node->graph != graph; node = node->graph->owner)
		next = first_inside(node->graph->owner, node->graph->body + 1) ?:
		       TAILQ_NEXT(node->graph->owner, link);
	return next;
}

bool cuda_is_unique(cudaGraph_t graph)
{
	cuda_for_each_node(node, graph)
		if (node->graph->has_memory || cuda_type_of(node) == cudaGraphNodeTypeConditional)
			return true;
	return false;
}

static CUresult copy_node(struct cuda_context *ctx, cudaGraph_t clone, cudaGraphNode_t node)
{
	CUresult error = cuda_new_node(ctx, &node->peer, clone, &node->work, node->nr_bodies);
	cudaGraph_t body;

	if (error)
		return error;
	node->peer->origin = node->id;
	for (unsigned int i = 0; i < node->nr_bodies; i++) {
		error = cuda_copy_graph(ctx, &body, node->bodies[i]);
		if (error)
			return error;
		cuda_adopt(node->peer, i, body);
	}
	return CUDA_SUCCESS;
}

CUresult cuda_copy_graph(struct cuda_context *ctx, cudaGraph_t *result, cudaGraph_t graph)
{
	struct cuda_edge *edge;
	struct cuda_hold *hold;
	cudaGraphNode_t node;
	cudaGraph_t clone;
	CUresult error = cuda_new_graph(ctx, &clone);

	if (error)
		return error;
	clone->has_memory = graph->has_memory;
	TAILQ_FOREACH(node, &graph->nodes, link)
		error = error ?: copy_node(ctx, clone, node);
	TAILQ_FOREACH(edge, &graph->edges, in_graph)
		error = error ?: cuda_new_edge(edge->from->peer, edge->to->peer, edge->data);
	SLIST_FOREACH(hold, &graph->holds, link)
		if (!error && hold->count)
			error = cuda_hold(clone, hold->resource, hold->count);
	if (error)
		cuda_free_graph(ctx, clone);
	return error ?: cuda_give(result, clone);
}

CUresult cuda_index_origins(cudaGraph_t clone)
{
	cuda_for_each_node(node, clone)
		if (!tsearch(node, &clone->origins, compare_origins))
			return CUDA_ERROR_OUT_OF_MEMORY;
	return CUDA_SUCCESS;
}

cudaGraphNode_t cuda_find_clone(cudaGraph_t clone, uint64_t origin)
{
	cudaGraphNode_t *found = tfind(&origin, &clone->origins, compare_origins);

	return found ? *found : NULL;
}

/* The nodes that a search has reached, linked by their peers. */
struct search {
	cudaGraphNode_t first, *last;
	uint64_t mark;
	size_t left;
};

static void reach(struct search *search, cudaGraphNode_t node)
{
	search->left--;
	if (node->mark == search->mark)
		return;
	node->mark = search->mark;
	node->peer = NULL;
	*search->last = node;
	search->last = &node->peer;
}

cudaGraphNode_t cuda_mark_ancestors(struct cuda_context *ctx, const cudaGraphNode_t *nodes,
				    size_t count, size_t limit)
{
	struct search search = { NULL, &search.first, ++ctx->last_graph_id, limit };
	struct cuda_edge *edge;

	for (size_t i = 0; i < count && search.left; i++)
		reach(&search, nodes[i]);
	for (cudaGraphNode_t node = search.first; node; node = node->peer)
		for (edge = TAILQ_FIRST(&node->in); edge && search.left;
		     edge = TAILQ_NEXT(edge, in_to))
			reach(&search, edge->from);
	return search.first;
}
