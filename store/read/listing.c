/* Lists streams from the index of names, each with its last event. */
#include "base/message.h"
#include "base/text.h"
#include "store/log/scan.h"
#include "store/parts.h"
#include "store/read/read.h"

enum {
    DEFAULT_LIMIT = 1000,
    MAX_LIMIT = 10000
};

struct listing {
    struct log *log;
    const struct caller *caller;
    uint64_t head;
    struct arena *arena;
    Quipu__V1__ListStreamsResponse *response;
};

/* Adds nothing for a stream that began after the head. */
static enum status add_stream(struct listing *listing, struct span name, struct error *error)
{
    struct arena *arena = listing->arena;
    struct query query = query_of(TERM_STREAM, name, log_term_key(listing->log), arena);
    struct scan scan = {.log = listing->log,
                        .query = &query,
                        .direction = DB_BACKWARDS,
                        .window.to = listing->head};
    const struct entry *last;
    enum status status = scan_find(&scan, &last, error);
    if (last != NULL) {
        Quipu__V1__StreamInfo *info = message_new(&quipu__v1__stream_info__descriptor, arena);
        info->stream = arena_text(arena, name);
        info->version = last->version;
        info->position = last->position;
        info->recorded_at = instant_message(entry_recorded_at(last), arena);
        listing->response->streams[listing->response->n_streams++] = info;
    }
    scan_rest(&scan);
    return status;
}

/* The first name after `name` that a stream in one of the categories can have; empty if there is
 * none. A category's streams are its own name, and those that go on with a dash. */
static struct span next_possible(struct categories categories, struct span name,
                                 uint8_t room[NAME_MAX_BYTES + 1])
{
    struct span next = {0};
    for (size_t i = 0; i < categories.count; i++) {
        uint8_t dashed[NAME_MAX_BYTES + 1];
        struct span first = categories.names[i];
        if (span_compare(first, name) <= 0) {
            memcpy(dashed, first.data, first.size);
            dashed[first.size] = '-';
            first = span_of(dashed, first.size + 1);
        }
        if (span_compare(first, name) > 0 && (next.size == 0 || span_compare(first, next) < 0))
            next = span_of(memcpy(room, first.data, first.size), first.size);
    }
    return next;
}

static enum status add_page(struct listing *listing, const Quipu__V1__ListStreamsRequest *request,
                            size_t limit, struct db_iterator *names, struct error *error)
{
    Quipu__V1__ListStreamsResponse *response = listing->response;
    struct span prefix = span_text(request->prefix);
    const char *from =
        strcmp(request->after, request->prefix) > 0 ? request->after : request->prefix;
    /* No name starts below a space, and the index's own key does. */
    TRY(db_seek(names, span_text(from[0] != '\0' ? from : " "), DB_FORWARDS, error));
    while (names->valid && span_starts_with(names->key, prefix)) {
        if (!caller_may(listing->caller, RIGHT_READ, names->key)) {
            uint8_t room[NAME_MAX_BYTES + 1];
            struct span next = next_possible(listing->caller->readable, names->key, room);
            if (next.size == 0)
                break;
            TRY(db_seek(names, next, DB_FORWARDS, error));
            continue;
        }
        bool is_hidden = stream_is_own(names->key) && prefix.size == 0;
        if (!is_hidden && !span_is(names->key, request->after)) {
            if (response->n_streams == limit) {
                response->next_after = response->streams[limit - 1]->stream;
                break;
            }
            TRY(add_stream(listing, names->key, error));
        }
        TRY(db_step(names, DB_FORWARDS, error));
    }
    return STATUS_OK;
}

enum status list_streams(struct store *store, const struct caller *caller,
                         const Quipu__V1__ListStreamsRequest *request, struct arena *arena,
                         Quipu__V1__ListStreamsResponse *response, struct error *error)
{
    if (request->limit > MAX_LIMIT)
        return error_invalid(error, "limit", "is at most %d", MAX_LIMIT);
    if (request->prefix[0] != '\0' && text_check_name(span_text(request->prefix), error))
        return error_within(error, "prefix");
    if (request->after[0] != '\0' && text_check_name(span_text(request->after), error))
        return error_within(error, "after");
    size_t limit = request->limit > 0 ? request->limit : DEFAULT_LIMIT;
    response->streams = arena_new(arena, limit, sizeof(Quipu__V1__StreamInfo *));

    struct listing listing = {store->log, caller, log_head(store->log).position, arena, response};
    struct db_iterator names = {0};
    db_iterator_open(&names, log_db(store->log), FAMILY_NAMES, DB_IN_ORDER);
    enum status status = add_page(&listing, request, limit, &names, error);
    db_iterator_close(&names);
    return status;
}
