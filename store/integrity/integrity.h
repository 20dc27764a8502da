/* Finding damage, and mending it. */
#pragma once

#include <stdio.h>

#include "store/feed.h"
#include "store/store.h"

/* It lives in `arena`, and borrows `request`. */
struct feed *verify_feed(struct store *store, const Quipu__V1__VerifyRequest *request,
                         struct arena *arena);

/* Builds the database of a store that is not open anew from its log, and tells the operator what it
 * finds. If anything would be lost it changes nothing, unless `drop_after` points to the last
 * position that can be kept. */
MUST_USE enum status repair_store(const char *folder, const uint64_t *drop_after, FILE *output,
                                  struct error *error);
