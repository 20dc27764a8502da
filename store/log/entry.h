/* An entry is one stored event. It holds the `Event` message as readers get it, so that a read can
 * pass it on without decoding it.
 *
 *   | flags (1) | events left in its append (varint) | origin (varint) | Event (length, bytes) |
 *   | idempotency key (length, bytes; flag 1; on an append's first event only) |
 *   | sealed parts (length, bytes; flag 2; see sealed.h) |
 *
 * A stream's origin is the position of its first event. */
#pragma once

#include "base/event_fields.h"

/* An entry taken apart. The spans point into the bytes it was read from. */
struct entry {
    struct span bytes; /* all of the entry */
    struct span event;
    struct span key;
    struct span sealed;
    uint64_t append_end; /* the last position of its append */
    uint64_t origin;

    struct span stream;
    uint64_t version;
    uint64_t position;
    struct span recorded_at;
    struct span type;
    uint64_t schema_version;
    struct span content_type;
    struct span occurred_at; /* its data is NULL if the writer gave none */
    struct span tags;        /* for `entry_next_tag` */
    struct span metadata;    /* its fields, with their tags */
    struct span data;
};

/* What makes an entry. */
struct entry_parts {
    struct span stream;
    uint64_t version;
    uint64_t position;
    struct instant recorded_at;
    struct span body; /* the fields of `Event` from `type` to `metadata`, in order */
    struct span data;
    struct span key;
    struct span sealed;
    uint64_t append_end;
    uint64_t origin;
};

void entry_write(struct buffer *output, const struct entry_parts *parts);

/* Takes the first entry from `*entries`. False if it is malformed. */
MUST_USE bool entry_read(struct span *entries, struct entry *entry);

/* As `entry_read`, but sets only `entry->bytes` for certain, and is quicker. */
MUST_USE bool entry_skip(struct span *entries, struct entry *entry);

bool entry_next_tag(struct span *tags, struct span *tag);
struct instant entry_recorded_at(const struct entry *entry);

/* The writer's time, or else the store's. */
struct instant entry_occurred_at(const struct entry *entry);

/* True for the store's own streams. */
static inline bool stream_is_own(struct span stream)
{
    return stream.size > 0 && stream.data[0] == '$';
}

static inline struct span stream_category(struct span stream)
{
    const uint8_t *dash = memchr(stream.data, '-', stream.size);
    return dash == NULL ? stream : span_between(stream.data, dash);
}
