/* The store's schema. Each change is an event of the type "SchemaApplied" in the stream "$schema",
 * whose data is a document of the rules that changed. Its metadata has the caller, and "replace" if
 * it altered a rule. These may block. */
#pragma once

#include "quipu/v1/schemas.pb-c.h"
#include "store/feed.h"
#include "store/store.h"

/* At start: builds the schema from its events. */
MUST_USE enum status schema_load(struct store *store, struct error *error);

/* The rules are for those who may read their stream. */
MUST_USE enum status schema_check_reader(const struct caller *caller, struct error *error);

void schema_list(struct store *store, struct arena *arena, Quipu__V1__ListResponse *response);

/* Borrows `request` and `caller`, and lives in `arena`. */
struct feed *schema_apply_feed(struct store *store, const Quipu__V1__ApplyRequest *request,
                               const struct caller *caller, struct arena *arena);
