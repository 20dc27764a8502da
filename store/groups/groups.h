/* Consumer groups. Any thread; all but the constructors may block. */
#pragma once

#include "quipu/v1/groups.pb-c.h"
#include "store/feed.h"
#include "store/store.h"

/* A member, from its join until the feed is closed. It takes ConsumeRequests.
 * `caller` must be able to read every event that the group could have. */
struct feed *consume_feed(struct store *store, const struct caller *caller);

/* Of the groups that `caller` could join. Borrows `request`, and lives in `arena`. */
struct feed *list_groups_feed(struct store *store, const struct caller *caller,
                              const Quipu__V1__ListGroupsRequest *request, struct arena *arena);

MUST_USE enum status groups_reset(struct store *store, const Quipu__V1__ResetGroupRequest *request,
                                  Quipu__V1__ResetGroupResponse *response, struct error *error);

MUST_USE enum status groups_release(struct store *store,
                                    const Quipu__V1__ReleaseParkedRequest *request,
                                    Quipu__V1__ReleaseParkedResponse *response,
                                    struct error *error);

MUST_USE enum status groups_delete(struct store *store,
                                   const Quipu__V1__DeleteGroupRequest *request,
                                   struct error *error);
