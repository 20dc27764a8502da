/* The console's data. Each page is an RPC that only reads, on the same functions of the store:
 *
 *   {"responses": [...], "is_cut_short": false}   or   {"error": "the cause"}
 */
#include <microhttpd.h>

#include "base/failure.h"
#include "base/json.h"
#include "base/message.h"
#include "service/http/arguments.h"
#include "service/http/message_json.h"
#include "service/http/routes.h"
#include "store/groups/groups.h"
#include "store/read/read.h"
#include "store/schema/registry.h"

/* A page is built whole, and a stop waits for it. */
enum {
    ENOUGH_BYTES = 512 * 1024,
    PATIENCE_MS = 3000
};

struct answer {
    struct store *store;
    const struct caller *caller;
    struct arena arena;
    struct buffer *json;
    size_t count;
    bool is_cut_short;
};

typedef enum status api_fn(struct answer *answer, const void *request, struct error *error);

static void add_response(struct answer *answer, const void *response)
{
    buffer_add_text(answer->json, answer->count++ > 0 ? "," : "");
    message_add_json(response, answer->json);
}

static enum status add_feed(struct answer *answer, struct feed *feed,
                            const ProtobufCMessageDescriptor *type, struct error *error)
{
    enum status status = STATUS_OK;
    struct buffer bytes = {0};
    int64_t deadline_ms = monotonic_ms() + PATIENCE_MS;
    while (status == STATUS_OK && feed->state != FEED_ENDED && answer->json->size < ENOUGH_BYTES &&
           monotonic_ms() < deadline_ms) {
        bytes.size = 0;
        status = feed->next(feed, &bytes, error);
        if (status == STATUS_OK && bytes.size > 0)
            add_response(answer,
                         message_unpack(type, buffer_span(&bytes), &answer->arena, SIZE_MAX));
    }
    answer->is_cut_short = feed->state != FEED_ENDED;
    if (feed->close != NULL)
        feed->close(feed);
    buffer_free(&bytes);
    return status;
}

static unsigned refuse(const struct error *error, struct arena *arena, struct buffer *json)
{
    json->size = 0;
    buffer_add_text(json, "{\"error\":");
    json_add_string(json, span_text(failure_of(error, arena)->message));
    buffer_add_text(json, "}\n");
    switch (error->status) {
    case STATUS_FORBIDDEN:
        return MHD_HTTP_FORBIDDEN;
    case STATUS_NOT_FOUND:
        return MHD_HTTP_NOT_FOUND;
    case STATUS_OVERLOADED:
    case STATUS_UNAVAILABLE:
        return MHD_HTTP_SERVICE_UNAVAILABLE;
    case STATUS_DAMAGED:
    case STATUS_SYSTEM:
        return MHD_HTTP_INTERNAL_SERVER_ERROR;
    default:
        return MHD_HTTP_BAD_REQUEST;
    }
}

static enum status call(const struct page_request *page, const ProtobufCMessageDescriptor *type,
                        api_fn *work, struct answer *answer, struct error *error)
{
    void *request;
    TRY(caller_check(page->caller, RIGHT_READ, error));
    if (page->store == NULL)
        return error_set(error, STATUS_UNAVAILABLE, "the server is starting or stopping");
    TRY(arguments_to_message(page->connection, type, &answer->arena, &request, error));
    buffer_add_text(answer->json, "{\"responses\":[");
    TRY(work(answer, request, error));
    buffer_printf(answer->json, "],\"is_cut_short\":%s}\n",
                  answer->is_cut_short ? "true" : "false");
    return STATUS_OK;
}

static unsigned serve(const struct page_request *page, const ProtobufCMessageDescriptor *type,
                      api_fn *work, struct buffer *body)
{
    struct error error;
    struct answer answer = {.store = page->store, .caller = page->caller, .json = body};
    unsigned status = call(page, type, work, &answer, &error) == STATUS_OK
                          ? MHD_HTTP_OK
                          : refuse(&error, &answer.arena, body);
    arena_free(&answer.arena);
    return status;
}

static enum status read_events(struct answer *answer, const void *request, struct error *error)
{
    return add_feed(answer, read_feed(answer->store, answer->caller, request, &answer->arena),
                    &quipu__v1__read_response__descriptor, error);
}

unsigned page_read(const struct page_request *request, struct buffer *body)
{
    return serve(request, &quipu__v1__read_request__descriptor, read_events, body);
}

static enum status read_streams(struct answer *answer, const void *request, struct error *error)
{
    Quipu__V1__ListStreamsResponse response = QUIPU__V1__LIST_STREAMS_RESPONSE__INIT;
    TRY(list_streams(answer->store, answer->caller, request, &answer->arena, &response, error));
    add_response(answer, &response);
    return STATUS_OK;
}

unsigned page_streams(const struct page_request *request, struct buffer *body)
{
    return serve(request, &quipu__v1__list_streams_request__descriptor, read_streams, body);
}

static enum status read_groups(struct answer *answer, const void *request, struct error *error)
{
    return add_feed(answer,
                    list_groups_feed(answer->store, answer->caller, request, &answer->arena),
                    &quipu__v1__list_groups_response__descriptor, error);
}

unsigned page_groups(const struct page_request *request, struct buffer *body)
{
    return serve(request, &quipu__v1__list_groups_request__descriptor, read_groups, body);
}

static enum status read_schema(struct answer *answer, const void *request, struct error *error)
{
    (void)request;
    Quipu__V1__ListResponse response = QUIPU__V1__LIST_RESPONSE__INIT;
    TRY(schema_check_reader(answer->caller, error));
    schema_list(answer->store, &answer->arena, &response);
    add_response(answer, &response);
    return STATUS_OK;
}

unsigned page_schema(const struct page_request *request, struct buffer *body)
{
    return serve(request, &quipu__v1__list_request__descriptor, read_schema, body);
}
