/* What the stand-in libraries share: a stream runs work at once, or keeps it while it is captured. */
#pragma once

#include <stdlib.h>
#include <string.h>

typedef void Kernel(const void *arguments);

typedef struct {
    Kernel *kernel;
    void *arguments;
} Node;

struct CUgraph_st {
    Node *nodes;
    size_t count;
};

struct CUstream_st {
    struct CUgraph_st *capture;
};

static inline void enqueue(struct CUstream_st *stream, Kernel *kernel, const void *arguments, size_t bytes) {
    struct CUgraph_st *graph = stream ? stream->capture : NULL;
    if (!graph) {
        kernel(arguments);
        return;
    }
    Node *nodes = realloc(graph->nodes, (graph->count + 1) * sizeof *nodes);
    if (!nodes)
        abort();
    graph->nodes = nodes;
    nodes[graph->count++] = (Node){kernel, memcpy(malloc(bytes), arguments, bytes)};
}
