#include "store/privacy/cut.h"

#include "base/message.h"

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
static void cut_values_out(struct marking *marking, const Quipu__V1__NewEvent *sent,
                           struct arena *arena, Quipu__V1__NewEvent *stored)
{
    struct span payload = message_span(sent->data);
    size_t count = BUFFER_COUNT(&marking->values, struct marked_value);
    struct marked_value *values = BUFFER_ITEMS(&marking->values, struct marked_value);
    size_t size = payload.size + count * JSON_NULL_TEXT.size;
    for (size_t i = 0; i < count; i++)
        size -= values[i].kind != HOLE_METADATA ? values[i].value.size : 0;
    struct buffer data = arena_buffer(arena, size);
    size_t copied = 0;
    *stored = *sent;
    for (size_t i = 0; i < count; i++) {
        struct marked_value *value = &values[i];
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

static struct span encode_marks(struct cutter *cutter, const struct mark *owner)
{
    const struct marking *marking = &cutter->marking;
    struct buffer *marks = &cutter->marks;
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

/* Points the part's marks and subject at a copy that lasts, which is mostly the last part's. */
static void keep_marks(struct cutter *cutter, struct clear_part *part)
{
    bool is_new = !span_equals(part->marks, cutter->last_marks);
    if (is_new)
        cutter->last_marks = arena_copy(&cutter->arena, part->marks);
    part->marks = cutter->last_marks;
    size_t size = part->owner.subject.size;
    part->owner.subject = span_of(part->marks.data + 1 + wire_varint_bytes(size), size);
    if (is_new)
        *BUFFER_PUSH(&cutter->subjects, struct span) = part->owner.subject;
}

/* NULL if `owner` has no values. */
static struct clear_part *make_part(struct cutter *cutter, const struct mark *owner)
{
    const struct marking *marking = &cutter->marking;
    const struct marked_value *first = BUFFER_ITEMS(&marking->values, struct marked_value);
    size_t all = BUFFER_COUNT(&marking->values, struct marked_value);
    size_t count = 0;
    size_t bytes = 0;
    for (size_t i = 0; i < all; i++) {
        bool is_owned = share_part(owner, marking_mark_of(marking, &first[i]));
        count += is_owned;
        bytes += is_owned ? first[i].value.size : 0;
    }
    if (count == 0)
        return NULL;

    /* No place or length in a request takes more than four bytes. */
    size_t number_bytes = 4 * count + WIRE_VARINT_MAX_BYTES;
    struct buffer holes = arena_buffer(&cutter->arena, number_bytes);
    struct buffer values = arena_buffer(&cutter->arena, number_bytes + bytes);
    bool has_content = false;
    for (const struct marked_value *value = first; value < first + all; value++) {
        if (!share_part(owner, marking_mark_of(marking, value)))
            continue;
        wire_add_varint(&holes, (uint64_t)value->place << HOLE_KIND_BITS | value->kind);
        wire_add_bytes(&values, value->value);
        has_content |= !marked_value_is_blank(value);
    }
    struct clear_part *part = arena_allocate(&cutter->arena, sizeof *part);
    *part = (struct clear_part){.owner = *owner,
                                .value_count = count,
                                .marks = encode_marks(cutter, owner),
                                .holes = buffer_span(&holes),
                                .values = buffer_span(&values),
                                .has_content = has_content};
    if (owner->source != MARK_POLICY)
        part->owner.policy = NULL; /* it lasts only until the next event */
    keep_marks(cutter, part);
    return part;
}

FLATTENED enum status cutter_cut(struct cutter *cutter, struct rules rules, struct span stream,
                                 const struct checked_event *checked, struct arena *arena,
                                 struct cut_event *cut, struct error *error)
{
    TRY(marks_find(&cutter->marking, rules, stream, checked, error));
    cut_values_out(&cutter->marking, checked->event, arena, &cut->stored);
    const struct clear_part **end = &cut->parts;
    *end = NULL;
    const struct mark *marks = BUFFER_ITEMS(&cutter->marking.marks, struct mark);
    for (size_t i = 0; i < BUFFER_COUNT(&cutter->marking.marks, struct mark); i++) {
        size_t first = 0;
        while (!share_part(&marks[first], &marks[i]))
            first++;
        struct clear_part *part = first == i ? make_part(cutter, &marks[i]) : NULL;
        if (part == NULL)
            continue;
        /* A read by tag gets copies of single events, and should not have to go to the log. */
        part->may_be_guest = marks[i].source != MARK_ERASED && checked->event->n_tags == 0;
        *end = part;
        end = &part->next;
    }
    return STATUS_OK;
}

void cutter_free(struct cutter *cutter)
{
    arena_free(&cutter->arena);
    buffer_free(&cutter->subjects);
    marking_free(&cutter->marking);
    buffer_free(&cutter->marks);
}
