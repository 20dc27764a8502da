#include "store/log/postings.h"

#include "base/wire.h"

struct span posting_key(uint8_t key[POSTING_KEY_BYTES], struct term term, uint64_t record)
{
    memcpy(key, term.bytes, sizeof term.bytes);
    big_endian_put(key + sizeof term.bytes, record);
    return span_of(key, POSTING_KEY_BYTES);
}

static enum status index_damaged(struct error *error)
{
    return error_set(error, STATUS_DAMAGED, "an index is damaged");
}

enum status postings_find_key(struct db *db, struct term key, uint64_t *first, uint64_t *last,
                              struct error *error)
{
    struct db_value value = {0};
    *first = *last = 0;
    enum status status = db_get(db, FAMILY_TERMS, span_of(&key, sizeof key), &value, error);
    if (value.bytes.size == 16) {
        *first = big_endian_get(value.bytes.data);
        *last = big_endian_get(value.bytes.data + 8);
    } else if (value.pin != NULL) {
        status = index_damaged(error);
    }
    db_value_release(&value);
    return status;
}

/* True if the iterator is on the same term as `key`, and short of it. */
static bool is_short_of(const struct postings *postings, struct span key)
{
    const struct db_iterator *at = &postings->iterator;
    if (!at->valid || at->key.size != key.size ||
        memcmp(at->key.data, key.data, sizeof(struct term)) != 0)
        return false;
    int order = memcmp(at->key.data, key.data, key.size);
    return postings->direction == DB_FORWARDS ? order < 0 : order > 0;
}

enum status postings_seek(struct postings *postings, struct term term, uint64_t record,
                          enum db_direction direction, struct posting *posting, struct error *error)
{
    struct db_iterator *at = &postings->iterator;
    uint8_t key_bytes[POSTING_KEY_BYTES];
    struct span key = posting_key(key_bytes, term, record);
    db_iterator_open(at, postings->db, postings->family, DB_WITHIN_TERM);

    /* A reader mostly wants the very next posting, and a step costs a tenth of a seek. */
    bool stepped = direction == postings->direction && is_short_of(postings, key);
    if (stepped)
        TRY(db_step(at, direction, error));
    bool is_there = at->valid && span_equals(at->key, key);
    if (!is_there && (!stepped || is_short_of(postings, key)))
        TRY(db_seek(at, key, direction, error));
    postings->direction = direction;

    *posting = (struct posting){0};
    if (!at->valid || !span_starts_with(at->key, span_of(&term, sizeof term)))
        return STATUS_OK;
    posting->copied = at->value;
    if (at->key.size != POSTING_KEY_BYTES ||
        (at->value.size > 0 && !wire_read_varint(&posting->copied, &posting->version)))
        return index_damaged(error);
    posting->record = big_endian_get(at->key.data + sizeof term);
    return STATUS_OK;
}

enum status postings_totals(struct postings *postings, struct term subject, uint64_t record,
                            struct subject_totals *totals, struct error *error)
{
    *totals = (struct subject_totals){0};
    for (uint64_t is_running = false; !is_running;) {
        struct posting posting;
        uint64_t values;
        TRY(postings_seek(postings, subject, record, DB_BACKWARDS, &posting, error));
        if (posting.record == 0)
            break;
        if (!wire_read_varint(&posting.copied, &values) ||
            !wire_read_varint(&posting.copied, &is_running))
            return index_damaged(error);
        totals->events += posting.version;
        totals->values += values;
        record = posting.record - 1;
    }
    return STATUS_OK;
}

void postings_close(struct postings *postings)
{
    db_iterator_close(&postings->iterator);
}
