#include "store/privacy/seal.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/message.h"
#include "store/privacy/boxer.h"

struct sealer {
    struct keys *keys;
    unsigned loan;
    struct slot key; /* the last one used: an append's events mostly share a subject */
    struct boxer boxer;
    struct marking marking;

    /* Of the part at hand. */
    struct buffer marks;
    struct buffer holes;
    struct buffer values;
};

struct sealer *sealer_new(struct keys *keys, struct arena *arena)
{
    struct sealer *sealer = memory_new(1, sizeof *sealer);
    sealer->keys = keys;
    sealer->loan = keys_borrow(keys);
    sealer->boxer.arena = arena;
    return sealer;
}

void sealer_free(struct sealer *sealer)
{
    secret_wipe(&sealer->key, sizeof sealer->key);
    boxer_free(&sealer->boxer);
    keys_give_back(sealer->keys, sealer->loan);
    marking_free(&sealer->marking);
    buffer_free(&sealer->marks);
    buffer_free(&sealer->holes);
    buffer_free(&sealer->values);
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
    size_t count = BUFFER_COUNT(&marking->values, struct marked_value);
    /* With all the room that it can need, so it never grows. */
    struct buffer data = {.capacity = payload.size + count * JSON_NULL_TEXT.size};
    data.data = arena_allocate(sealer->boxer.arena, data.capacity);
    size_t copied = 0;
    *stored = *sent;
    for (size_t i = 0; i < count; i++) {
        struct marked_value *value = BUFFER_ITEMS(&marking->values, struct marked_value) + i;
        if (value->kind == HOLE_METADATA) {
            blank_metadata(&marking->arena, sent, value->place, stored);
            continue;
        }
        buffer_add(&data, span_of(span_from(payload, copied).data, value->place - copied));
        copied = value->place + value->value.size;
        value->place = data.size;
        if (value->kind == HOLE_VALUE)
            buffer_add(&data, JSON_NULL_TEXT);
    }
    buffer_add(&data, span_from(payload, copied));
    stored->data = message_bytes(buffer_span(&data));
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

/* Fills the holes and the values of `owner`'s part. False if all its values are blank. */
static bool collect_values(struct sealer *sealer, const struct mark *owner,
                           struct sealed_part *part)
{
    const struct marking *marking = &sealer->marking;
    bool has_content = false;
    sealer->holes.size = sealer->values.size = 0;
    for (size_t i = 0; i < BUFFER_COUNT(&marking->values, struct marked_value); i++) {
        const struct marked_value *value = BUFFER_ITEMS(&marking->values, struct marked_value) + i;
        if (!share_part(owner, marking_mark_of(marking, value)))
            continue;
        wire_add_varint(&sealer->holes, (uint64_t)value->place << HOLE_KIND_BITS | value->kind);
        wire_add_bytes(&sealer->values, value->value);
        has_content |= !marked_value_is_blank(value);
        part->value_count++;
    }
    part->holes = buffer_span(&sealer->holes);
    return has_content;
}

static enum status add_part(struct sealer *sealer, const struct mark *owner, struct span stream,
                            bool may_be_guest, struct draft *draft, struct error *error)
{
    struct sealed_part part = {0};
    bool has_content = collect_values(sealer, owner, &part);
    if (part.value_count == 0)
        return STATUS_OK;
    part.marks = encode_marks(sealer, owner);
    struct span values = buffer_span(&sealer->values);
    if (may_be_guest && boxer_add_guest(&sealer->boxer, draft, part, values))
        return STATUS_OK;

    struct slot *key = &sealer->key;
    if ((key->number == 0 || !span_equals(slot_subject(key), owner->subject)) &&
        keys_obtain(sealer->keys, owner->subject, key, error) != STATUS_OK) {
        key->number = 0;
        return error->status;
    }
    if (key->state == SLOT_ERASED && has_content) {
        error_describe(error, STATUS_SUBJECT_ERASED,
                       "the subject \"%.*s\" is erased, and can have no new personal data",
                       SPAN_ARGS(owner->subject));
        return mark_blame(owner, error);
    }
    part.slot = key->number;
    bool has_box = key->state == SLOT_LIVE && owner->source != MARK_ERASED;
    boxer_add(&sealer->boxer, draft, &part, values, has_box ? key : NULL, stream);
    return STATUS_OK;
}

enum status sealer_seal(struct sealer *sealer, struct rules rules, struct span stream,
                        const struct checked_event *checked, struct draft *draft,
                        struct sealed_event *sealed, struct error *error)
{
    TRY(marks_find(&sealer->marking, rules, stream, checked, error));
    cut_values_out(sealer, checked->event, &sealed->event);
    const struct mark *marks = BUFFER_ITEMS(&sealer->marking.marks, struct mark);
    size_t count = BUFFER_COUNT(&sealer->marking.marks, struct mark);
    /* A read by tag gets copies of single events, and should not have to go to the log. */
    bool may_be_guest = count == 1 && marks->source != MARK_ERASED && checked->event->n_tags == 0;
    for (size_t i = 0; i < count; i++) {
        size_t first = 0;
        while (!share_part(&marks[first], &marks[i]))
            first++;
        if (first == i)
            TRY(add_part(sealer, &marks[i], stream, may_be_guest, draft, error));
    }
    sealed->marking = &sealer->marking;
    return STATUS_OK;
}

void sealer_end_stream(struct sealer *sealer)
{
    boxer_finish(&sealer->boxer);
}
