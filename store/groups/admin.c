#include "base/text.h"
#include "store/groups/flow.h"
#include "store/groups/groups.h"
#include "store/groups/roster.h"
#include "store/parts.h"

/* The most that one request names, and that is released under one hold of the lock. */
enum {
    MAX_RELEASED = 1000
};

typedef enum status change_fn(struct group *group, void *context, struct error *error);

/* Runs `change` under the group's lock, and makes what it wrote durable. */
static enum status change_group(struct store *store, const char *name, change_fn *change,
                                void *context, struct error *error)
{
    if (text_check_name(span_text(name), error) != STATUS_OK)
        return error_within(error, "group");
    struct group *group = roster_enter(store, name);
    enum status status = change(group, context, error);
    roster_leave(group);
    TRY(status);
    return db_sync(log_db(store->log), error);
}

/* These two work without loading the group, so they also mend one that cannot be loaded. */

static enum status read_progress(struct group *group, struct progress *progress,
                                 struct error *error)
{
    struct arena arena = {0};
    Quipu__V1__Query *query;
    struct span runs;
    enum status status = shelf_get_group(&group->shelf, &arena, &query, progress, &runs, error);
    arena_free(&arena);
    return status;
}

static enum status write_and_retire(struct group *group, const struct error *cause,
                                    struct error *error)
{
    enum status status = db_write(group->shelf.batch, DB_LOGGED_AS_BASE, error);
    roster_retire(group, status == STATUS_OK ? cause : error);
    return status;
}

static enum status reset(struct group *group, void *context, struct error *error)
{
    struct progress old;
    TRY(read_progress(group, &old, error));
    uint64_t head = log_head(group->store->log).position;
    struct progress progress = {.frontier = *(uint64_t *)context,
                                .erasures_passed =
                                    old.erasures_passed <= head ? old.erasures_passed : 0};
    shelf_delete_asides(&group->shelf);
    shelf_put_progress(&group->shelf, progress, &(struct tracker){0});
    struct error cause;
    error_describe(&cause, STATUS_GROUP_RESET, "group \"%s\" was reset: join it again",
                   group->name);
    return write_and_retire(group, &cause, error);
}

enum status groups_reset(struct store *store, const Quipu__V1__ResetGroupRequest *request,
                         Quipu__V1__ResetGroupResponse *response, struct error *error)
{
    if (request->start == NULL)
        return error_invalid(error, "start", "is missing: an empty one is the beginning");
    TRY(group_start_position(store, request->start, &response->position, error));
    return change_group(store, request->group, reset, &response->position, error);
}

static enum status forget(struct group *group, void *context, struct error *error)
{
    (void)context;
    struct progress progress;
    if (read_progress(group, &progress, error) == STATUS_NOT_FOUND)
        return STATUS_NOT_FOUND;
    shelf_delete_group(&group->shelf);
    struct error cause;
    error_describe(&cause, STATUS_NOT_FOUND, "group \"%s\" was deleted", group->name);
    return write_and_retire(group, &cause, error);
}

enum status groups_delete(struct store *store, const Quipu__V1__DeleteGroupRequest *request,
                          struct error *error)
{
    return change_group(store, request->group, forget, NULL, error);
}

/* Releasing */

struct release {
    const Quipu__V1__ReleaseParkedRequest *request;
    struct group *group;
    uint64_t count;
    struct term reached;
    bool has_more;
};

static enum status release_one(void *context, struct aside *aside, bool *goes_on,
                               struct error *error)
{
    (void)error;
    struct release *release = context;
    flow_release(release->group, aside, release->request->skip);
    release->reached = aside->term;
    release->has_more = ++release->count % MAX_RELEASED == 0;
    *goes_on = !release->has_more;
    return STATUS_OK;
}

/* With `for_real` false, it only checks that each named stream has a parked event. */
static enum status release_named(struct release *release, bool for_real, struct error *error)
{
    const Quipu__V1__ReleaseParkedRequest *request = release->request;
    const struct term_key *key = log_term_key(release->group->store->log);
    struct aside aside = {0};
    enum status status = STATUS_OK;
    for (size_t i = 0; status == STATUS_OK && i < request->n_streams; i++) {
        struct span stream = span_text(request->streams[i]);
        status = text_check_name(stream, error);
        if (status == STATUS_OK)
            status =
                group_get_aside(release->group, term_of(key, TERM_STREAM, stream), &aside, error);
        if (status == STATUS_OK && aside.kind == ASIDE_PARKED && for_real) {
            flow_release(release->group, &aside, request->skip);
            release->count++;
        }
        if (status == STATUS_OK && aside.kind != ASIDE_PARKED && !for_real)
            status = error_set(error, STATUS_NOT_FOUND, "stream \"%s\" has no parked event",
                               request->streams[i]);
        if (status != STATUS_OK)
            error_within(error, "streams[%zu]", i);
    }
    aside_free(&aside);
    return status;
}

static enum status release_some(struct release *release, struct error *error)
{
    struct group *group = release->group;
    release->has_more = false;
    enum status status = group_load(group, error);
    if (status == STATUS_OK)
        TRY(release_named(release, false, error));
    if (status == STATUS_OK && release->request->all)
        status = shelf_each_aside(&group->shelf, ASIDE_PARKED, release->reached, release_one,
                                  release, error);
    else if (status == STATUS_OK)
        status = release_named(release, true, error);
    if (status == STATUS_OK)
        status = group_save(group, error);
    if (status == STATUS_OK)
        roster_wake(group, NULL, WAKE_ALL);
    else
        roster_retire(group, error);
    return status;
}

/* Lets the members work between pieces, but stays a user, so that the group is loaded once. */
static enum status release_in_pieces(struct group *group, void *context, struct error *error)
{
    struct release *release = context;
    release->group = group;
    do {
        TRY(release_some(release, error));
        pthread_mutex_unlock(&group->lock);
        sched_yield();
        pthread_mutex_lock(&group->lock);
    } while (release->has_more && group->retirement.status == STATUS_OK);
    if (!release->has_more)
        return STATUS_OK;
    *error = group->retirement;
    return error->status;
}

enum status groups_release(struct store *store, const Quipu__V1__ReleaseParkedRequest *request,
                           Quipu__V1__ReleaseParkedResponse *response, struct error *error)
{
    if ((request->n_streams > 0) == (request->all != 0))
        return error_invalid(error, "streams", "name some streams, or set all, but not both");
    if (request->n_streams > MAX_RELEASED)
        return error_invalid(error, "streams", "a request names at most %d", MAX_RELEASED);
    struct release release = {.request = request};
    TRY(change_group(store, request->group, release_in_pieces, &release, error));
    response->released = release.count;
    return STATUS_OK;
}
