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

static bool is_on_term(const struct db_iterator *at, struct term term)
{
    return at->valid && span_starts_with(at->key, span_of(&term, sizeof term));
}

/* 0 unless the iterator is on one of the term's postings. */
static uint64_t record_at(const struct db_iterator *at, struct term term)
{
    return is_on_term(at, term) && at->key.size == POSTING_KEY_BYTES
               ? big_endian_get(at->key.data + sizeof term)
               : 0;
}

static bool is_short_of(uint64_t reached, uint64_t record, enum db_direction direction)
{
    return reached > 0 && (direction == DB_FORWARDS ? reached < record : reached > record);
}

/* These two leave the key's whole value in `posting->copied`. */

static enum status seek_stored(struct postings *postings, struct term term, uint64_t record,
                               enum db_direction direction, struct posting *posting,
                               struct error *error)
{
    struct db_iterator *at = &postings->iterator;
    bool has_copies = postings->kind == TERM_STREAM || postings->kind == TERM_TAG;
    db_iterator_open(at, postings->indexes.db, has_copies ? FAMILY_STREAMS : FAMILY_TERMS,
                     postings->is_one_off ? DB_WITHIN_TERM_ONCE : DB_WITHIN_TERM);

    /* A reader mostly wants the very next posting, and a step costs a tenth of a seek. */
    uint64_t reached = record_at(at, term);
    bool steps = direction == postings->direction && is_short_of(reached, record, direction);
    if (steps) {
        TRY(db_step(at, direction, error));
        reached = record_at(at, term);
    }
    bool is_there = reached > 0 && reached == record;
    if (!is_there && (!steps || is_short_of(reached, record, direction))) {
        uint8_t key[POSTING_KEY_BYTES];
        TRY(db_seek(at, posting_key(key, term, record), direction, error));
        reached = record_at(at, term);
    }
    postings->direction = direction;

    if (reached == 0)
        return is_on_term(at, term) ? index_damaged(error) : STATUS_OK;
    posting->record = reached;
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

FLATTENED enum status postings_seek(struct postings *postings, struct term term, uint64_t record,
                                    enum db_direction direction, struct posting *posting,
                                    struct error *error)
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
