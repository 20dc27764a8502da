#include "tests/bench/driver/requests.h"

#include "base/message.h"

static char **tags_of(const struct target *target, struct arena *arena)
{
    char **tags = arena_allocate(arena, sizeof *tags);
    tags[0] = (char *)target->name;
    return tags;
}

Quipu__V1__Query *requests_tagged(const struct target *target, struct arena *arena)
{
    Quipu__V1__Query *query = message_new(&quipu__v1__query__descriptor, arena);
    query->n_items = 1;
    query->items = arena_new(arena, 1, sizeof(void *));
    query->items[0] = message_new(&quipu__v1__query_item__descriptor, arena);
    query->items[0]->n_tags = 1;
    query->items[0]->tags = tags_of(target, arena);
    return query;
}

/* Puts a condition on the tag in the place of the expected version. */
static void use_tag(Quipu__V1__AppendRequest *request, const struct target *target,
                    const struct load *load, struct arena *arena)
{
    Quipu__V1__StreamAppend *stream = request->streams[0];
    stream->expectation_case = QUIPU__V1__STREAM_APPEND__EXPECTATION_ANY_VERSION;
    stream->any_version = true;
    for (size_t i = 0; i < stream->n_events; i++) {
        stream->events[i]->n_tags = 1;
        stream->events[i]->tags = tags_of(target, arena);
    }
    if (load->action != ACTION_APPEND)
        return;
    request->condition = message_new(&quipu__v1__append_condition__descriptor, arena);
    request->condition->query = requests_tagged(target, arena);
    request->condition->after_position = target->position;
}

Quipu__V1__AppendRequest *requests_append(const struct target *target, const struct load *load,
                                          struct arena *arena)
{
    uint64_t count = load->events;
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
    if (load->is_tagged)
        use_tag(request, target, load, arena);
    return request;
}
