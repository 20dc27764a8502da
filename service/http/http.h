/* The HTTP port. It is open from before the store recovers until after it has closed. For the main
 * thread; each function does nothing with NULL, which stands for a port that is off. */
#pragma once

#include "service/address.h"
#include "service/transport/call.h"

struct http;

/* Borrows `service`, and logs the address that it took. */
MUST_USE enum status http_start(const struct service *service, const struct address *address,
                                struct http **http, struct error *error);

/* Gives the pages a store, or takes it away with NULL, which waits for those that use it. */
void http_set_store(struct http *http, struct store *store);

void http_stop(struct http *http);
