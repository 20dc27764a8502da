/* The pages of the HTTP port. They run on their connection's thread, and may block. */
#pragma once

#include "service/transport/call.h"

struct page_request {
    const struct service *service;
    struct store *store; /* NULL while the server starts or stops */
};

struct route {
    const char *path;
    const char *content_type;
    bool is_public; /* for probes, which have no token and name the server as they please */
    /* Returns the HTTP status. */
    unsigned (*write)(const struct page_request *request, struct buffer *body);
};

/* NULL if there is none. */
const struct route *route_find(const char *path);

unsigned page_metrics(const struct page_request *request, struct buffer *body);
