/* A hole is a place in a stored event where a sealed value belongs.
 *
 *   holes of a part:   | place * 4 + kind (varint) | ...
 *   inside its box:    | value (length, bytes) | ... | zeroes up to a multiple of 32 |
 *
 * The zeroes keep a short value's length, such as that of true or false, from showing. The box is
 * bound to its key's id, the stream, and all of the part before it: subject, paths and holes. */
#pragma once

#include "crypto/key_file.h"
#include "store/log/sealed.h"

/* These values are part of the disk format. */
enum hole_kind {
    HOLE_PAYLOAD,  /* the stored payload is empty */
    HOLE_VALUE,    /* the place is the offset of a `null` in the stored payload */
    HOLE_METADATA, /* the place is the number of a metadata entry, whose stored value is empty */
};

enum {
    HOLE_KIND_BITS = 2,
    BOX_PADDING_BYTES = 32
};

/* The fields of `Personal`. */
enum {
    PERSONAL_SUBJECT = 1,
    PERSONAL_PATHS,
    PERSONAL_METADATA_KEYS
};

#define JSON_NULL_TEXT span_text("null")

static inline struct span box_context(struct buffer *context, const struct slot *key,
                                      struct span stream, struct span front)
{
    context->size = 0;
    buffer_add(context, span_of(key->id, sizeof key->id));
    wire_add_bytes(context, stream);
    buffer_add(context, front);
    return buffer_span(context);
}
