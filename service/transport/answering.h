/* The two usual ways to answer a call with work that may block. On the call's loop. */
#pragma once

#include "service/transport/call.h"
#include "store/feed.h"

/* Fills `response`, which starts as an empty message. */
typedef enum status answer_fn(struct call *call, const void *request, void *response,
                              struct error *error);

/* Answers a unary call with what `work` makes of its request, on the pool. */
void answer_once(struct call *call, const void *request, const ProtobufCMessageDescriptor *response,
                 answer_fn *work);

/* Streams the responses of `feed`, each made on the pool once the one before is sent. That is all
 * the flow control there is. Closes the feed at the end. */
void answer_with_feed(struct call *call, struct feed *feed);

/* The same for a two-way call: pass it each request, undecoded. The feed that `start` makes for the
 * first may not use the call's arena. */
void answer_two_way(struct call *call, const struct span *request,
                    struct feed *(*start)(struct store *store, const struct caller *caller));
