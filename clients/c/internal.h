/* What the library's files share, and its users do not see. */
#pragma once

#include <grpc/grpc.h>
#include <grpc/grpc_security.h>
#if __has_include(<grpc/credentials.h>)
#include <grpc/credentials.h>
#endif

#include "base/span.h"
#include "base/status.h"
#include "clients/c/quipu.h"

struct quipu {
    char *address;
    int64_t timeout_ms;
    struct error fault; /* of the options; with one, there are no channels */
    bool uses_tls;
    grpc_metadata authorization; /* its value is empty if there is no token */
    /* gRPC sets retries by channel and method, but only the request tells whether they are safe. */
    grpc_channel *plain;
    grpc_channel *retrying;
};

/* Takes the token and the TLS files of `options`. The caller releases `*credentials`. */
MUST_USE enum status quipu_secure(struct quipu *client, const struct quipu_options *options,
                                  grpc_channel_credentials **credentials, struct error *error);

/* Waits, on the caller's pluck queue, until `channel` is connected or has failed to connect. */
MUST_USE bool quipu_connect(grpc_channel *channel, grpc_completion_queue *queue);

/* Fills `error` from the Failure in a call's trailers. False if they hold none. */
MUST_USE bool quipu_error_from_trailers(const grpc_metadata_array *trailers, struct error *error);

/* As `quipu_unary_start`, and takes over the reference to `request`. */
MUST_USE struct quipu_call *
quipu_unary_start_encoded(struct quipu *client, struct quipu_method method, grpc_slice request);

/* An append with a key may be sent again, and so may a batch of nothing else. */
bool quipu_has_key(const Quipu__V1__AppendRequest *request);
struct quipu_method quipu_batch_method(bool all_have_keys);

static inline gpr_timespec quipu_deadline(int64_t after_ms)
{
    return gpr_time_add(gpr_now(GPR_CLOCK_MONOTONIC), gpr_time_from_millis(after_ms, GPR_TIMESPAN));
}

static inline bool quipu_await(grpc_completion_queue *queue, void *tag)
{
    return grpc_completion_queue_pluck(queue, tag, gpr_inf_future(GPR_CLOCK_MONOTONIC), NULL)
        .success;
}

static inline struct span quipu_slice_span(const grpc_slice *slice)
{
    return span_of(GRPC_SLICE_START_PTR(*slice), GRPC_SLICE_LENGTH(*slice));
}
