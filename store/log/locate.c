#include "store/log/locate.h"

enum status locate_stream_end(struct log *log, struct term stream, uint64_t head,
                              struct posting *last, struct error *error)
{
    if (stream_cache_get_end(log_stream_cache(log), stream, head, last))
        return STATUS_OK;
    struct postings streams = {.indexes = log_indexes(log), .kind = TERM_STREAM};
    enum status status = postings_seek(&streams, stream, head, DB_BACKWARDS, last, error);
    last->copied = (struct span){0};
    if (status == STATUS_OK)
        stream_cache_put_end(log_stream_cache(log), stream, head, *last);
    postings_close(&streams);
    return status;
}

/* Bisects for the stream's last record that ends below `version`, or 0. */
static enum status record_below(struct postings *streams, struct term stream, uint64_t version,
                                uint64_t head, uint64_t *record, struct error *error)
{
    *record = 0;
    for (struct window open = {0, head}; version > 1 && !window_is_empty(open);) {
        uint64_t middle = open.to - (open.to - open.after) / 2;
        struct posting posting;
        TRY(postings_seek(streams, stream, middle, DB_BACKWARDS, &posting, error));
        if (posting.version >= version) {
            open.to = posting.record - 1;
            continue;
        }
        *record = posting.record;
        open.after = posting.version == version - 1 ? open.to : middle;
    }
    return STATUS_OK;
}

enum status locate_version(struct log *log, const struct query_term *stream, uint64_t version,
                           uint64_t head, uint64_t *position, struct error *error)
{
    struct query query = {&(struct query_item){stream, 1, 0}, 1};
    struct scan scan = {.log = log, .query = &query, .window.to = head};
    struct postings streams = {.indexes = log_indexes(log), .kind = TERM_STREAM};
    enum status status =
        record_below(&streams, stream->term, version, head, &scan.window.after, error);
    postings_close(&streams);

    for (const struct entry *entry; status == STATUS_OK;) {
        status = scan_find(&scan, &entry, error);
        if (status == STATUS_OK && (entry == NULL || entry->version > version))
            status = error_set(error, STATUS_DAMAGED, "version %" PRIu64 " of \"%.*s\" is missing",
                               version, SPAN_ARGS(stream->name));
        if (status == STATUS_OK && entry->version == version) {
            *position = entry->position;
            break;
        }
    }
    scan_rest(&scan);
    return status;
}

/* Bisects for the last position of the records whose clocks have not passed `time`. */
static enum status record_until(struct db_iterator *records, struct instant time, uint64_t head,
                                uint64_t *position, struct error *error)
{
    struct window open = {0, head};
    while (!window_is_empty(open)) {
        struct record record;
        TRY(log_seek(records, open.to - (open.to - open.after) / 2, &record, error));
        if (instant_before(time, record.head.clock))
            open.to = record.first_position - 1;
        else
            open.after = record.head.position;
    }
    *position = open.after;
    return STATUS_OK;
}

enum status locate_time(struct log *log, struct instant time, uint64_t head, uint64_t *position,
                        struct error *error)
{
    struct scan scan = {.log = log, .query = &QUERY_EVERYTHING, .window.to = head};
    struct db_iterator records = {0};
    db_iterator_open(&records, log_db(log), FAMILY_LOG, DB_IN_ORDER);
    enum status status = record_until(&records, time, head, &scan.window.after, error);
    db_iterator_close(&records);

    for (const struct entry *entry; status == STATUS_OK;) {
        status = scan_find(&scan, &entry, error);
        if (entry == NULL || instant_before(time, entry_recorded_at(entry))) {
            *position = entry == NULL ? head : entry->position - 1;
            break;
        }
    }
    scan_rest(&scan);
    return status;
}
