/* A thread with a completion queue, and the calls that it owns. Only for the files of
 * transport/. */
#pragma once

#include <grpc/grpc.h>
#include <pthread.h>
#include <stdatomic.h>

#include "service/transport/call.h"
#include "service/transport/pool.h"

/* What a completion's tag points to. */
struct operation {
    struct call *call;
    void (*done)(struct call *call, bool ok);
};

struct loop {
    struct service *service;
    grpc_server *server;
    grpc_completion_queue *queue;
    struct pool *const *pools; /* by lane */
    pthread_t thread;
    /* gRPC can lose an offer that is made while its shutdown begins, and the queue would then never
     * drain. So each is done under this lock. */
    pthread_mutex_t offer_lock;

    /* Calls that other threads have given back, the latest first. The oldest wakes the loop. */
    struct call *_Atomic resumed;

    struct call *calls;
    int64_t next_timer_ms; /* 0 if there is none */
    uint64_t gate_edition; /* that the calls were last checked against */
    size_t earned_looks;
    bool stopping;
};

struct call {
    struct loop *loop;
    struct call *prev, *next;
    struct call *next_resumed;
    const struct method *method; /* NULL until the call is accepted */
    grpc_call *grpc;
    grpc_call_details details;
    grpc_metadata_array metadata;
    struct arena arena;
    size_t request_bytes; /* as the budget counts them */
    int64_t began_us;
    struct pass pass;
    const struct error *objection; /* why that no longer holds, or NULL */

    unsigned under_way; /* operations whose completions have yet to come, but for a wake's */
    struct operation accepted, received, sent, finished, closed, resumed, woken;
    grpc_byte_buffer *incoming;
    grpc_byte_buffer *outgoing;
    const Quipu__V1__Failure *failure;
    grpc_metadata trailer;
    int cancelled;
    bool sent_headers;
    bool watching_close;
    bool ending; /* the status is decided, or the client has gone */
    bool status_waits_for_send;

    void *state;
    call_fn *on_change;
    call_fn *on_end;
    call_fn *then;
    call_fn *work;
    enum lane lane;
    struct job job;
    atomic_bool wake_under_way;
    bool was_woken;
    int64_t timer_ms;
    int64_t send_due_ms; /* 0 unless `outgoing` is on borrowed memory */
};

/* Starts the thread, which ends when the queue is shut down. */
void loop_start(struct loop *loop);

/* Cancels the call unless the message that it is sending is taken by then. */
void call_set_send_deadline(struct call *call, int64_t due_ms);

/* From call.c, for the loop. */
struct call *call_new(struct loop *loop);
void call_begin(struct call *call);
void call_notify(struct call *call);
void call_on_timer(struct call *call);

/* Ends the call if its token was revoked or narrowed. */
void call_check_pass(struct call *call);

void call_free_if_done(struct call *call);
