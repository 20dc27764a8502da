/* The ways to read. Each borrows its caller and request, and lives in `arena`. A fault in the
 * request is the feed's first answer. */
#pragma once

#include "quipu/v1/event_store.pb-c.h"
#include "quipu/v1/privacy.pb-c.h"
#include "store/feed.h"
#include "store/store.h"

struct feed *read_feed(struct store *store, const struct caller *caller,
                       const Quipu__V1__ReadRequest *request, struct arena *arena);

struct feed *subscribe_feed(struct store *store, const struct caller *caller,
                            const Quipu__V1__SubscribeRequest *request, struct arena *arena);

struct feed *subject_feed(struct store *store, const struct caller *caller,
                          const Quipu__V1__ExportSubjectRequest *request, struct arena *arena);

/* Any thread; may block. */
MUST_USE enum status list_streams(struct store *store, const struct caller *caller,
                                  const Quipu__V1__ListStreamsRequest *request, struct arena *arena,
                                  Quipu__V1__ListStreamsResponse *response, struct error *error);
