#include "store/read/cursor.h"

#include <stdlib.h>

#include "base/memory.h"
#include "store/parts.h"
#include "store/privacy/erasure.h"
#include "store/read/render.h"

/* More than an event was proven with, as erased values can take more room than they did. */
enum {
    READ_EVENT_MAX_BYTES = 3 * 1024 * 1024
};

struct cursor cursor_over(struct store *store, const struct caller *caller,
                          const struct query *query, struct window window)
{
    return (struct cursor){
        .store = store,
        .caller = caller,
        .scan = {.log = store->log, .query = query, .window = window},
        .limit = UINT64_MAX,
    };
}

void cursor_add_erasures(struct cursor *cursor, const struct query *erasures, struct arena *arena)
{
    struct query *either = arena_allocate(arena, sizeof *either);
    *either = query_either(cursor->scan.query, erasures, arena);
    cursor->selection = cursor->scan.query;
    cursor->scan.query = either;
}

static bool is_within(struct instant time, struct time_range range)
{
    return !instant_before(time, range.from) && !instant_before(range.until, time);
}

static bool is_in_time(const struct cursor *cursor, const struct entry *entry)
{
    return !cursor->by_time || (is_within(entry_recorded_at(entry), cursor->recorded) &&
                                is_within(entry_occurred_at(entry), cursor->occurred));
}

static bool may_upcast(struct cursor *cursor)
{
    if (cursor->shape.is_raw)
        return false;
    if (cursor->schema == NULL)
        cursor->schema = store_schema(cursor->store, NULL);
    return schema_has_upcasters(cursor->schema);
}

/* NULL if the event is at the version that the reader wants. */
static const struct upcast *upcast_if_old(struct cursor *cursor, const struct view *view)
{
    const struct entry *entry = view->entry;
    if (!may_upcast(cursor))
        return NULL;
    struct rules rules = rules_of_type(schema_rules(cursor->schema), entry->type);
    uint64_t version = chain_latest_version(rules);
    if (version > entry->schema_version)
        version = shape_version(&cursor->shape, entry->type, version);
    if (version <= entry->schema_version)
        return NULL;
    if (cursor->upcasting == NULL)
        cursor->upcasting = memory_new(1, sizeof *cursor->upcasting);
    return upcasting_run(cursor->upcasting, rules, entry, view->opened, version,
                         READ_EVENT_MAX_BYTES);
}

static void start_unsealing(struct cursor *cursor)
{
    const struct scan *scan = &cursor->scan;
    struct audience audience = caller_has(cursor->caller, RIGHT_UNSEAL)
                                   ? cursor->shape.audience
                                   : (struct audience){.withhold = true};
    cursor->unsealer = unsealer_new(scan->log, cursor->store->keys, audience);
    if (scan->prefix != NULL || scan->is_gathering)
        unsealer_expect_stream(cursor->unsealer, log_stream_cache(scan->log),
                               query_stream(scan->query)->term);
}

static bool is_erasure_to_tell(const struct cursor *cursor, const struct entry *entry)
{
    return cursor->selection != NULL && span_is(entry->stream, ERASURES_STREAM);
}

static enum status is_for_caller(struct cursor *cursor, const struct entry *entry, bool *is_for,
                                 struct error *error)
{
    *is_for = caller_may(cursor->caller, RIGHT_READ, entry->stream);
    if (*is_for || !is_erasure_to_tell(cursor, entry))
        return STATUS_OK;
    return erasure_concerns(cursor->store, cursor->caller, entry, &cursor->scan.work, is_for,
                            error);
}

static enum status make_view(struct cursor *cursor, const struct entry *entry, struct error *error)
{
    struct view *view = &cursor->view;
    *view = (struct view){.entry = entry, .event = entry->event};
    if (stream_is_own(entry->stream)) {
        view->is_erasure = is_erasure_to_tell(cursor, entry);
        view->is_brief = !caller_may(cursor->caller, RIGHT_READ, entry->stream);
        if (view->is_brief || (view->is_erasure && !query_matches(cursor->selection, entry)))
            view->event = (struct span){0};
        return STATUS_OK;
    }
    if (entry->sealed.size > 0) {
        if (cursor->unsealer == NULL)
            start_unsealing(cursor);
        TRY(unsealer_open(cursor->unsealer, entry, &view->opened, error));
    }
    const struct upcast *upcast = upcast_if_old(cursor, view);
    if (view->opened == NULL && upcast == NULL)
        return STATUS_OK;
    cursor->rendered.size = 0;
    render_event(entry, view->opened, upcast, &cursor->rendered);
    view->event = buffer_span(&cursor->rendered);
    return STATUS_OK;
}

enum status cursor_next(struct cursor *cursor, const struct view **view, struct error *error)
{
    *view = NULL;
    const struct entry *entry = NULL;
    for (bool is_wanted = false; cursor->limit > 0 && !is_wanted;) {
        TRY(scan_next(&cursor->scan, &entry, error));
        if (entry == NULL)
            break;
        if (is_in_time(cursor, entry))
            TRY(is_for_caller(cursor, entry, &is_wanted, error));
    }
    if (entry == NULL)
        return STATUS_OK;
    cursor->limit--;
    TRY(make_view(cursor, entry, error));
    *view = &cursor->view;
    return STATUS_OK;
}

bool cursor_may_skim(struct cursor *cursor)
{
    return cursor->scan.direction == DB_FORWARDS && query_needs_whole_log(cursor->scan.query) &&
           !cursor->by_time && caller_reads_all(cursor->caller) && !may_upcast(cursor);
}

const struct view *cursor_skim(struct cursor *cursor)
{
    const struct entry *entry = cursor->limit > 0 ? scan_skim(&cursor->scan) : NULL;
    if (entry == NULL)
        return NULL;
    cursor->limit--;
    cursor->view = (struct view){.entry = entry, .event = entry->event};
    return &cursor->view;
}

bool cursor_is_done(const struct cursor *cursor)
{
    return cursor->limit == 0 || window_is_empty(cursor->scan.window);
}

void cursor_rest(struct cursor *cursor)
{
    scan_rest(&cursor->scan);
    if (cursor->unsealer != NULL)
        unsealer_free(cursor->unsealer);
    cursor->unsealer = NULL;
    if (cursor->upcasting != NULL)
        upcasting_free(cursor->upcasting);
    free(cursor->upcasting);
    cursor->upcasting = NULL;
    schema_release(cursor->schema);
    cursor->schema = NULL;
    buffer_free(&cursor->rendered);
}

struct bookmark cursor_bookmark_before(const struct cursor *cursor)
{
    struct bookmark place = {cursor->scan.window, cursor->limit + 1};
    if (cursor->scan.direction == DB_FORWARDS)
        place.window.after--;
    else
        place.window.to++;
    return place;
}

void cursor_leap(struct cursor *cursor, struct window window)
{
    struct scan *scan = &cursor->scan;
    if (window.after < scan->window.after || window.after >= scan->covered.to) {
        cursor_move(cursor, (struct bookmark){window, cursor->limit});
        return;
    }
    scan->window.to = window.to;
    scan_skip(scan, window.after);
}

void cursor_move(struct cursor *cursor, struct bookmark place)
{
    cursor_rest(cursor);
    cursor->scan.window = place.window;
    cursor->limit = place.limit;
}
