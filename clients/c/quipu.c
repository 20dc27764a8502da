#include "clients/c/quipu.h"

#define EVENT_STORE "/quipu.v1.EventStore/"
#define ADMIN "/quipu.v1.Admin/"

static bool has_key(const Quipu__V1__AppendRequest *request)
{
    return request->idempotency_key != NULL && request->idempotency_key[0] != '\0';
}

enum status quipu_append(struct quipu *client, const Quipu__V1__AppendRequest *request,
                         struct arena *arena, Quipu__V1__AppendResponse **response,
                         struct error *error)
{
    struct quipu_method method = {EVENT_STORE "Append", &quipu__v1__append_response__descriptor,
                                  .writes = true, .retries = has_key(request)};
    return quipu_unary(client, method, request, arena, response, error);
}

static struct quipu_method batch_method(const Quipu__V1__AppendBatchRequest *request)
{
    bool all_keyed = true;
    for (size_t i = 0; i < request->n_appends; i++)
        all_keyed = all_keyed && has_key(request->appends[i]);
    return (struct quipu_method){EVENT_STORE "AppendBatch",
                                 &quipu__v1__append_batch_response__descriptor, .writes = true,
                                 .retries = all_keyed};
}

enum status quipu_append_batch(struct quipu *client, const Quipu__V1__AppendBatchRequest *request,
                               struct arena *arena, Quipu__V1__AppendBatchResponse **response,
                               struct error *error)
{
    return quipu_unary(client, batch_method(request), request, arena, response, error);
}

struct quipu_call *quipu_append_batch_start(struct quipu *client,
                                            const Quipu__V1__AppendBatchRequest *request)
{
    return quipu_unary_start(client, batch_method(request), request);
}

struct quipu_call *quipu_read(struct quipu *client, const Quipu__V1__ReadRequest *request)
{
    struct quipu_method method = {.path = EVENT_STORE "Read",
                                  .response = &quipu__v1__read_response__descriptor};
    return quipu_stream_start(client, method, request);
}

struct quipu_call *quipu_subscribe(struct quipu *client, const Quipu__V1__SubscribeRequest *request)
{
    struct quipu_method method = {.path = EVENT_STORE "Subscribe",
                                  .response = &quipu__v1__subscribe_response__descriptor};
    return quipu_stream_start(client, method, request);
}

enum status quipu_list_streams(struct quipu *client, const Quipu__V1__ListStreamsRequest *request,
                               struct arena *arena, Quipu__V1__ListStreamsResponse **response,
                               struct error *error)
{
    struct quipu_method method = {.path = EVENT_STORE "ListStreams",
                                  .response = &quipu__v1__list_streams_response__descriptor};
    return quipu_unary(client, method, request, arena, response, error);
}

enum status quipu_info(struct quipu *client, struct arena *arena,
                       Quipu__V1__InfoResponse **response, struct error *error)
{
    Quipu__V1__InfoRequest request = QUIPU__V1__INFO_REQUEST__INIT;
    struct quipu_method method = {.path = ADMIN "Info",
                                  .response = &quipu__v1__info_response__descriptor};
    return quipu_unary(client, method, &request, arena, response, error);
}
