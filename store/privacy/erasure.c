#include "store/privacy/erasure.h"

#include "base/message.h"
#include "base/schema/fields.h"
#include "store/log/scan.h"
#include "store/log/sealed.h"
#include "store/parts.h"

struct query erasures_query(const struct store *store, struct arena *arena)
{
    return query_of(TERM_STREAM, span_text(ERASURES_STREAM), log_term_key(store->log), arena);
}

struct query erasure_query(const struct store *store, struct span subject, struct arena *arena)
{
    struct query_term *terms = arena_new(arena, 2, sizeof *terms);
    terms[0] = query_term(TERM_STREAM, span_text(ERASURES_STREAM), log_term_key(store->log));
    terms[1] = query_term(TERM_SUBJECT, subject, log_term_key(store->log));
    struct query_item *item = arena_allocate(arena, sizeof *item);
    *item = (struct query_item){terms, 2, 0};
    return (struct query){item, 1};
}

struct span erasure_data(const Quipu__V1__Erasure *erasure, struct arena *arena)
{
    struct buffer json = {0};
    buffer_add_text(&json, "{\"subject\":");
    json_add_string(&json, span_text(erasure->subject));
    buffer_add_text(&json, ",\"caller\":");
    json_add_string(&json, span_text(erasure->caller));
    buffer_printf(&json, ",\"events\":%" PRIu64 ",\"values\":%" PRIu64 "}", erasure->events,
                  erasure->values);
    return arena_take(arena, &json);
}

enum status erasure_read(const struct entry *entry, struct arena *arena,
                         Quipu__V1__Erasure **result, struct error *error)
{
    enum {
        SUBJECT,
        CALLER,
        EVENTS,
        VALUES,
        COUNT
    };
    static const char *const names[] = {"subject", "caller", "events", "values", NULL};
    struct span fields[COUNT];
    struct span subject;
    struct span caller;
    Quipu__V1__Erasure *erasure = message_new(&quipu__v1__erasure__descriptor, arena);
    if (!json_check(entry->data, 1, NULL) ||
        fields_read(json_trim(entry->data), names, fields, error) ||
        fields_text(fields[SUBJECT], "", arena, &subject, error) ||
        fields_text(fields[CALLER], "", arena, &caller, error) ||
        !json_uint64(fields[EVENTS], &erasure->events) ||
        !json_uint64(fields[VALUES], &erasure->values))
        return record_damaged(entry->position, error);
    erasure->subject = arena_text(arena, subject);
    erasure->caller = arena_text(arena, caller);
    erasure->position = entry->position;
    erasure->erased_at = instant_message(entry_recorded_at(entry), arena);
    *result = erasure;
    return STATUS_OK;
}

enum status erasure_concerns(struct store *store, const struct caller *caller,
                             const struct entry *entry, size_t *work, bool *concerns,
                             struct error *error)
{
    *concerns = caller_may(caller, RIGHT_READ, entry->stream);
    struct span sealed = entry->sealed;
    struct sealed_part part;
    if (!sealed_next(&sealed, &part))
        return record_damaged(entry->position, error);

    const struct term_key *key = log_term_key(store->log);
    struct query_term terms[2] = {query_term(TERM_SUBJECT, part.subject, key)};
    struct query query = {&(struct query_item){terms, 2, 0}, 1};
    enum status status = STATUS_OK;
    for (size_t i = 0; i < caller->readable.count && !*concerns && status == STATUS_OK; i++) {
        terms[1] = query_term(TERM_CATEGORY, caller->readable.names[i], key);
        struct scan scan = {.log = store->log, .query = &query, .window.to = entry->position};
        const struct entry *found;
        status = scan_find(&scan, &found, error);
        *concerns = found != NULL;
        *work += scan.work;
        scan_rest(&scan);
    }
    return status;
}

enum status erasure_find(struct store *store, struct span subject, struct arena *arena,
                         Quipu__V1__Erasure **erasure, struct error *error)
{
    struct query query = erasure_query(store, subject, arena);
    /* Backwards, as it is among the subject's last events. */
    struct scan scan = {.log = store->log,
                        .query = &query,
                        .direction = DB_BACKWARDS,
                        .window.to = log_head(store->log).position};
    const struct entry *entry;
    *erasure = NULL;
    enum status status = scan_find(&scan, &entry, error);
    if (entry != NULL)
        status = erasure_read(entry, arena, erasure, error);
    scan_rest(&scan);
    return status;
}
