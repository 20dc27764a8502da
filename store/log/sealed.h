/* The personal values of an entry lie beside its event, in a part for each subject. The event
 * itself is stored as it will read once they are all erased.
 *
 *   | key's slot | number of values | marks (length, bytes) | holes (length, bytes) |
 *   | box (length, bytes) |
 *
 * Numbers and lengths are varints. The marks are a `Personal` message, which starts with the
 * subject. The log needs only that and the numbers; store/privacy/holes.h has the rest. A part
 * without a box stands for values that were already erased when the event came, and one whose box
 * is a single byte has them in an earlier event's. The event that records an erasure has a part
 * with no values, to name the slot. */
#pragma once

#include "base/wire.h"

struct sealed_part {
    uint64_t slot;
    uint64_t value_count;
    struct span marks;
    struct span holes;
    struct span box;

    struct span subject;
    struct span front; /* all before the box */
};

/* Adds all but the box, which the caller adds with its length. */
static inline void sealed_add_front(struct buffer *output, uint64_t slot, uint64_t value_count,
                                    struct span marks, struct span holes)
{
    wire_add_varint(output, slot);
    wire_add_varint(output, value_count);
    wire_add_bytes(output, marks);
    wire_add_bytes(output, holes);
}

/* Takes the first part from `*sealed`. False at the end, or with some left if it is malformed. */
__attribute__((always_inline)) static inline bool sealed_next(struct span *sealed,
                                                              struct sealed_part *part)
{
    struct span rest = *sealed;
    if (!wire_read_varint(&rest, &part->slot) || !wire_read_varint(&rest, &part->value_count) ||
        !wire_read_bytes(&rest, &part->marks) || !wire_read_bytes(&rest, &part->holes))
        return false;
    part->front = span_between(sealed->data, rest.data);
    struct span marks = part->marks;
    struct wire_field subject;
    if (!wire_read_bytes(&rest, &part->box) || !wire_read_field(&marks, &subject) ||
        subject.bytes.size == 0)
        return false;
    part->subject = subject.bytes;
    *sealed = rest;
    return true;
}
