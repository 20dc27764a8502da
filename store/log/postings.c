#include "store/log/postings.h"

#include "base/wire.h"

struct span posting_key(uint8_t key[POSTING_KEY_BYTES], struct term term, uint64_t record)
{
    memcpy(key, term.bytes, sizeof term.bytes);
    big_endian_put(key + sizeof term.bytes, record);
    return span_of(key, POSTING_KEY_BYTES);
}

struct term term_by_origin(struct term stream, uint64_t origin)
{
    big_endian_put(stream.bytes, origin);
    return stream;
}

static enum status index_damaged(struct error *error)
{
    return error_set(error, STATUS_DAMAGED, "an index is damaged");
}

/* Reads the `count` positions that are stored under a bare term, or zeroes. */
static enum status get_positions(struct indexes indexes, struct term term, uint64_t *positions,
                                 size_t count, struct error *error)
{
    enum status status = STATUS_OK;
    struct buffer recent = {0};
    struct db_value value = {0};
    if (recent_find(indexes.recent, term, 0, DB_FORWARDS, &recent).is_found)
        value.bytes = buffer_span(&recent);
    else
        status = db_get(indexes.db, FAMILY_TERMS, span_of(&term, sizeof term), &value, error);
    bool is_whole = value.bytes.size == 8 * count;
    for (size_t i = 0; i < count; i++)
        positions[i] = is_whole ? big_endian_get(value.bytes.data + 8 * i) : 0;
    if (!is_whole && value.pin != NULL)
        status = index_damaged(error);
    db_value_release(&value);
    buffer_free(&recent);
    return status;
}

enum status postings_find_key(struct indexes indexes, struct term key, uint64_t *first,
                              uint64_t *last, struct error *error)
{
    uint64_t positions[2];
    enum status status = get_positions(indexes, key, positions, COUNT_OF(positions), error);
    *first = positions[0];
    *last = positions[1];
    return status;
}

/* It is 0 for a stream with no events. */
static enum status find_origin(struct postings *postings, struct term stream, uint64_t *origin,
                               struct error *error)
{
    uint64_t *known = term_map_at(&postings->origins, stream);
    *origin = *known - 1;
    if (*known == 0)
        TRY(get_positions(postings->indexes, stream, origin, 1, error));
    *known = *origin + 1;
    return STATUS_OK;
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

/* These two leave the key's whole value in `posting->copied`. */

static enum status seek_stored(struct postings *postings, struct term term, uint64_t record,
                               enum db_direction direction, struct posting *posting,
                               struct error *error)
{
    struct db_iterator *at = &postings->iterator;
    uint8_t key_bytes[POSTING_KEY_BYTES];
    struct span key = posting_key(key_bytes, term, record);
    bool has_copies = postings->kind == TERM_STREAM || postings->kind == TERM_TAG;
    db_iterator_open(at, postings->indexes.db, has_copies ? FAMILY_STREAMS : FAMILY_TERMS,
                     postings->is_one_off ? DB_WITHIN_TERM_ONCE : DB_WITHIN_TERM);

    /* A reader mostly wants the very next posting, and a step costs a tenth of a seek. */
    bool stepped = direction == postings->direction && is_short_of(postings, key);
    if (stepped)
        TRY(db_step(at, direction, error));
    bool is_there = at->valid && span_equals(at->key, key);
    if (!is_there && (!stepped || is_short_of(postings, key)))
        TRY(db_seek(at, key, direction, error));
    postings->direction = direction;

    if (!at->valid || !span_starts_with(at->key, span_of(&term, sizeof term)))
        return STATUS_OK;
    if (at->key.size != POSTING_KEY_BYTES)
        return index_damaged(error);
    posting->record = big_endian_get(at->key.data + sizeof term);
    posting->copied = at->value;
    return STATUS_OK;
}

/* RocksDB has a term's older postings, and `recent` the newer ones. */
static enum status seek_either(struct postings *postings, struct term term, uint64_t record,
                               enum db_direction direction, struct posting *posting,
                               struct error *error)
{
    for (;;) {
        if (direction == DB_FORWARDS && postings->stored > 0 && record <= postings->stored)
            TRY(seek_stored(postings, term, record, direction, posting, error));
        if (posting->record > 0)
            return STATUS_OK;
        struct recent_find find =
            recent_find(postings->indexes.recent, term, record, direction, &postings->value);
        if (find.stored != postings->stored) {
            /* Keys have moved to RocksDB, where an open iterator does not see them. */
            db_iterator_close(&postings->iterator);
            postings->stored = find.stored;
            continue;
        }
        if (!find.is_found && direction == DB_BACKWARDS)
            return seek_stored(postings, term, record, direction, posting, error);
        posting->record = find.record;
        posting->copied = buffer_span(&postings->value);
        return STATUS_OK;
    }
}

enum status postings_seek(struct postings *postings, struct term term, uint64_t record,
                          enum db_direction direction, struct posting *posting, struct error *error)
{
    *posting = (struct posting){0};
    if (postings->kind == TERM_STREAM) {
        TRY(find_origin(postings, term, &posting->origin, error));
        if (posting->origin == 0)
            return STATUS_OK;
        term = term_by_origin(term, posting->origin);
    }
    TRY(seek_either(postings, term, record, direction, posting, error));
    if (posting->copied.size > 0 && !wire_read_varint(&posting->copied, &posting->version))
        return index_damaged(error);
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
    buffer_free(&postings->value);
    term_map_free(&postings->origins);
}
