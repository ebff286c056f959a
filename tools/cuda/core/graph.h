/* SPDX-License-Identifier: MIT */
/* Graphs as a program builds them. Calls check the handles that they get, unless they say not. */
#ifndef CUDA_GRAPH_H
#define CUDA_GRAPH_H

#include "context.h"
#include "handles.h"
#include "resource.h"

/**
 * struct cuda_work - what a node does
 * @params: as the runtime API has them; a kernel's func is only kept
 * @function: a kernel's, or NULL once its module is unloaded
 * @attrs: a kernel's launch attributes
 * @nr_attrs: their number
 *
 * A node's own work has copies of the arguments and attributes. The arguments lie
 * packed after the array that points to them.
 */
struct cuda_work {
	struct cudaGraphNodeParams params;
	const struct cuda_instance *function;
	cudaLaunchAttribute *attrs;
	unsigned int nr_attrs;
};

struct cuda_edge {
	cudaGraphNode_t from, to;
	cudaGraphEdgeData data;

	TAILQ_ENTRY(cuda_edge) in_graph, in_from, in_to;
};

TAILQ_HEAD(cuda_edges, cuda_edge);

/**
 * struct cuda_step - what an executable graph keeps of a node
 * @index: the first of its nodes in the driver's graph
 * @count: their number, without those of its bodies
 * @disabled: it does nothing
 * @on_host: it is a copy that a callback makes
 * @tag: names its callback
 * @operand: the sequence number or address that the driver has for its event
 * @workspace: a cooperative kernel's, or NULL
 * @stream: where an event's records wait for it, or NULL
 */
struct cuda_step {
	uint32_t index, count;
	bool disabled, on_host;
	uint64_t tag, operand;
	struct cuda_block *workspace;
	cudaStream_t stream;
};

/**
 * struct CUgraphNode_st - a node
 * @origin: the @id of the node that it is a clone of, or 0
 * @id: never used again in this context
 * @graph: where it is
 * @work: what it does
 * @bodies: the graph of a child node, or those of a conditional one
 * @nr_bodies: their number
 * @in: edges to it
 * @out: edges from it
 * @nr_in: length of @in
 * @nr_out: length of @out
 * @mark: scratch: the id of the last search that reached it, or of some node
 * @peer: scratch: its counterpart in another graph, or the next node of a search
 * @step: in an executable graph
 * @link: in @graph, in the order of their making
 */
struct CUgraphNode_st {
	uint64_t origin, id;
	cudaGraph_t graph;
	struct cuda_work work;
	cudaGraph_t *bodies;
	unsigned int nr_bodies;
	struct cuda_edges in, out;
	size_t nr_in, nr_out;
	uint64_t mark;
	cudaGraphNode_t peer;
	struct cuda_step step;

	TAILQ_ENTRY(CUgraphNode_st) link;
};

/* A graph's references to a resource. */
struct cuda_hold {
	cudaUserObject_t resource;
	uint64_t count;

	SLIST_ENTRY(cuda_hold) link;
};

/**
 * struct CUgraph_st - a graph
 * @id: never used again in this context
 * @owner: the node whose body it is, or NULL
 * @body: which of that node's
 * @nodes: without those of their bodies
 * @edges: between these
 * @nr_nodes: length of @nodes
 * @holds: its resources
 * @origins: in a clone, a tree of the nodes at any depth by their origin
 * @has_memory: it has nodes that allocate or free, so nothing can be taken out of it
 * @captures: how many captures are adding to it
 * @exec: the executable graph that was last made from it, which may be gone
 */
struct CUgraph_st {
	uint64_t id;
	cudaGraphNode_t owner;
	unsigned int body;

	TAILQ_HEAD(, CUgraphNode_st) nodes;
	struct cuda_edges edges;
	size_t nr_nodes;

	SLIST_HEAD(, cuda_hold) holds;
	void *origins;
	bool has_memory;
	unsigned int captures;
	cudaGraphExec_t exec;
};

static inline enum cudaGraphNodeType cuda_type_of(cudaGraphNode_t node)
{
	return node->work.params.type;
}

static inline CUresult cuda_check_graph(struct cuda_context *ctx, cudaGraph_t graph)
{
	return cuda_require(!cuda_check_handle(&ctx->graphs, graph));
}

static inline CUresult cuda_check_node(struct cuda_context *ctx, cudaGraphNode_t node)
{
	return cuda_require(!cuda_check_handle(&ctx->nodes, node));
}

static inline CUresult cuda_check_type(struct cuda_context *ctx, cudaGraphNode_t node,
				       enum cudaGraphNodeType type)
{
	return cuda_check_node(ctx, node) ?: cuda_require(cuda_type_of(node) == type);
}

static inline bool cuda_is_plain(cudaGraphEdgeData data)
{
	return !data.from_port && !data.to_port && !data.type;
}

/* graph_work.c */

CUresult cuda_check_work(struct cuda_context *ctx, const struct cuda_work *work);
CUresult cuda_copy_work(struct cuda_work *copy, const struct cuda_work *work);
void cuda_free_work(struct cuda_work *work);

/* From pointers to them, or from a list of @extra keys. The caller frees them, even on failure. */
CUresult cuda_copy_arguments(void ***args, const struct vsimt_ptx_kernel *kernel, void **given,
			     void **extra);

/* Check @work, and give a copy of it with the attributes of @old, whose type it must have. */
CUresult cuda_revise_work(struct cuda_context *ctx, struct cuda_work *copy,
			  const struct cuda_work *old, struct cuda_work work);

/* These check too. A kernel's @work has its own arguments, or is not going to run. */
CUresult cuda_launch_of(struct cuda_context *ctx, const struct cuda_work *work,
			struct vsimt_op *op);
CUresult cuda_transfer_of(struct cuda_context *ctx, const struct cudaGraphNodeParams *params,
			  struct cuda_transfer *t);

/* A copy of @size bytes in a row. */
struct cudaGraphNodeParams cuda_linear_copy(void *dst, const void *src, size_t size,
					    enum cudaMemcpyKind kind);

CUresult cuda_get_work_attribute(const struct cuda_work *work, cudaLaunchAttributeID id,
				 cudaLaunchAttributeValue *value);
CUresult cuda_set_work_attribute(struct cuda_context *ctx, struct cuda_work *work,
				 cudaLaunchAttributeID id, const cudaLaunchAttributeValue *value);
CUresult cuda_copy_work_attributes(struct cuda_context *ctx, struct cuda_work *work,
				   const struct cuda_work *from);

/* graph.c. These check no handles. Freeing may block. */

CUresult cuda_new_graph(struct cuda_context *ctx, cudaGraph_t *graph);
void cuda_free_graph(struct cuda_context *ctx, cudaGraph_t graph);

/* A node with a copy of @work, and places for its bodies, which cuda_adopt() fills. */
CUresult cuda_new_node(struct cuda_context *ctx, cudaGraphNode_t *node, cudaGraph_t graph,
		       const struct cuda_work *work, unsigned int nr_bodies);
void cuda_adopt(cudaGraphNode_t node, unsigned int body, cudaGraph_t graph);
void cuda_free_node(struct cuda_context *ctx, cudaGraphNode_t node);
CUresult cuda_new_edge(cudaGraphNode_t from, cudaGraphNode_t to, cudaGraphEdgeData data);
void cuda_free_edge(struct cuda_edge *edge);

/* Nodes with the module's kernels can no longer be cloned or instantiated. */
void cuda_orphan_nodes(struct cuda_context *ctx, struct cuda_module *module);

/* Take @count more references. */
CUresult cuda_hold(cudaGraph_t graph, cudaUserObject_t resource, uint64_t count);

/* The node after @node, or the first, of those at any depth. A node precedes its bodies. */
cudaGraphNode_t cuda_next_node(cudaGraph_t graph, cudaGraphNode_t node);

#define cuda_for_each_node(node, graph) \
	for (cudaGraphNode_t node = NULL; (node = cuda_next_node(graph, node));)

/* Whether it has memory or conditions, which two running copies would share. */
bool cuda_is_unique(cudaGraph_t graph);

/* Each node of @graph gets its clone as its peer. */
CUresult cuda_copy_graph(struct cuda_context *ctx, cudaGraph_t *clone, cudaGraph_t graph);

/* Fill a clone's origins, which cuda_find_clone() needs. That gives NULL if there is none. */
CUresult cuda_index_origins(cudaGraph_t clone);
cudaGraphNode_t cuda_find_clone(cudaGraph_t clone, uint64_t origin);

/*
 * Mark @nodes and their ancestors with ctx->last_graph_id, nearest first, up to @limit
 * of them. Gives the first, whose peer is the next.
 */
cudaGraphNode_t cuda_mark_ancestors(struct cuda_context *ctx, const cudaGraphNode_t *nodes,
				    size_t count, size_t limit);

/* graph_edit.c. These may block. Edge data may be NULL. */

CUresult cuda_create_graph(struct cuda_context *ctx, cudaGraph_t *graph, unsigned int flags);
CUresult cuda_destroy_graph(struct cuda_context *ctx, cudaGraph_t graph);
CUresult cuda_clone_graph(struct cuda_context *ctx, cudaGraph_t *clone, cudaGraph_t graph);
CUresult cuda_check_dependencies(struct cuda_context *ctx, cudaGraph_t graph,
				 const cudaGraphNode_t *nodes, size_t count);

/* An allocation's address and a conditional node's bodies come back in @work. */
CUresult cuda_add_node(struct cuda_context *ctx, cudaGraphNode_t *node, cudaGraph_t graph,
		       const cudaGraphNode_t *after, const cudaGraphEdgeData *data, size_t count,
		       struct cuda_work *work);
CUresult cuda_destroy_node(struct cuda_context *ctx, cudaGraphNode_t node);
CUresult cuda_set_node(struct cuda_context *ctx, cudaGraphNode_t node,
		       const struct cuda_work *work);
CUresult cuda_add_edges(struct cuda_context *ctx, cudaGraph_t graph, const cudaGraphNode_t *from,
			const cudaGraphNode_t *to, const cudaGraphEdgeData *data, size_t count);
CUresult cuda_remove_edges(struct cuda_context *ctx, cudaGraph_t graph, const cudaGraphNode_t *from,
			   const cudaGraphNode_t *to, const cudaGraphEdgeData *data, size_t count);
CUresult cuda_create_condition(struct cuda_context *ctx, cudaGraphConditionalHandle *handle,
			       cudaGraph_t graph, unsigned int initial, unsigned int flags);
CUresult cuda_graph_retain(struct cuda_context *ctx, cudaGraph_t graph, cudaUserObject_t object,
			   unsigned int count, unsigned int flags);
CUresult cuda_graph_release(struct cuda_context *ctx, cudaGraph_t graph, cudaUserObject_t object,
			    unsigned int count);

/* graph_query.c. *@count is the room in the arrays, and becomes the number of answers. */

CUresult cuda_get_nodes(struct cuda_context *ctx, cudaGraph_t graph, bool only_roots,
			cudaGraphNode_t *nodes, size_t *count);
CUresult cuda_get_edges(struct cuda_context *ctx, cudaGraph_t graph, cudaGraphNode_t *from,
			cudaGraphNode_t *to, cudaGraphEdgeData *data, size_t *count);
CUresult cuda_get_neighbours(struct cuda_context *ctx, cudaGraphNode_t node, bool dependents,
			     cudaGraphNode_t *nodes, cudaGraphEdgeData *data, size_t *count);
CUresult cuda_find_in_clone(struct cuda_context *ctx, cudaGraphNode_t *node,
			    cudaGraphNode_t original, cudaGraph_t clone);

/* graph_dot.c */
CUresult cuda_print_dot(struct cuda_context *ctx, cudaGraph_t graph, const char *path,
			unsigned int flags);

#endif
