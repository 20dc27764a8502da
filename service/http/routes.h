/* The pages of the HTTP port. They run on their connection's thread, and may block. */
#pragma once

#include "service/transport/call.h"

struct MHD_Connection;

struct page_request {
    const struct service *service;
    struct store *store;         /* NULL while the server starts or stops */
    const struct caller *caller; /* NULL on a page that takes no token */
    struct MHD_Connection *connection;
};

enum audience {
    FOR_READERS_OF_ALL, /* the right to read, in every category */
    FOR_THE_CONSOLE,    /* any token, from no other site's page; the page checks its rights */
    FOR_BROWSERS,       /* which have no token until the console has loaded and asked for one */
    FOR_PROBES          /* which have no token or certificate, and name the server as they please */
};

struct route {
    const char *path;
    const char *content_type;
    enum audience audience;
    /* Returns the HTTP status. If it is NULL, the page is `content`. */
    unsigned (*write)(const struct page_request *request, struct buffer *body);
    struct span content;
};

/* NULL if there is none. */
const struct route *route_find(const char *path);

/* The files of clients/console, which console.cmake writes out. The last has no path. */
extern const struct route CONSOLE_FILES[];

unsigned page_metrics(const struct page_request *request, struct buffer *body);
unsigned page_read(const struct page_request *request, struct buffer *body);
unsigned page_streams(const struct page_request *request, struct buffer *body);
unsigned page_groups(const struct page_request *request, struct buffer *body);
unsigned page_schema(const struct page_request *request, struct buffer *body);
