#include "store/privacy/boxer.h"

#include <stdlib.h>

#include "base/memory.h"
#include "crypto/box_series.h"

/* A reader who wants one guest loads the host's record, and opens the whole box. */
enum {
    SHARED_BOX_BYTES = 4096,
    FARTHEST_GUEST = UINT8_MAX,
    FARTHEST_GUEST_BYTES = 32 * 1024
};

struct boxer {
    struct keys *keys;
    unsigned loan;
    struct arena *arena;
    struct slot key; /* the last one used: an append's events mostly share a subject */
    struct box_series series;

    struct draft *host; /* whose parts are being written, or NULL */
    struct buffer parts;
    size_t event_bytes; /* from the host on */

    /* Its last box stays open for guests until another is needed. */
    const struct clear_part *open; /* or NULL */
    struct buffer plain;
    struct buffer context;
};

struct boxer *boxer_new(struct keys *keys, struct arena *arena)
{
    struct boxer *boxer = memory_new(1, sizeof *boxer);
    boxer->keys = keys;
    boxer->loan = keys_borrow(keys);
    boxer->arena = arena;
    box_series_start(&boxer->series);
    return boxer;
}

void boxer_free(struct boxer *boxer)
{
    secret_wipe(&boxer->key, sizeof boxer->key);
    secret_wipe(&boxer->series, sizeof boxer->series);
    keys_give_back(boxer->keys, boxer->loan);
    buffer_free(&boxer->parts);
    buffer_free(&boxer->plain);
    buffer_free(&boxer->context);
    free(boxer);
}

static void close_box(struct boxer *boxer)
{
    if (boxer->open == NULL)
        return;
    size_t padding = -boxer->plain.size % BOX_PADDING_BYTES;
    memset(buffer_extend(&boxer->plain, padding), 0, padding);
    size_t box_bytes = boxer->plain.size + BOX_OVERHEAD_BYTES;
    wire_add_varint(&boxer->parts, box_bytes);
    box_series_seal(&boxer->series, buffer_span(&boxer->context), buffer_span(&boxer->plain),
                    buffer_extend(&boxer->parts, box_bytes));
    boxer->open = NULL;
    boxer->plain.size = 0;
}

/* Gives `draft` the parts from `start` on. */
static void hand_over(struct boxer *boxer, size_t start, struct draft *draft)
{
    draft->sealed = arena_copy(boxer->arena, span_from(buffer_span(&boxer->parts), start));
    boxer->parts.size = start;
}

static void finish_host(struct boxer *boxer)
{
    close_box(boxer);
    if (boxer->host != NULL)
        hand_over(boxer, 0, boxer->host);
    boxer->host = NULL;
}

/* Returns where it starts. */
static size_t add_front(struct boxer *boxer, const struct clear_part *part)
{
    size_t start = boxer->parts.size;
    sealed_add_front(&boxer->parts, boxer->key.number, part->value_count, part->marks, part->holes);
    return start;
}

static bool fits_as_guest(const struct boxer *boxer, const struct draft *draft)
{
    const struct clear_part *part = draft->clear;
    return boxer->open != NULL && part != NULL && part->may_be_guest && part->next == NULL &&
           draft - boxer->host <= FARTHEST_GUEST &&
           boxer->event_bytes + boxer->parts.size <= FARTHEST_GUEST_BYTES &&
           boxer->plain.size + part->holes.size + part->values.size <= SHARED_BOX_BYTES &&
           span_equals(part->marks, boxer->open->marks);
}

static void add_guest(struct boxer *boxer, struct draft *draft)
{
    const struct clear_part *part = draft->clear;
    uint8_t distance = (uint8_t)(draft - boxer->host);
    box_guest_add(&boxer->plain, (struct box_guest){distance, part->holes, part->values});
    size_t start = add_front(boxer, part);
    wire_add_bytes(&boxer->parts, span_of(&distance, GUEST_BOX_BYTES));
    hand_over(boxer, start, draft);
}

static enum status take_key(struct boxer *boxer, const struct clear_part *part, struct error *error)
{
    struct slot *key = &boxer->key;
    struct span subject = part->owner.subject;
    if (key->number == 0 || !span_equals(slot_subject(key), subject)) {
        if (keys_obtain(boxer->keys, subject, key, error) != STATUS_OK) {
            key->number = 0;
            return error->status;
        }
        box_series_use_key(&boxer->series, &key->key);
    }
    if (key->state == SLOT_LIVE || !part->has_content)
        return STATUS_OK;
    error_describe(error, STATUS_SUBJECT_ERASED,
                   "the subject \"%.*s\" is erased, and can have no new personal data",
                   SPAN_ARGS(subject));
    return mark_blame(&part->owner, error);
}

static enum status add_host(struct boxer *boxer, struct draft *draft, struct span stream,
                            struct error *error)
{
    finish_host(boxer);
    boxer->host = draft;
    boxer->event_bytes = 0;
    for (const struct clear_part *part = draft->clear; part != NULL; part = part->next) {
        close_box(boxer);
        TRY(take_key(boxer, part, error));
        size_t start = add_front(boxer, part);
        if (boxer->key.state != SLOT_LIVE || part->owner.source == MARK_ERASED) {
            wire_add_varint(&boxer->parts, 0);
            continue;
        }
        box_context(&boxer->context, &boxer->key, stream,
                    span_from(buffer_span(&boxer->parts), start));
        buffer_add(&boxer->plain, part->values);
        boxer->open = part;
    }
    return STATUS_OK;
}

FLATTENED enum status boxer_seal(struct boxer *boxer, const struct stream_append *stream,
                                 struct error *error)
{
    enum status status = STATUS_OK;
    for (size_t i = 0; status == STATUS_OK && i < stream->draft_count; i++) {
        struct draft *draft = &stream->drafts[i];
        if (fits_as_guest(boxer, draft))
            add_guest(boxer, draft);
        else if (draft->clear != NULL && add_host(boxer, draft, stream->name, error) != STATUS_OK)
            status = error_within(error, "events[%zu]", i);
        draft->clear = NULL;
        boxer->event_bytes += draft->body.size + draft->data.size;
    }
    finish_host(boxer);
    return status;
}
