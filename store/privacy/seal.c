#include "store/privacy/seal.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/message.h"
#include "crypto/box_series.h"

struct sealer {
    struct keys *keys;
    unsigned loan;
    struct slot key; /* the last one used: an append's events mostly share a subject */
    struct box_series boxes;
    struct marking marking;
    struct buffer data;
    struct buffer parts;

    /* Of the part at hand. */
    struct buffer marks;
    struct buffer holes;
    struct buffer plain;
    struct buffer context;
};

struct sealer *sealer_new(struct keys *keys)
{
    struct sealer *sealer = memory_new(1, sizeof *sealer);
    sealer->keys = keys;
    sealer->loan = keys_borrow(keys);
    return sealer;
}

void sealer_free(struct sealer *sealer)
{
    secret_wipe(&sealer->key, sizeof sealer->key);
    secret_wipe(&sealer->boxes, sizeof sealer->boxes);
    keys_give_back(sealer->keys, sealer->loan);
    marking_free(&sealer->marking);
    struct buffer *buffers[] = {&sealer->data,  &sealer->parts, &sealer->marks,
                                &sealer->holes, &sealer->plain, &sealer->context};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
    free(sealer);
}

static void blank_metadata(struct arena *arena, const Quipu__V1__NewEvent *sent, size_t number,
                           Quipu__V1__NewEvent *stored)
{
    typedef Quipu__V1__NewEvent__MetadataEntry metadata_entry;
    if (stored->metadata == sent->metadata) {
        size_t size = sent->n_metadata * sizeof(metadata_entry *);
        stored->metadata = memcpy(arena_allocate(arena, size), sent->metadata, size);
    }
    stored->metadata[number] = message_new(sent->metadata[number]->base.descriptor, arena);
    stored->metadata[number]->key = sent->metadata[number]->key;
}

/* Makes the event as it is stored, and moves each value's place to where its hole is there. */
static void cut_values_out(struct sealer *sealer, const Quipu__V1__NewEvent *sent,
                           Quipu__V1__NewEvent *stored)
{
    struct marking *marking = &sealer->marking;
    struct span payload = message_span(sent->data);
    size_t copied = 0;
    *stored = *sent;
    sealer->data.size = 0;
    for (size_t i = 0; i < BUFFER_COUNT(&marking->values, struct marked_value); i++) {
        struct marked_value *value = BUFFER_ITEMS(&marking->values, struct marked_value) + i;
        if (value->kind == HOLE_METADATA) {
            blank_metadata(&marking->arena, sent, value->place, stored);
            continue;
        }
        buffer_add(&sealer->data, span_of(span_from(payload, copied).data, value->place - copied));
        copied = value->place + value->value.size;
        value->place = sealer->data.size;
        if (value->kind == HOLE_VALUE)
            buffer_add(&sealer->data, JSON_NULL_TEXT);
    }
    buffer_add(&sealer->data, span_from(payload, copied));
    stored->data = message_bytes(buffer_span(&sealer->data));
}

static bool share_part(const struct mark *one, const struct mark *other)
{
    return one == other || (span_equals(one->subject, other->subject) &&
                            (one->source == MARK_ERASED) == (other->source == MARK_ERASED));
}

static struct span encode_marks(struct sealer *sealer, const struct mark *owner)
{
    const struct marking *marking = &sealer->marking;
    struct buffer *marks = &sealer->marks;
    marks->size = 0;
    wire_add_bytes_field(marks, PERSONAL_SUBJECT, owner->subject);
    size_t subject_bytes = marks->size;
    for (size_t i = 0; i < BUFFER_COUNT(&marking->targets, struct target); i++) {
        const struct target *target = BUFFER_ITEMS(&marking->targets, struct target) + i;
        if (!target->is_used ||
            !share_part(owner, BUFFER_ITEMS(&marking->marks, struct mark) + target->mark))
            continue;
        if (target->path != NULL)
            wire_add_bytes_field(marks, PERSONAL_PATHS, target->path->text);
        else
            wire_add_bytes_field(marks, PERSONAL_METADATA_KEYS, target->key);
    }
    /* The empty path alone takes two bytes, and means the same as no path. */
    return span_of(marks->data, marks->size == subject_bytes + 2 ? subject_bytes : marks->size);
}

/* Fills the holes and the plain text of `owner`'s part. False if all its values are blank. */
static bool collect_values(struct sealer *sealer, const struct mark *owner,
                           struct sealed_part *part)
{
    const struct marking *marking = &sealer->marking;
    bool has_content = false;
    sealer->holes.size = sealer->plain.size = 0;
    for (size_t i = 0; i < BUFFER_COUNT(&marking->values, struct marked_value); i++) {
        const struct marked_value *value = BUFFER_ITEMS(&marking->values, struct marked_value) + i;
        if (!share_part(owner, marking_mark_of(marking, value)))
            continue;
        wire_add_varint(&sealer->holes, (uint64_t)value->place << HOLE_KIND_BITS | value->kind);
        wire_add_bytes(&sealer->plain, value->value);
        has_content |= !marked_value_is_blank(value);
        part->value_count++;
    }
    size_t padding = -sealer->plain.size % BOX_PADDING_BYTES;
    memset(buffer_extend(&sealer->plain, padding), 0, padding);
    part->holes = buffer_span(&sealer->holes);
    return has_content;
}

static enum status add_part(struct sealer *sealer, const struct mark *owner, struct span stream,
                            struct error *error)
{
    struct sealed_part part = {0};
    bool has_content = collect_values(sealer, owner, &part);
    if (part.value_count == 0)
        return STATUS_OK;
    if (sealer->key.number == 0 || !span_equals(slot_subject(&sealer->key), owner->subject)) {
        enum status status = keys_obtain(sealer->keys, owner->subject, &sealer->key, error);
        if (status != STATUS_OK) {
            sealer->key.number = 0;
            return status;
        }
        box_series_start(&sealer->boxes, &sealer->key.key);
    }
    if (sealer->key.state == SLOT_ERASED && has_content) {
        error_describe(error, STATUS_SUBJECT_ERASED,
                       "the subject \"%.*s\" is erased, and can have no new personal data",
                       SPAN_ARGS(owner->subject));
        return mark_blame(owner, error);
    }

    part.slot = sealer->key.number;
    part.marks = encode_marks(sealer, owner);
    size_t start = sealer->parts.size;
    sealed_add_front(&sealer->parts, &part);
    if (sealer->key.state == SLOT_ERASED || owner->source == MARK_ERASED) {
        wire_add_varint(&sealer->parts, 0);
        return STATUS_OK;
    }
    struct span context = box_context(&sealer->context, &sealer->key, stream,
                                      span_from(buffer_span(&sealer->parts), start));
    size_t box_bytes = sealer->plain.size + BOX_OVERHEAD_BYTES;
    wire_add_varint(&sealer->parts, box_bytes);
    box_series_seal(&sealer->boxes, context, buffer_span(&sealer->plain),
                    buffer_extend(&sealer->parts, box_bytes));
    return STATUS_OK;
}

enum status sealer_seal(struct sealer *sealer, struct rules rules, struct span stream,
                        const Quipu__V1__NewEvent *event, struct sealed_event *sealed,
                        struct error *error)
{
    TRY(marks_find(&sealer->marking, rules, stream, event, error));
    cut_values_out(sealer, event, &sealed->event);
    sealer->parts.size = 0;
    const struct mark *marks = BUFFER_ITEMS(&sealer->marking.marks, struct mark);
    for (size_t i = 0; i < BUFFER_COUNT(&sealer->marking.marks, struct mark); i++) {
        size_t first = 0;
        while (!share_part(&marks[first], &marks[i]))
            first++;
        if (first == i)
            TRY(add_part(sealer, &marks[i], stream, error));
    }
    sealed->parts = buffer_span(&sealer->parts);
    sealed->marking = &sealer->marking;
    return STATUS_OK;
}
