/* A hole is a place in a stored event where a sealed value belongs.
 *
 *   holes of a part:   | place * 4 + kind (varint) | ...
 *   inside its box:    | value (length, bytes) | ... | guest | ... | zeroes to a multiple of 32 |
 *   guest:             | distance (1) | holes (length, bytes) | values (length, bytes) |
 *
 * The zeroes keep a short value's length, such as that of true or false, from showing. The box is
 * bound to its key's id, the stream, and all of the part before it: subject, paths and holes.
 *
 * A box costs more than a few values do. So later events of the same append, stream and marks may
 * be guests in an event's last box. In place of a box, a guest's part has the number of positions
 * back to that host. Its holes are repeated inside the box, which binds them too. */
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
    BOX_PADDING_BYTES = 32,
    GUEST_BOX_BYTES = 1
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

struct box_guest {
    uint8_t distance;
    struct span holes;
    struct span values;
};

static inline void box_guest_add(struct buffer *plain, struct box_guest guest)
{
    buffer_add_byte(plain, guest.distance);
    wire_add_bytes(plain, guest.holes);
    wire_add_bytes(plain, guest.values);
}

/* Takes the first from `*guests`. False at their end. */
static inline bool box_guest_next(struct span *guests, struct box_guest *guest)
{
    struct span distance;
    if (!wire_read_fixed(guests, 1, &distance))
        return false;
    guest->distance = distance.data[0];
    return guest->distance > 0 && wire_read_bytes(guests, &guest->holes) &&
           wire_read_bytes(guests, &guest->values);
}
