/* Calls of any RPC. A call belongs to one thread at a time; a client carries many at once.
 *
 * A call fails with the status of the server's Failure. Without one, it fails with
 * STATUS_UNAVAILABLE if the server could not be reached or the connection broke, except that a
 * write that may have reached the server fails with STATUS_OUTCOME_UNKNOWN. */
#pragma once

#include "base/message.h"
#include "clients/c/connection.h"

struct quipu_method {
    const char *path; /* static, such as "/quipu.v1.Admin/Info" */
    const ProtobufCMessageDescriptor *response;
    bool writes;
    bool retries;    /* the request may be sent again when the server is away or overloaded */
    bool is_two_way; /* more requests may follow the first */
};

struct quipu_call;

/* One request and one response. `response` is the address of a pointer to the method's response
 * type, and is set to a message in `arena`, or to NULL on failure. */
MUST_USE enum status quipu_unary(struct quipu *client, struct quipu_method method,
                                 const void *request, struct arena *arena, void *response,
                                 struct error *error);

/* `quipu_unary` in two halves. The first returns once `request` is sent, and no longer needs it.
 * The second waits for the answer, reports any failure of either, and frees the call. */
MUST_USE struct quipu_call *quipu_unary_start(struct quipu *client, struct quipu_method method,
                                              const void *request);
MUST_USE enum status quipu_unary_finish(struct quipu_call *call, struct arena *arena,
                                        void *response, struct error *error);

/* One request and many responses. Returns once `request` is sent, and no longer needs it. */
MUST_USE struct quipu_call *quipu_stream_start(struct quipu *client, struct quipu_method method,
                                               const void *request);

/* Sends a further request of a two-way call. If the call has ended, that shows in its responses. */
void quipu_stream_send(struct quipu_call *call, const void *request);

/* Says that a two-way call has no more requests. Once only. Its responses go on to their end. */
void quipu_stream_close(struct quipu_call *call);

/* Waits until the next response, or the end, has come. False if the time ran out first. */
MUST_USE bool quipu_stream_wait(struct quipu_call *call, int64_t timeout_ms);

/* Waits for the next response, which lasts until the one after is asked for. NULL at the end,
 * whether that is good or bad: `quipu_stream_finish` tells. */
const void *quipu_stream_next(struct quipu_call *call);

/* The same without unpacking it: see events.h. False at the end. */
MUST_USE bool quipu_stream_next_encoded(struct quipu_call *call, struct span *response);

/* Makes a waiting `quipu_stream_next` return NULL. Any thread, before the call is finished. */
void quipu_stream_cancel(struct quipu_call *call);

/* Frees the call, and says how it ended. To cancel it, or leave it before its end, is STATUS_OK. */
MUST_USE enum status quipu_stream_finish(struct quipu_call *call, struct error *error);
