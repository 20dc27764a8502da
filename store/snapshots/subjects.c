#include "store/snapshots/subjects.h"

#include <stdlib.h>

#include "store/log/scan.h"
#include "store/log/sealed.h"
#include "store/parts.h"
#include "store/privacy/erasure.h"

enum {
    UNSORTED_SLOTS = 1024
};

struct search {
    struct store *store;
    struct buffer slots; /* uint64_t */
    size_t sorted_count;
    uint64_t last_erasure;
};

static int compare_slots(const void *left, const void *right)
{
    uint64_t one = *(const uint64_t *)left;
    uint64_t other = *(const uint64_t *)right;
    return (one > other) - (one < other);
}

/* Also drops repeats. */
static void sort_slots(struct search *search)
{
    uint64_t *slots = BUFFER_ITEMS(&search->slots, uint64_t);
    size_t count = BUFFER_COUNT(&search->slots, uint64_t);
    if (count == 0)
        return;
    qsort(slots, count, sizeof *slots, compare_slots);
    search->sorted_count = 1;
    for (size_t i = 1; i < count; i++)
        if (slots[i] != slots[i - 1])
            slots[search->sorted_count++] = slots[i];
    search->slots.size = search->sorted_count * sizeof *slots;
}

static void add_slot(struct search *search, uint64_t slot)
{
    *BUFFER_PUSH(&search->slots, uint64_t) = slot;
    if (BUFFER_COUNT(&search->slots, uint64_t) > 2 * search->sorted_count + UNSORTED_SLOTS)
        sort_slots(search);
}

/* Takes over what the newest snapshot knows, and starts the window after it. One that
 * can no longer be served will do. */
static enum status add_earlier(struct search *search, const struct rack *rack,
                               struct window *window, struct error *error)
{
    for (size_t i = 0; i < rack->count && window->after == 0; i++) {
        const struct label *label = &rack->labels[i];
        bool fits;
        TRY(label_fits_log(label, search->store->log, &fits, error));
        if (!fits)
            continue;
        struct db_value stored = {0};
        TRY(rack_get_body(rack, label, &stored, error));
        struct body body;
        if (body_read(stored.bytes, &body)) {
            window->after = label->position;
            search->last_erasure = body.last_erasure;
            for (uint64_t slot; wire_read_varint(&body.slots, &slot);)
                add_slot(search, slot);
        }
        db_value_release(&stored);
    }
    return STATUS_OK;
}

static enum status add_events(struct search *search, struct scan *scan, struct error *error)
{
    for (;;) {
        const struct entry *entry;
        TRY(scan_find(scan, &entry, error));
        if (entry == NULL)
            return STATUS_OK;
        for (struct span sealed = entry->sealed; sealed.size > 0;) {
            struct sealed_part part;
            if (!sealed_next(&sealed, &part))
                return record_damaged(entry->position, error);
            if (part.box.size > 0)
                add_slot(search, part.slot);
        }
    }
}

static enum status note_erasure(struct search *search, uint64_t slot, struct error *error)
{
    struct slot tombstone;
    TRY(keys_check(search->store->keys, slot, &tombstone, error));
    struct arena arena = {0};
    Quipu__V1__Erasure *erasure;
    enum status status =
        erasure_find(search->store, slot_subject(&tombstone), &arena, &erasure, error);
    uint64_t position = erasure != NULL ? erasure->position : UINT64_MAX;
    if (position > search->last_erasure)
        search->last_erasure = position;
    arena_free(&arena);
    return status;
}

static enum status keep_live(struct search *search, struct buffer *live, struct error *error)
{
    sort_slots(search);
    for (size_t i = 0; i < search->sorted_count; i++) {
        uint64_t slot = BUFFER_ITEMS(&search->slots, uint64_t)[i];
        if (keys_is_erased(search->store->keys, slot))
            TRY(note_erasure(search, slot, error));
        else
            wire_add_varint(live, slot);
    }
    return STATUS_OK;
}

enum status subjects_find(const struct rack *rack, struct span stream, struct arena *arena,
                          struct body *body, struct error *error)
{
    struct log *log = rack->store->log;
    *body = (struct body){0};
    struct head head = log_head(log);
    if (head.key_slots == 0)
        return STATUS_OK;

    struct search search = {.store = rack->store};
    struct query query = query_of(TERM_STREAM, stream, log_term_key(log), arena);
    struct scan scan = {.log = log, .query = &query, .window.to = head.position};
    struct buffer live = {0};
    enum status status = add_earlier(&search, rack, &scan.window, error);
    if (status == STATUS_OK)
        status = add_events(&search, &scan, error);
    scan_rest(&scan);
    if (status == STATUS_OK)
        status = keep_live(&search, &live, error);
    body->last_erasure = search.last_erasure;
    body->slots = arena_take(arena, &live);
    buffer_free(&search.slots);
    return status;
}
