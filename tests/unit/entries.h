/* Stored events, for the tests of what reads them. */
#pragma once

#include "base/message.h"
#include "quipu/v1/event.pb-c.h"
#include "store/log/entry.h"

/* An entry's body as protobuf-c encodes it, with a tag for each letter of `tags`. */
static inline struct span body_of(const char *type, const char *tags, struct arena *arena)
{
    Quipu__V1__Event event = QUIPU__V1__EVENT__INIT;
    event.type = (char *)type;
    event.schema_version = 1;
    event.content_type = "text/plain";
    event.id = "id";
    event.tags = arena_new(arena, strlen(tags), sizeof *event.tags);
    for (; *tags != '\0'; tags++)
        event.tags[event.n_tags++] = arena_text(arena, span_of(tags, 1));

    uint8_t *bytes = arena_allocate(arena, quipu__v1__event__get_packed_size(&event));
    return span_of(bytes, quipu__v1__event__pack(&event, bytes));
}
