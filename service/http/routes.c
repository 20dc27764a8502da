#include "service/http/routes.h"

#include <microhttpd.h>

static unsigned page_health(const struct page_request *request, struct buffer *body)
{
    bool is_serving = request->store != NULL && store_is_healthy(request->store);
    buffer_add_text(body, is_serving ? "serving\n" : "not serving\n");
    return is_serving ? MHD_HTTP_OK : MHD_HTTP_SERVICE_UNAVAILABLE;
}

static const struct route ROUTES[] = {
    {"/health", "text/plain; charset=utf-8", FOR_PROBES, .write = page_health},
    {"/metrics", "text/plain; version=0.0.4; charset=utf-8", FOR_READERS_OF_ALL,
     .write = page_metrics},
    {"/api/read", "application/json", FOR_THE_CONSOLE, .write = page_read},
    {"/api/streams", "application/json", FOR_THE_CONSOLE, .write = page_streams},
    {"/api/groups", "application/json", FOR_THE_CONSOLE, .write = page_groups},
    {"/api/schema", "application/json", FOR_THE_CONSOLE, .write = page_schema},
};

const struct route *route_find(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(ROUTES); i++)
        if (strcmp(path, ROUTES[i].path) == 0)
            return &ROUTES[i];
    for (const struct route *file = CONSOLE_FILES; file->path != NULL; file++)
        if (strcmp(path, file->path) == 0)
            return file;
    return NULL;
}
