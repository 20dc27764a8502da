/* One gRPC call, as its handler sees it. A call belongs to one loop, and these functions run on
 * that loop's thread unless they say otherwise. The call frees itself once it has ended and nothing
 * is under way for it. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/instant.h"
#include "quipu/v1/failure.pb-c.h"
#include "service/access/certificates.h"
#include "service/access/gate.h"
#include "store/store.h"

struct call;
typedef void call_fn(struct call *call);

enum method_kind {
    METHOD_UNARY,
    METHOD_SERVER_STREAM,
    METHOD_TWO_WAY
};

/* What a method may need in place of rights. */
enum {
    ANY_TOKEN = 0,
    NO_TOKEN = ALL_RIGHTS + 1
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the order of a row in the table */
struct method {
    const char *path;
    enum method_kind kind;
    /* With NULL, the handler gets a `struct span` of the bytes. They lie in the call's arena, but a
     * two-way method's last only until it returns. */
    const ProtobufCMessageDescriptor *request;
    /* Gets the checked request. A two-way method gets each one that it asks for with
     * `call_receive`, and NULL when the client has no more. */
    void (*handle)(struct call *call, const void *request);
    unsigned needs; /* all of these rights */
};

/* What handlers work with. */
struct service {
    struct store *_Atomic store;       /* NULL until it has recovered */
    struct gate *gate;                 /* NULL without tokens */
    struct certificates *certificates; /* NULL without TLS */
    const struct method *methods;
    size_t method_count;
    struct instant started_at;
    _Atomic uint32_t open_calls;
    _Atomic uint32_t open_health_calls; /* among those */
};

/* Any thread. */
struct service *call_service(const struct call *call);
struct store *call_store(const struct call *call);

/* Lasts as long as the call. NULL if its method needs no token. Any thread. */
const struct caller *call_caller(const struct call *call);

/* Holds the request, and lasts as long as the call, or until `call_receive` if requests are decoded
 * into it. For whichever thread is working on the call. */
struct arena *call_arena(struct call *call);

/* A handler's own state, with callbacks that may be NULL. `on_change` runs while the call is open:
 * when a send is done, after `call_wake`, when the timer is due, and when the server starts to
 * stop. `on_end` runs last of all. */
void call_attach(struct call *call, void *state, call_fn *on_change, call_fn *on_end);
void *call_state(const struct call *call);

/* These end the call. They do nothing if it has ended, and wait for a send that is under way. Not
 * while the call is suspended, as they use its arena. */
void call_reply(struct call *call, const void *message);
void call_succeed(struct call *call);
void call_fail(struct call *call, const struct error *error);
void call_fail_with(struct call *call, const Quipu__V1__Failure *failure);

/* Sends an encoded message, and takes its bytes. Not while `call_is_sending`. `call_send_last` also
 * ends the call. */
void call_send(struct call *call, struct buffer *message);
void call_send_last(struct call *call, struct buffer *message);
bool call_is_sending(const struct call *call);

/* Asks for a two-way call's next request. */
void call_receive(struct call *call);

/* False once the call has ended, or its client has gone. */
bool call_is_open(const struct call *call);

extern const struct error SERVER_STOPPING;

/* If the server is stopping, ends the call with that error and returns true. */
bool call_end_if_stopping(struct call *call);
bool call_is_stopping(const struct call *call);

/* Keeps the call until `call_resume(call)`, which any thread calls once, and then runs `then`. One
 * at a time. */
void call_suspend(struct call *call, call_fn *then);
void call_resume(void *context);

/* In place of `call_resume`, for a unary call with a small answer: sends it from this thread, which
 * spares the wait for the loop to wake. `then` does not run. */
void call_resume_with_reply(struct call *call, const void *message);

/* Erasures go one at a time, so they have a thread of their own, and a queue of them holds up no
 * read. Backups and checks share another. */
enum lane {
    LANE_GENERAL,
    LANE_ERASURES,
    LANE_UPKEEP,
    LANE_COUNT
};

/* Chooses the threads for `call_offload`. */
void call_use_lane(struct call *call, enum lane lane);

/* Runs `work` on a thread that may block, and then `then`. Counts as a suspension. */
void call_offload(struct call *call, call_fn *work, call_fn *then);
bool call_is_suspended(const struct call *call);

/* Makes `on_change` run soon. Any thread, until `on_end` returns. */
void call_wake(void *context);

/* True if there has been a wake since this was last asked. */
bool call_take_wake(struct call *call);

/* Makes `on_change` run once `monotonic_ms` reaches `due_ms`. Replaces an earlier timer. */
void call_set_timer(struct call *call, int64_t due_ms);
