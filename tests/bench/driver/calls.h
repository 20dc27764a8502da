/* Bare gRPC calls to Quipu, on one channel and one completion queue. One thread. A call that fails
 * ends the process. */
#pragma once

#include <grpc/grpc.h>

#include "base/arena.h"

struct method {
    const char *path;
    /* Gets each response, and an arena that lasts until it returns. */
    void (*take)(void *context, struct span response, struct arena *arena);
    bool streams;
};

/* It has one batch of gRPC operations under way at a time, and is that batch's tag. */
struct call {
    const struct method *method;
    void *context;

    grpc_call *handle;
    grpc_byte_buffer *request;
    grpc_byte_buffer *response;
    grpc_metadata_array headers;
    grpc_metadata_array trailers;
    grpc_status_code code;
    grpc_slice details;
    bool ending; /* the batch under way receives the status */
};

struct calls;

struct calls *calls_open(const char *address);

/* No call may be under way. */
void calls_close(struct calls *calls);

/* Borrows `call` until `calls_step` gives it back. */
void calls_start(struct calls *calls, struct call *call, const struct method *method, void *context,
                 const void *request);

/* Deals with one completion, unless none comes by `deadline`. Gives its call if that has ended. */
struct call *calls_step(struct calls *calls, gpr_timespec deadline);

/* A response as a message of that type. */
const void *calls_unpack(const void *type, struct span bytes, struct arena *arena);
