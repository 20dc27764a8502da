#include "store/privacy/boxer.h"

/* A reader who wants one guest opens the whole box. */
enum {
    SHARED_BOX_BYTES = 4096,
    FARTHEST_GUEST = UINT8_MAX
};

static void close_box(struct boxer *boxer)
{
    if (boxer->plain.size == 0)
        return;
    size_t padding = -boxer->plain.size % BOX_PADDING_BYTES;
    memset(buffer_extend(&boxer->plain, padding), 0, padding);
    size_t box_bytes = boxer->plain.size + BOX_OVERHEAD_BYTES;
    wire_add_varint(&boxer->parts, box_bytes);
    box_series_seal(&boxer->series, buffer_span(&boxer->context), buffer_span(&boxer->plain),
                    buffer_extend(&boxer->parts, box_bytes));
    boxer->plain.size = 0;
}

void boxer_finish(struct boxer *boxer)
{
    close_box(boxer);
    if (boxer->host != NULL)
        boxer->host->sealed = arena_copy(boxer->arena, buffer_span(&boxer->parts));
    boxer->host = NULL;
    boxer->parts.size = 0;
}

void boxer_add(struct boxer *boxer, struct draft *draft, const struct sealed_part *part,
               struct span values, const struct slot *key, struct span stream)
{
    if (draft == boxer->host)
        close_box(boxer);
    else
        boxer_finish(boxer);
    boxer->host = draft;
    size_t start = boxer->parts.size;
    sealed_add_front(&boxer->parts, part);
    if (key == NULL) {
        wire_add_varint(&boxer->parts, 0);
        return;
    }
    if (boxer->slot != key->number)
        box_series_start(&boxer->series, &key->key);
    boxer->slot = key->number;
    box_context(&boxer->context, key, stream, span_from(buffer_span(&boxer->parts), start));
    boxer->marks.size = 0;
    buffer_add(&boxer->marks, part->marks);
    buffer_add(&boxer->plain, values);
}

bool boxer_add_guest(struct boxer *boxer, struct draft *draft, struct sealed_part part,
                     struct span values)
{
    if (boxer->plain.size == 0 || draft - boxer->host > FARTHEST_GUEST ||
        boxer->plain.size + part.holes.size + values.size > SHARED_BOX_BYTES ||
        !span_equals(part.marks, buffer_span(&boxer->marks)))
        return false;
    uint8_t distance = (uint8_t)(draft - boxer->host);
    box_guest_add(&boxer->plain, (struct box_guest){distance, part.holes, values});

    /* Written after the host's parts, and taken off again. */
    size_t start = boxer->parts.size;
    part.slot = boxer->slot;
    sealed_add_front(&boxer->parts, &part);
    wire_add_bytes(&boxer->parts, span_of(&distance, GUEST_BOX_BYTES));
    draft->sealed = arena_copy(boxer->arena, span_from(buffer_span(&boxer->parts), start));
    boxer->parts.size = start;
    return true;
}

void boxer_free(struct boxer *boxer)
{
    secret_wipe(&boxer->series, sizeof boxer->series);
    buffer_free(&boxer->parts);
    buffer_free(&boxer->plain);
    buffer_free(&boxer->context);
    buffer_free(&boxer->marks);
}
