#include "store/log/index.h"

#include <stdlib.h>

#include "base/memory.h"
#include "store/log/sealed.h"

/* Beyond this, loading the record costs little more than loading a copy would. */
enum {
    LARGEST_COPY_BYTES = 4 * 1024
};

/* An event is copied for each of its tags only if it has few. */
enum {
    MOST_TAGS_COPIED_FOR = 3
};

/* One in so many of a subject's postings has running totals. Each costs a look back to the last,
 * and so does an erasure. */
enum {
    RUNNING_TOTALS_EVERY = 256
};

static const enum family INDEX_FAMILIES[] = {FAMILY_STREAMS, FAMILY_TERMS, FAMILY_NAMES};

/* As long as a term, because RocksDB asserts that of every key where it filters by term. */
static const struct term MARK_KEY = {0};

/* The entries of one stream or tag in the record at hand, as a list through `pieces`. */
struct run {
    struct term term;
    uint64_t origin; /* this and the next are 0 for a tag */
    uint64_t last_version;
    bool may_be_copied;
    size_t bytes;
    size_t first_piece;
    size_t last_piece;
};

struct piece {
    struct span entry;
    size_t next;
};

/* A subject in the batch at hand. */
struct tally {
    struct term subject;
    struct subject_totals in_batch;
    struct subject_totals in_record;
    uint64_t last_position;
};

struct indexer {
    const struct term_key *key;
    index_put_fn *put;
    void *context;
    struct term_map seen; /* for a stream or a tag, one more than the number of its run */
    struct buffer entries;
    struct buffer runs;
    struct buffer pieces;
    struct buffer value;

    struct postings written;
    uint64_t batch_start;     /* its first position, or 0 */
    struct term_map subjects; /* to one more than the number of its tally */
    struct buffer tallies;
    struct buffer changed; /* the numbers of the tallies that the record at hand has changed */

    uint64_t record;
    struct entry entry;
    struct buffer *touched;
};

struct indexer *indexer_new(struct indexes indexes, const struct term_key *key, index_put_fn *put,
                            void *context)
{
    struct indexer *indexer = memory_new(1, sizeof *indexer);
    indexer->key = key;
    indexer->put = put;
    indexer->context = context;
    indexer->written = (struct postings){.indexes = indexes, .kind = TERM_SUBJECT};
    return indexer;
}

void indexer_free(struct indexer *indexer)
{
    term_map_free(&indexer->seen);
    buffer_free(&indexer->entries);
    buffer_free(&indexer->runs);
    buffer_free(&indexer->pieces);
    buffer_free(&indexer->value);
    postings_close(&indexer->written);
    term_map_free(&indexer->subjects);
    buffer_free(&indexer->tallies);
    buffer_free(&indexer->changed);
    free(indexer);
}

static void touch(struct indexer *indexer, struct term term)
{
    if (indexer->touched != NULL)
        buffer_add(indexer->touched, span_of(&term, sizeof term));
}

static void put_posting(struct indexer *indexer, struct term term, struct span value)
{
    uint8_t key[POSTING_KEY_BYTES];
    indexer->put(indexer->context, FAMILY_TERMS, posting_key(key, term, indexer->record), value);
    touch(indexer, term);
}

static void put_key(struct indexer *indexer, const struct entry *entry)
{
    struct term term = term_of(indexer->key, TERM_KEY, entry->key);
    uint8_t positions[16];
    big_endian_put(positions, entry->position);
    big_endian_put(positions + 8, entry->append_end);
    indexer->put(indexer->context, FAMILY_TERMS, span_of(&term, sizeof term),
                 span_of(positions, sizeof positions));
}

static void put_new_stream(struct indexer *indexer, struct term stream, const struct entry *entry)
{
    uint8_t origin[8];
    big_endian_put(origin, entry->origin);
    indexer->put(indexer->context, FAMILY_TERMS, span_of(&stream, sizeof stream),
                 span_of(origin, sizeof origin));
    indexer->put(indexer->context, FAMILY_NAMES, entry->stream, (struct span){0});
}

static struct run *run_of(struct indexer *indexer, struct term term, size_t piece)
{
    size_t count = BUFFER_COUNT(&indexer->runs, struct run);
    struct run *runs = BUFFER_ITEMS(&indexer->runs, struct run);
    if (count > 0 && term_equals(runs[count - 1].term, term))
        return &runs[count - 1];
    uint64_t *number = term_map_at(&indexer->seen, term);
    if (*number > 0)
        return &runs[*number - 1];
    *number = count + 1;
    struct run *run = BUFFER_PUSH(&indexer->runs, struct run);
    *run = (struct run){
        .term = term, .may_be_copied = true, .first_piece = piece, .last_piece = piece};
    return run;
}

/* The run lasts until the next call. */
static struct run *add_to_run(struct indexer *indexer, struct term term, struct span entry)
{
    size_t piece = BUFFER_COUNT(&indexer->pieces, struct piece);
    struct run *run = run_of(indexer, term, piece);
    /* An event may have a tag twice. */
    if (run->bytes > 0 &&
        BUFFER_ITEMS(&indexer->pieces, struct piece)[run->last_piece].entry.data == entry.data)
        return run;
    *BUFFER_PUSH(&indexer->pieces, struct piece) = (struct piece){entry, 0};
    BUFFER_ITEMS(&indexer->pieces, struct piece)[run->last_piece].next = piece;
    run->last_piece = piece;
    run->bytes += entry.size;
    run->may_be_copied &= run->bytes <= LARGEST_COPY_BYTES;
    return run;
}

static bool has_few_tags(const struct entry *entry)
{
    size_t count = 0;
    for (struct span tags = entry->tags, tag;
         count <= MOST_TAGS_COPIED_FOR && entry_next_tag(&tags, &tag);)
        count++;
    return count <= MOST_TAGS_COPIED_FOR;
}

static void note_term(void *context, enum term_kind kind, struct term term)
{
    struct indexer *indexer = context;
    if (kind == TERM_TAG)
        add_to_run(indexer, term, indexer->entry.bytes)->may_be_copied &=
            has_few_tags(&indexer->entry);
    else if ((*term_map_at(&indexer->seen, term))++ == 0)
        put_posting(indexer, term, (struct span){0});
}

static void put_run(struct indexer *indexer, const struct run *run)
{
    const struct piece *pieces = BUFFER_ITEMS(&indexer->pieces, struct piece);
    indexer->value.size = 0;
    wire_add_varint(&indexer->value, run->last_version);
    for (size_t i = run->first_piece; run->may_be_copied; i = pieces[i].next) {
        buffer_add(&indexer->value, pieces[i].entry);
        if (i == run->last_piece)
            break;
    }
    uint8_t key[POSTING_KEY_BYTES];
    struct term term = run->origin > 0 ? term_by_origin(run->term, run->origin) : run->term;
    indexer->put(indexer->context, FAMILY_STREAMS, posting_key(key, term, indexer->record),
                 buffer_span(&indexer->value));
    touch(indexer, run->term);
}

static void tally_part(struct indexer *indexer, const struct record *record,
                       const struct entry *entry, const struct sealed_part *part,
                       struct term subject)
{
    uint64_t *number = term_map_at(&indexer->subjects, subject);
    if (*number == 0) {
        *BUFFER_PUSH(&indexer->tallies, struct tally) = (struct tally){.subject = subject};
        *number = BUFFER_COUNT(&indexer->tallies, struct tally);
    }
    struct tally *tally = BUFFER_ITEMS(&indexer->tallies, struct tally) + *number - 1;
    if (tally->last_position < record->first_position)
        *BUFFER_PUSH(&indexer->changed, size_t) = *number - 1;
    tally->in_record.events += part->value_count > 0 && tally->last_position != entry->position;
    tally->in_record.values += part->value_count;
    tally->last_position = entry->position;
}

static struct subject_totals sum(struct subject_totals one, struct subject_totals other)
{
    return (struct subject_totals){one.events + other.events, one.values + other.values};
}

static enum status put_tally(struct indexer *indexer, const struct record *record,
                             struct tally *tally, struct error *error)
{
    struct subject_totals totals = tally->in_record;
    tally->in_batch = sum(tally->in_batch, totals);
    tally->in_record = (struct subject_totals){0};
    bool is_running = (tally->subject.bytes[0] ^ record->head.hash[0]) % RUNNING_TOTALS_EVERY == 0;
    if (is_running) {
        TRY(postings_totals(&indexer->written, tally->subject, indexer->batch_start - 1, &totals,
                            error));
        totals = sum(totals, tally->in_batch);
    }
    indexer->value.size = 0;
    wire_add_varint(&indexer->value, totals.events);
    wire_add_varint(&indexer->value, totals.values);
    wire_add_varint(&indexer->value, is_running);
    put_posting(indexer, tally->subject, buffer_span(&indexer->value));
    return STATUS_OK;
}

enum status indexer_apply(struct indexer *indexer, const struct record *record,
                          struct buffer *touched, struct error *error)
{
    term_map_clear(&indexer->seen);
    indexer->runs.size = 0;
    indexer->pieces.size = 0;
    indexer->changed.size = 0;
    indexer->record = record->head.position;
    if (indexer->batch_start == 0)
        indexer->batch_start = record->first_position;
    indexer->touched = touched;

    struct entry *entry = &indexer->entry;
    struct entry_terms terms = {.key = indexer->key, .may_skip_repeats = true};
    for (struct span entries = record_entries(record, &indexer->entries); entries.size > 0;) {
        if (!entry_read(&entries, entry))
            return record_damaged(indexer->record, error);
        struct term stream = entry_terms_visit(&terms, entry, note_term, indexer);
        struct run *run = add_to_run(indexer, stream, entry->bytes);
        run->origin = entry->origin;
        run->last_version = entry->version;
        if (entry->version == 1)
            put_new_stream(indexer, stream, entry);
        if (entry->key.size > 0)
            put_key(indexer, entry);
        struct sealed_part part;
        while (sealed_next(&entry->sealed, &part))
            tally_part(indexer, record, entry, &part, entry_terms_subject(&terms, part.subject));
    }
    for (size_t i = 0; i < BUFFER_COUNT(&indexer->runs, struct run); i++)
        put_run(indexer, BUFFER_ITEMS(&indexer->runs, struct run) + i);
    for (size_t i = 0; i < BUFFER_COUNT(&indexer->changed, size_t); i++)
        TRY(put_tally(indexer, record,
                      BUFFER_ITEMS(&indexer->tallies, struct tally) +
                          BUFFER_ITEMS(&indexer->changed, size_t)[i],
                      error));
    return STATUS_OK;
}

void indexer_written(struct indexer *indexer)
{
    postings_close(&indexer->written);
    term_map_clear(&indexer->subjects);
    indexer->tallies.size = 0;
    indexer->batch_start = 0;
}

enum status index_read_reach(struct db *db, uint64_t *position, struct error *error)
{
    *position = UINT64_MAX;
    for (size_t i = 0; i < COUNT_OF(INDEX_FAMILIES); i++) {
        struct db_value mark = {0};
        TRY(db_get(db, INDEX_FAMILIES[i], span_of(&MARK_KEY, sizeof MARK_KEY), &mark, error));
        if (mark.pin == NULL || INDEX_FAMILIES[i] == FAMILY_TERMS)
            *position =
                smaller(*position, mark.bytes.size == 8 ? big_endian_get(mark.bytes.data) : 0);
        db_value_release(&mark);
    }
    return STATUS_OK;
}

void index_mark_reach(struct db_batch *batch, uint64_t position)
{
    uint8_t value[8];
    big_endian_put(value, position);
    db_put(batch, FAMILY_TERMS, span_of(&MARK_KEY, sizeof MARK_KEY), span_of(value, sizeof value));
}

void index_mark_empty(struct db_batch *batch)
{
    db_put(batch, FAMILY_STREAMS, span_of(&MARK_KEY, sizeof MARK_KEY), (struct span){0});
    db_put(batch, FAMILY_NAMES, span_of(&MARK_KEY, sizeof MARK_KEY), (struct span){0});
    index_mark_reach(batch, 0);
}

bool index_is_mark(struct span key)
{
    return span_equals(key, span_of(&MARK_KEY, sizeof MARK_KEY));
}

uint64_t index_position(enum family family, struct span key, struct span value)
{
    if (family != FAMILY_NAMES && key.size == POSTING_KEY_BYTES)
        return big_endian_get(key.data + sizeof(struct term));
    return family == FAMILY_TERMS && value.size >= 8 ? big_endian_get(value.data) : 0;
}
