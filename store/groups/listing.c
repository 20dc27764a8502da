/* Describes groups from the shelf, without loading or locking them. */
#include <stdio.h>

#include "base/message.h"
#include "base/text.h"
#include "store/groups/group.h"
#include "store/groups/groups.h"
#include "store/groups/roster.h"
#include "store/log/locate.h"
#include "store/parts.h"
#include "store/privacy/erasure.h"

enum {
    DEFAULT_PARKED = 100,
    MAX_PARKED = 1000
};

/* Counting a backlog stops at whichever of these comes first. */
enum {
    COUNTED_EVENTS = 200000,
    COUNTED_PAUSES = 40
};

struct listing {
    struct feed feed;
    struct store *store;
    const struct caller *caller;
    const Quipu__V1__ListGroupsRequest *request;
    char last[NAME_MAX_BYTES + 1];

    /* Of the group at hand. */
    struct arena arena;
    struct query query;
    Quipu__V1__ListGroupsResponse *response;
};

static struct scan scan_of(const struct listing *listing, const struct query *query, uint64_t after)
{
    struct log *log = listing->store->log;
    return (struct scan){.log = log, .query = query, .window = {after, log_head(log).position}};
}

/* Adds the events after `frontier` to the lag, and gives the position of the first, or 0. */
static enum status count_backlog(struct listing *listing, uint64_t frontier, uint64_t *first,
                                 struct error *error)
{
    struct scan scan = scan_of(listing, &listing->query, frontier);
    enum status status = STATUS_OK;
    uint64_t count = 0;
    *first = 0;
    for (int pauses = 0; status == STATUS_OK && !window_is_empty(scan.window) &&
                         count < COUNTED_EVENTS && pauses < COUNTED_PAUSES;) {
        const struct entry *entry;
        status = scan_next(&scan, &entry, error);
        pauses += entry == NULL;
        if (entry != NULL && count++ == 0)
            *first = entry->position;
    }
    listing->response->lag_is_estimate = !window_is_empty(scan.window);
    if (listing->response->lag_is_estimate && count > 0)
        count = (uint64_t)((double)count * (double)(scan.window.to - frontier) /
                           (double)(scan.window.after - frontier));
    listing->response->lag_events += count;
    scan_rest(&scan);
    return status;
}

/* Runs `use` on the group's event at `position`. */
typedef void entry_fn(struct listing *listing, const struct entry *entry, void *context);

static enum status with_event(struct listing *listing, uint64_t position, entry_fn *use,
                              void *context, struct error *error)
{
    struct scan scan = scan_of(listing, &listing->query, position - 1);
    const struct entry *entry;
    enum status status = scan_find(&scan, &entry, error);
    if (entry != NULL)
        use(listing, entry, context);
    scan_rest(&scan);
    return status;
}

static void take_age(struct listing *listing, const struct entry *entry, void *context)
{
    (void)context;
    int64_t age = instant_now().seconds - entry_recorded_at(entry).seconds;
    listing->response->lag_seconds = age > 0 ? (uint64_t)age : 0;
}

static enum status describe_lag(struct listing *listing, const struct progress *progress,
                                struct span runs, struct error *error)
{
    listing->response->lag_events = progress->tracked_count + progress->held_count;
    uint64_t oldest;
    TRY(count_backlog(listing, progress->frontier, &oldest, error));
    struct run run = {0};
    if (run_next(&runs, &run))
        oldest = run.first;
    return oldest == 0 ? STATUS_OK : with_event(listing, oldest, take_age, NULL, error);
}

static void add_parked(struct listing *listing, const struct entry *entry, void *context)
{
    const struct aside *aside = context;
    struct arena *arena = &listing->arena;
    Quipu__V1__ParkedEvent *parked = message_new(&quipu__v1__parked_event__descriptor, arena);
    parked->stream = arena_text(arena, entry->stream);
    parked->version = entry->version;
    parked->position = entry->position;
    parked->type = arena_text(arena, entry->type);
    parked->attempts = BUFFER_ITEMS(&aside->events, struct run)->attempts.failures;
    parked->timed_out = aside->timed_out;
    parked->parked_at = instant_message((struct instant){aside->parked_at_seconds, 0}, arena);
    listing->response->parked[listing->response->n_parked++] = parked;
}

static size_t parked_limit(const struct listing *listing)
{
    return listing->request->parked_limit > 0 ? listing->request->parked_limit : DEFAULT_PARKED;
}

static enum status visit_parked(void *context, struct aside *aside, bool *goes_on,
                                struct error *error)
{
    struct listing *listing = context;
    TRY(with_event(listing, BUFFER_ITEMS(&aside->events, struct run)->first, add_parked, aside,
                   error));
    *goes_on = listing->response->n_parked < parked_limit(listing);
    return STATUS_OK;
}

static enum status describe_parked(struct listing *listing, const struct shelf *shelf,
                                   struct error *error)
{
    struct span last = span_text(listing->request->parked_after);
    struct term after = last.size > 0
                            ? term_of(log_term_key(listing->store->log), TERM_STREAM, last)
                            : (struct term){0};
    listing->response->parked =
        arena_new(&listing->arena, parked_limit(listing), sizeof(Quipu__V1__ParkedEvent *));
    return shelf_each_aside(shelf, ASIDE_PARKED, after, visit_parked, listing, error);
}

static enum status describe_erasures(struct listing *listing, uint64_t passed, struct error *error)
{
    struct query query = erasures_query(listing->store, &listing->arena);
    struct scan scan = scan_of(listing, &query, passed);
    struct posting last = {0};
    const struct entry *next;
    enum status status = scan_find(&scan, &next, error);
    if (next != NULL)
        status =
            locate_stream_end(scan.log, query_stream(&query)->term, scan.window.to, &last, error);
    listing->response->erasures_passed_position =
        next != NULL ? next->position - 1 : scan.window.to;
    listing->response->erasures_pending = next != NULL ? last.version - next->version + 1 : 0;
    scan_rest(&scan);
    return status;
}

static enum status describe(struct listing *listing, char *name, struct buffer *output,
                            struct error *error)
{
    struct log *log = listing->store->log;
    struct arena *arena = &listing->arena;
    struct shelf shelf = {.db = log_db(log), .group = name};
    Quipu__V1__ListGroupsResponse *response = listing->response =
        message_new(&quipu__v1__list_groups_response__descriptor, arena);
    struct progress progress;
    struct span runs;
    TRY(shelf_get_group(&shelf, arena, &response->query, &progress, &runs, error));
    TRY(query_build(response->query, log_term_key(log), arena, &listing->query, error));
    if (!caller_covers(listing->caller, &listing->query))
        return error_set(error, STATUS_FORBIDDEN,
                         "group \"%s\" has events that the token \"%s\" may not read", name,
                         listing->caller->name);
    response->group = name;
    response->parked_count = progress.parked_count;
    response->held_events = progress.held_count;
    roster_describe(listing->store, arena, response);
    TRY(describe_lag(listing, &progress, runs, error));
    if (progress.parked_count > 0)
        TRY(describe_parked(listing, &shelf, error));
    TRY(describe_erasures(listing, progress.erasures_passed, error));
    message_pack(response, output);
    return STATUS_OK;
}

static enum status describe_next(struct listing *listing, struct buffer *response,
                                 struct error *error)
{
    char *name;
    TRY(shelf_next_group(log_db(listing->store->log), listing->last, &listing->arena, &name,
                         error));
    listing->feed.state = name != NULL ? FEED_MORE : FEED_ENDED;
    if (name == NULL)
        return STATUS_OK;
    snprintf(listing->last, sizeof listing->last, "%s", name);
    enum status status = describe(listing, name, response, error);
    /* Deleted meanwhile, or not for this caller. */
    return status == STATUS_NOT_FOUND || status == STATUS_FORBIDDEN ? STATUS_OK : status;
}

static enum status next(struct feed *feed, struct buffer *response, struct error *error)
{
    struct listing *listing = (struct listing *)feed;
    const Quipu__V1__ListGroupsRequest *request = listing->request;
    if (request->parked_limit > MAX_PARKED)
        return error_invalid(error, "parked_limit", "must be at most %d", MAX_PARKED);
    if (request->group[0] == '\0' && request->parked_after[0] != '\0')
        return error_invalid(error, "parked_after", "needs a group");
    if (request->group[0] != '\0' && text_check_name(span_text(request->group), error))
        return error_within(error, "group");

    feed->state = FEED_ENDED;
    enum status status = request->group[0] != '\0'
                             ? describe(listing, request->group, response, error)
                             : describe_next(listing, response, error);
    arena_free(&listing->arena);
    return status;
}

struct feed *list_groups_feed(struct store *store, const struct caller *caller,
                              const Quipu__V1__ListGroupsRequest *request, struct arena *arena)
{
    struct listing *listing = arena_allocate(arena, sizeof *listing);
    *listing =
        (struct listing){.feed.next = next, .store = store, .caller = caller, .request = request};
    return &listing->feed;
}
