#include "tests/bench/driver/requests.h"

#include "base/message.h"

Quipu__V1__AppendRequest *requests_append(const struct target *target, uint64_t count,
                                          struct arena *arena)
{
    Quipu__V1__StreamAppend *stream = message_new(&quipu__v1__stream_append__descriptor, arena);
    stream->stream = (char *)target->name;
    stream->expectation_case = QUIPU__V1__STREAM_APPEND__EXPECTATION_EXPECTED_VERSION;
    stream->expected_version = target->version;
    stream->n_events = count;
    stream->events = arena_new(arena, count, sizeof(void *));
    for (uint64_t i = 0; i < count; i++) {
        struct event event = events_get(target->stream, target->version + 1 + i);
        if (target->subject[0] != '\0')
            event.data = events_with_subject(event.data, target->subject, arena);
        stream->events[i] = message_new(&quipu__v1__new_event__descriptor, arena);
        stream->events[i]->type = (char *)event.type;
        stream->events[i]->data = message_bytes(event.data);
    }
    Quipu__V1__AppendRequest *request = message_new(&quipu__v1__append_request__descriptor, arena);
    request->n_streams = 1;
    request->streams = arena_new(arena, 1, sizeof(void *));
    request->streams[0] = stream;
    return request;
}
