/* A small store for inputs to be tried against. It has the streams order-1, order-2 and note-1, an
 * upcaster and a policy for the type Placed, the subject "ann", and the erased subject "bob". */
#pragma once

#include "store/feed.h"
#include "store/groups/groups.h"
#include "store/parts.h"
#include "store/read/read.h"
#include "tests/fuzz/harness/fuzz.h"

/* Made at the first call. */
struct store *fixture_store(void);

/* Takes the feed's responses until it waits, ends or fails, and closes it. Each must be a valid
 * message of that `type`. Returns them merged into one, or NULL after a refusal. */
void *drain(struct feed *feed, const ProtobufCMessageDescriptor *type, struct arena *arena);

/* A read of one of its streams from the start, which gives a token for that kind of snapshot. */
Quipu__V1__ReadResponse *load_stream(char *stream, char *kind, struct arena *arena);

/* Joins and answers with ConsumeRequests, each a protobuf field. As `drain`, for each in turn. */
Quipu__V1__ConsumeResponse *consume(struct span requests, struct arena *arena);

/* The store may be another one afterwards. */
void delete_groups(struct arena *arena);
