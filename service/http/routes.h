/* The pages of the HTTP port. They run on their connection's thread, and may block. */
#pragma once

#include "service/transport/call.h"

struct page_request {
    const struct service *service;
    struct store *store;         /* NULL while the server starts or stops */
    const struct caller *caller; /* NULL on a page for probes */
};

enum audience {
    FOR_READERS_OF_ALL, /* the right to read, in every category */
    FOR_PROBES          /* which have no token or certificate, and name the server as they please */
};

struct route {
    const char *path;
    const char *content_type;
    enum audience audience;
    /* Returns the HTTP status. */
    unsigned (*write)(const struct page_request *request, struct buffer *body);
};

/* NULL if there is none. */
const struct route *route_find(const char *path);

unsigned page_metrics(const struct page_request *request, struct buffer *body);
