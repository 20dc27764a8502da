#include "store/log/decide.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "store/log/scan.h"

enum {
    REMEMBERED_STREAMS = 250000
};

struct known_stream {
    uint64_t version;
    uint64_t origin;
};

struct decider {
    struct log *log;
    /* Recent streams, and all in this group. */
    struct term_map known;       /* to one more than an index into `known_streams` */
    struct buffer known_streams; /* struct known_stream */
    struct postings streams;
    size_t work; /* spent on the conditions of the submission at hand, as a scan counts it */

    /* What this group has accepted, which no index has yet. */
    uint64_t committed_position;
    struct records records;
    struct term_map keys;      /* to one more than an index into `key_spans` */
    struct buffer key_spans;   /* struct window */
    struct term_map positions; /* each term's last; brought up to date when a condition needs it */
    size_t noted_bytes;        /* of the records, as far as `positions` has got */
    uint64_t noted_position;
};

struct decider *decider_new(struct log *log)
{
    struct decider *decider = memory_new(1, sizeof *decider);
    decider->log = log;
    decider->streams = (struct postings){.indexes = log_indexes(log), .kind = TERM_STREAM};
    decider->records.head = log_head(log);
    decider_reset(decider);
    return decider;
}

void decider_free(struct decider *decider)
{
    postings_close(&decider->streams);
    term_map_free(&decider->known);
    buffer_free(&decider->known_streams);
    term_map_free(&decider->keys);
    term_map_free(&decider->positions);
    buffer_free(&decider->key_spans);
    records_free(&decider->records);
    free(decider);
}

static enum status look_up_key(struct decider *decider, struct append *append, struct term key,
                               struct error *error)
{
    const uint64_t *number = term_map_find(&decider->keys, key);
    if (number != NULL) {
        struct window span = BUFFER_ITEMS(&decider->key_spans, struct window)[*number - 1];
        append->first_position = span.after + 1;
        append->last_position = span.to;
    } else {
        TRY(postings_find_key(log_indexes(decider->log), key, &append->first_position,
                              &append->last_position, error));
    }
    append->key_was_used = append->first_position > 0;
    return STATUS_OK;
}

static void use_up_key(struct decider *decider, const struct append *append, struct term key)
{
    *BUFFER_PUSH(&decider->key_spans, struct window) =
        (struct window){append->first_position - 1, append->last_position};
    *term_map_at(&decider->keys, key) = BUFFER_COUNT(&decider->key_spans, struct window);
}

static enum status look_up_stream(struct decider *decider, struct stream_append *stream,
                                  struct error *error)
{
    const uint64_t *number = term_map_find(&decider->known, stream->term);
    if (number != NULL) {
        const struct known_stream *known =
            BUFFER_ITEMS(&decider->known_streams, struct known_stream) + *number - 1;
        stream->version = known->version;
        stream->origin = known->origin;
        return STATUS_OK;
    }
    struct posting last;
    TRY(postings_seek(&decider->streams, stream->term, UINT64_MAX, DB_BACKWARDS, &last, error));
    stream->version = last.version;
    stream->origin = last.origin;
    return STATUS_OK;
}

static void remember_stream(struct decider *decider, const struct stream_append *stream)
{
    uint64_t *number = term_map_at(&decider->known, stream->term);
    if (*number == 0) {
        buffer_extend(&decider->known_streams, sizeof(struct known_stream));
        *number = BUFFER_COUNT(&decider->known_streams, struct known_stream);
    }
    BUFFER_ITEMS(&decider->known_streams, struct known_stream)
    [*number - 1] = (struct known_stream){stream->version, stream->origin};
}

static enum status check_version(struct decider *decider, struct stream_append *stream,
                                 struct error *error)
{
    TRY(look_up_stream(decider, stream, error));
    if (stream->any_version || stream->expected_version == stream->version)
        return STATUS_OK;

    error_describe(error, STATUS_VERSION_CONFLICT,
                   "stream \"%.*s\" is at version %" PRIu64 ", not the expected %" PRIu64,
                   SPAN_ARGS(stream->name), stream->version, stream->expected_version);
    snprintf(error->stream, sizeof error->stream, "%.*s", SPAN_ARGS(stream->name));
    error->expected_version = stream->expected_version;
    error->actual_version = stream->version;
    return STATUS_VERSION_CONFLICT;
}

static void note_term(void *context, enum term_kind kind, struct term term)
{
    (void)kind;
    struct decider *decider = context;
    *term_map_at(&decider->positions, term) = decider->noted_position;
}

static void note_accepted_terms(struct decider *decider)
{
    struct span all = buffer_span(&decider->records.plain);
    struct entry_terms terms = {.key = log_term_key(decider->log)};
    struct record record;
    struct entry entry;
    for (struct span bytes = all; records_next(&bytes, &record);) {
        if (record.head.position <= decider->noted_position)
            continue;
        struct span entries = record.body;
        if (record.first_position <= decider->noted_position)
            entries = span_between(all.data + decider->noted_bytes, bytes.data);
        while (entry_read(&entries, &entry)) {
            decider->noted_position = entry.position;
            note_term(decider, TERM_STREAM, entry_terms_visit(&terms, &entry, note_term, decider));
        }
    }
    decider->noted_bytes = all.size;
}

/* These two move `condition_searched` on while there is work to spare, and give the position of
 * a match, or 0. */

static enum status search_committed(struct decider *decider, struct append *append, uint64_t *match,
                                    struct error *error)
{
    struct scan scan = {.log = decider->log,
                        .query = append->condition,
                        .window = {append->condition_searched, decider->committed_position},
                        .work = decider->work};
    const struct entry *entry;
    enum status status = scan_next(&scan, &entry, error);
    *match = entry != NULL ? entry->position : 0;
    append->condition_searched = scan.window.after;
    decider->work = entry != NULL || window_is_empty(scan.window) ? scan.work : SCAN_PAUSE_WORK;
    scan_rest(&scan);
    return status;
}

static uint64_t search_accepted(struct decider *decider, struct append *append)
{
    const struct query *query = append->condition;
    uint64_t *searched = &append->condition_searched;
    note_accepted_terms(decider);
    if (!query_may_match(query, &decider->positions, *searched))
        *searched = decider->records.head.position;

    struct record record;
    struct entry entry;
    struct span bytes = buffer_span(&decider->records.plain);
    while (*searched < decider->records.head.position && decider->work < SCAN_PAUSE_WORK &&
           records_next(&bytes, &record)) {
        while (record.head.position > *searched && entry_read(&record.body, &entry)) {
            decider->work += query->item_count;
            if (entry.position <= *searched)
                continue;
            if (query_matches(query, &entry))
                return entry.position;
            *searched = entry.position;
        }
    }
    return 0;
}

static enum status check_condition(struct decider *decider, struct append *append,
                                   struct error *error)
{
    uint64_t after = append->condition_after;
    if (after > decider->records.head.position)
        return log_beyond_head("condition.after_position", after, decider->records.head.position,
                               error);
    uint64_t match;
    TRY(search_committed(decider, append, &match, error));
    if (match == 0 && append->condition_searched >= decider->committed_position)
        match = search_accepted(decider, append);
    if (match == 0)
        return STATUS_OK;

    error_describe(error, STATUS_CONDITION_FAILED,
                   "the event at position %" PRIu64
                   " matches the condition, which allows none after %" PRIu64,
                   match, after);
    error->position = match;
    return STATUS_CONDITION_FAILED;
}

static enum status check(struct decider *decider, struct append *append, struct error *error)
{
    for (size_t i = 0; i < append->stream_count; i++)
        TRY(check_version(decider, &append->streams[i], error));
    return append->condition == NULL ? STATUS_OK : check_condition(decider, append, error);
}

static struct instant time_to_record(const struct decider *decider, struct append *append,
                                     const struct draft *draft, bool is_own, struct instant now)
{
    struct instant wanted = draft->has_recorded_at ? draft->recorded_at : now;
    if (is_own || !instant_before(wanted, decider->records.head.clock))
        return wanted;
    append->raised_times += draft->has_recorded_at;
    return decider->records.head.clock;
}

static void accept(struct decider *decider, struct append *append, struct instant now)
{
    uint64_t start = decider->records.head.position;
    struct entry_parts parts = {.position = start, .key = append->key, .append_end = start};
    for (size_t i = 0; i < append->stream_count; i++)
        parts.append_end += append->streams[i].draft_count;

    for (size_t i = 0; i < append->stream_count; i++) {
        struct stream_append *stream = &append->streams[i];
        if (stream->version == 0)
            stream->origin = parts.position + 1;
        parts.stream = stream->name;
        parts.origin = stream->origin;
        for (size_t j = 0; j < stream->draft_count; j++) {
            parts.version = ++stream->version;
            parts.position++;
            parts.recorded_at = time_to_record(decider, append, &stream->drafts[j],
                                               stream_is_own(stream->name), now);
            parts.body = stream->drafts[j].body;
            parts.data = stream->drafts[j].data;
            parts.sealed = stream->drafts[j].sealed;
            records_add(&decider->records, &parts);
            parts.key = (struct span){0};
        }
        remember_stream(decider, stream);
    }
    if (parts.append_end > start) {
        append->first_position = start + 1;
        append->last_position = parts.append_end;
    }
}

/* Returns false if it leaves the append undecided: with `only_repeats`, one whose key is not in
 * use, and one whose condition needs more searching than the others should wait for. */
static bool decide_append(struct decider *decider, struct append *append, bool only_repeats,
                          struct arena *arena, struct instant now)
{
    struct error error;
    struct term key = {0};
    if (append->key.size > 0) {
        key = term_of(log_term_key(decider->log), TERM_KEY, append->key);
        if (look_up_key(decider, append, key, &error) != STATUS_OK)
            append_fail(append, &error, arena);
    }
    if (append->key_was_used)
        append->failure = NULL;
    if (append->key_was_used || append->failure != NULL)
        return true;
    if (only_repeats)
        return false;

    if (check(decider, append, &error) != STATUS_OK) {
        append_fail(append, &error, arena);
        return true;
    }
    if (append->condition != NULL && append->condition_searched < decider->records.head.position)
        return false;
    accept(decider, append, now);
    if (append->key.size > 0 && append->first_position > 0)
        use_up_key(decider, append, key);
    return true;
}

void decider_decide(struct decider *decider, struct submission *submission, struct instant now)
{
    bool may_have_failed = false;
    decider->work = 0;
    while (submission->decided < submission->count) {
        struct append *append = &submission->appends[submission->decided];
        if (submission->is_stale != NULL && submission->is_stale(submission->owner, append))
            return;
        if (!decide_append(decider, append, may_have_failed, submission->arena, now))
            return;
        submission->decided++;
        if (submission->stop_at_failure && append->failure != NULL)
            return;
        may_have_failed |= submission->stop_at_failure && append->key_was_used;
    }
}

const struct records *decider_finish(struct decider *decider)
{
    postings_close(&decider->streams);
    records_close(&decider->records);
    return &decider->records;
}

void decider_reset(struct decider *decider)
{
    decider->committed_position = decider->records.head.position;
    decider->noted_position = decider->committed_position;
    decider->key_spans.size = 0;
    records_clear(&decider->records);
    term_map_clear(&decider->keys);
    term_map_clear(&decider->positions);
    if (decider->known.count > REMEMBERED_STREAMS) {
        term_map_clear(&decider->known);
        decider->known_streams.size = 0;
    }
}
