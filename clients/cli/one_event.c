#include "clients/cli/one_event.h"

#include "base/message.h"
#include "clients/cli/list.h"

struct one_event *one_event_new(struct arena *arena)
{
    struct one_event *append = arena_allocate(arena, sizeof *append);
    *append = (struct one_event){QUIPU__V1__APPEND_REQUEST__INIT,
                                 QUIPU__V1__STREAM_APPEND__INIT,
                                 QUIPU__V1__NEW_EVENT__INIT,
                                 {&append->stream},
                                 {&append->event}};
    append->request.n_streams = 1;
    append->request.streams = append->streams;
    append->stream.n_events = 1;
    append->stream.events = append->events;
    append->stream.expectation_case = QUIPU__V1__STREAM_APPEND__EXPECTATION_ANY_VERSION;
    append->stream.any_version = true;
    return append;
}

void one_event_expect(struct one_event *append, uint64_t version)
{
    append->stream.expectation_case = QUIPU__V1__STREAM_APPEND__EXPECTATION_EXPECTED_VERSION;
    append->stream.expected_version = version;
}

void one_event_add_metadata(struct one_event *append, char *key, char *value, struct arena *arena)
{
    Quipu__V1__NewEvent__MetadataEntry *entry =
        message_new(&quipu__v1__new_event__metadata_entry__descriptor, arena);
    entry->key = key;
    entry->value = value;
    Quipu__V1__NewEvent *event = &append->event;
    event->metadata = list_grow(arena, event->metadata, event->n_metadata);
    event->metadata[event->n_metadata++] = entry;
}

Quipu__V1__Personal *one_event_add_mark(Quipu__V1__Personal ***marks, size_t *count,
                                        struct arena *arena)
{
    *marks = list_grow(arena, *marks, *count);
    return (*marks)[(*count)++] = message_new(&quipu__v1__personal__descriptor, arena);
}

void one_event_shorten_error(struct error *error)
{
    static const char *const steps[] = {"streams[0].", "events[0].", "events[0]: "};
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        if (span_starts_with(span_text(error->message), span_text(steps[i])))
            error_describe(error, error->status, "%s", error->message + strlen(steps[i]));
}
