#include "store/log/index.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/wire.h"

enum {
    POSTING_KEY_BYTES = sizeof(struct term) + 8
};

/* Beyond this, loading the record costs little more than loading a copy would. */
enum {
    LARGEST_COPY_BYTES = 4 * 1024
};

static const enum family INDEX_FAMILIES[] = {FAMILY_STREAMS, FAMILY_TERMS, FAMILY_NAMES};

/* As long as a term, because RocksDB asserts that of every key where it filters by term. */
static const struct term COMPLETE_KEY = {0};

/* The entries of one stream in the record at hand, as a list through `pieces`. */
struct run {
    struct term stream;
    uint64_t last_version;
    size_t bytes;
    size_t first_piece;
    size_t last_piece;
};

struct piece {
    struct span entry;
    size_t next;
};

struct indexer {
    const struct term_key *key;
    struct term_map seen; /* for a stream, one more than the number of its run */
    struct buffer runs;
    struct buffer pieces;
    struct buffer value;

    uint64_t record;
    struct db_batch *batch;
    struct buffer *touched;
};

struct indexer *indexer_new(const struct term_key *key)
{
    struct indexer *indexer = memory_new(1, sizeof *indexer);
    indexer->key = key;
    return indexer;
}

void indexer_free(struct indexer *indexer)
{
    term_map_free(&indexer->seen);
    buffer_free(&indexer->runs);
    buffer_free(&indexer->pieces);
    buffer_free(&indexer->value);
    free(indexer);
}

static struct span posting_key(uint8_t key[POSTING_KEY_BYTES], struct term term, uint64_t record)
{
    memcpy(key, term.bytes, sizeof term.bytes);
    big_endian_put(key + sizeof term.bytes, record);
    return span_of(key, POSTING_KEY_BYTES);
}

static void put_posting(struct indexer *indexer, enum family family, struct term term,
                        struct span value)
{
    uint8_t key[POSTING_KEY_BYTES];
    db_put(indexer->batch, family, posting_key(key, term, indexer->record), value);
    if (indexer->touched != NULL)
        buffer_add(indexer->touched, span_of(&term, sizeof term));
}

static void put_term_once(void *context, struct term term)
{
    struct indexer *indexer = context;
    if ((*term_map_at(&indexer->seen, term))++ == 0)
        put_posting(indexer, FAMILY_TERMS, term, (struct span){0});
}

static void put_key(struct indexer *indexer, const struct entry *entry)
{
    struct term term = term_of(indexer->key, TERM_KEY, entry->key);
    uint8_t positions[16];
    big_endian_put(positions, entry->position);
    big_endian_put(positions + 8, entry->append_end);
    db_put(indexer->batch, FAMILY_TERMS, span_of(&term, sizeof term),
           span_of(positions, sizeof positions));
}

static void add_to_run(struct indexer *indexer, struct term stream, const struct entry *entry)
{
    size_t piece = BUFFER_COUNT(&indexer->pieces, struct piece);
    *BUFFER_PUSH(&indexer->pieces, struct piece) = (struct piece){entry->bytes, 0};

    uint64_t *number = term_map_at(&indexer->seen, stream);
    if (*number == 0) {
        *BUFFER_PUSH(&indexer->runs, struct run) =
            (struct run){.stream = stream, .first_piece = piece, .last_piece = piece};
        *number = BUFFER_COUNT(&indexer->runs, struct run);
    }
    struct run *run = BUFFER_ITEMS(&indexer->runs, struct run) + *number - 1;
    BUFFER_ITEMS(&indexer->pieces, struct piece)[run->last_piece].next = piece;
    run->last_piece = piece;
    run->last_version = entry->version;
    run->bytes += entry->bytes.size;
}

static void put_run(struct indexer *indexer, const struct run *run)
{
    const struct piece *pieces = BUFFER_ITEMS(&indexer->pieces, struct piece);
    indexer->value.size = 0;
    wire_add_varint(&indexer->value, run->last_version);
    for (size_t i = run->first_piece; run->bytes <= LARGEST_COPY_BYTES; i = pieces[i].next) {
        buffer_add(&indexer->value, pieces[i].entry);
        if (i == run->last_piece)
            break;
    }
    put_posting(indexer, FAMILY_STREAMS, run->stream, buffer_span(&indexer->value));
}

enum status indexer_apply(struct indexer *indexer, const struct record *record,
                          struct db_batch *batch, struct buffer *touched, struct error *error)
{
    term_map_clear(&indexer->seen);
    indexer->runs.size = 0;
    indexer->pieces.size = 0;
    indexer->record = record->head.position;
    indexer->batch = batch;
    indexer->touched = touched;

    struct entry_terms terms = {.key = indexer->key};
    for (struct span entries = record->entries; entries.size > 0;) {
        struct entry entry;
        if (!entry_read(&entries, &entry))
            return record_damaged(indexer->record, error);
        entry_terms_visit(&terms, &entry, put_term_once, indexer);
        add_to_run(indexer, terms.stream, &entry);
        if (entry.version == 1)
            db_put(batch, FAMILY_NAMES, entry.stream, (struct span){0});
        if (entry.key.size > 0)
            put_key(indexer, &entry);
    }
    for (size_t i = 0; i < BUFFER_COUNT(&indexer->runs, struct run); i++)
        put_run(indexer, BUFFER_ITEMS(&indexer->runs, struct run) + i);
    return STATUS_OK;
}

enum status index_is_complete(struct db *db, bool *complete, struct error *error)
{
    *complete = true;
    for (size_t i = 0; i < COUNT_OF(INDEX_FAMILIES); i++) {
        struct db_value mark = {0};
        TRY(db_get(db, INDEX_FAMILIES[i], span_of(&COMPLETE_KEY, sizeof COMPLETE_KEY), &mark,
                   error));
        *complete &= mark.pin != NULL;
        db_value_release(&mark);
    }
    return STATUS_OK;
}

void index_mark_complete(struct db_batch *batch)
{
    for (size_t i = 0; i < COUNT_OF(INDEX_FAMILIES); i++)
        db_put(batch, INDEX_FAMILIES[i], span_of(&COMPLETE_KEY, sizeof COMPLETE_KEY),
               (struct span){0});
}

static enum status index_damaged(struct error *error)
{
    return error_set(error, STATUS_DAMAGED, "an index is damaged");
}

enum status index_find_key(struct db *db, struct term key, uint64_t *first, uint64_t *last,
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

void postings_close(struct postings *postings)
{
    db_iterator_close(&postings->iterator);
}
