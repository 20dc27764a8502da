#include "store/groups/group.h"

#include "store/parts.h"
#include "store/read/bounds.h"

static size_t filter_bit(struct term stream)
{
    return term_bucket(stream) % ASIDE_FILTER_BITS;
}

static void add_to_filter(struct group *group, struct term stream)
{
    group->aside_filter[filter_bit(stream) / 8] |= 1U << filter_bit(stream) % 8;
}

static enum status note_aside(void *context, struct aside *aside, bool *goes_on,
                              struct error *error)
{
    struct group *group = context;
    /* Such a stream would never come level with the frontier, and be refilled for ever. */
    if (aside->after > group->progress.frontier)
        return shelf_damaged(&group->shelf, error);
    add_to_filter(group, aside->term);
    *goes_on = true;
    return STATUS_OK;
}

static enum status track_runs(struct group *group, struct scan *scan, struct span runs,
                              struct error *error)
{
    const struct term_key *key = log_term_key(group->store->log);
    for (struct run run = {0}; run_next(&runs, &run); tracker_pass(&group->tracker)) {
        scan_skip(scan, run.first - 1);
        for (const struct entry *entry; scan->window.after < run.last;) {
            TRY(scan_find(scan, &entry, error));
            if (entry == NULL || tracker_room(&group->tracker) == 0)
                return record_damaged(run.last, error);
            tracker_add(&group->tracker, entry->position, term_of(key, TERM_STREAM, entry->stream),
                        run.attempts, SIZE_MAX);
        }
    }
    return STATUS_OK;
}

enum status group_load(struct group *group, struct error *error)
{
    if (group->is_loaded)
        return STATUS_OK;
    struct log *log = group->store->log;
    Quipu__V1__Query *query;
    struct span runs;
    TRY(shelf_get_group(&group->shelf, &group->arena, &query, &group->progress, &runs, error));
    TRY(query_build(query, log_term_key(log), &group->arena, &group->query, error));
    if (group->progress.frontier > log_head(log).position)
        return error_set(error, STATUS_HISTORY_CHANGED,
                         "group \"%s\" has got further than the log: reset or delete it",
                         group->name);

    struct scan scan = {.log = log, .query = &group->query, .window.to = group->progress.frontier};
    enum status status = track_runs(group, &scan, runs, error);
    scan_rest(&scan);
    TRY(status);
    struct term first = {0};
    if (group->progress.parked_count > 0)
        TRY(shelf_each_aside(&group->shelf, ASIDE_PARKED, first, note_aside, group, error));
    if (group->progress.behind_count > 0)
        TRY(shelf_each_aside(&group->shelf, ASIDE_BEHIND, first, note_aside, group, error));
    group->is_loaded = true;
    return STATUS_OK;
}

enum status group_save(struct group *group, struct error *error)
{
    if (!group->is_unsaved)
        return STATUS_OK;
    group->is_unsaved = false;
    /* Progress is written whole each time, but asides only as they change. */
    bool is_base = group->unsaved_asides.count > 0;
    term_map_clear(&group->unsaved_asides);
    shelf_put_progress(&group->shelf, group->progress, &group->tracker);
    return db_write(group->shelf.batch, is_base ? DB_LOGGED_AS_BASE : DB_LOGGED, error);
}

enum status group_start_position(struct store *store, const Quipu__V1__GroupStart *start,
                                 uint64_t *position, struct error *error)
{
    *position = 0;
    if (start == NULL)
        return STATUS_OK;
    if (start->from_now && (start->after_position > 0 || start->after_checkpoint[0] != '\0'))
        return error_invalid(error, "start.from_now", "cannot be set together with another start");
    struct start_request request = {.stream = "",
                                    .after_position = start->after_position,
                                    .after_checkpoint = start->after_checkpoint};
    struct start found;
    if (bounds_start(store, &CALLER_TRUSTED, &request, NULL, &found, error) != STATUS_OK)
        return error_within(error, "start");
    *position = start->from_now ? found.head.position : found.after;
    return STATUS_OK;
}

enum status group_get_aside(struct group *group, struct term stream, struct aside *aside,
                            struct error *error)
{
    aside->kind = ASIDE_NONE;
    if (group->progress.parked_count + group->progress.behind_count == 0 ||
        (group->aside_filter[filter_bit(stream) / 8] >> filter_bit(stream) % 8 & 1) == 0)
        return STATUS_OK;
    if (term_map_find(&group->unsaved_asides, stream) != NULL)
        TRY(group_save(group, error));
    return shelf_get_aside(&group->shelf, stream, aside, error);
}

void group_set_aside(struct group *group, struct aside *aside, enum aside_kind kind)
{
    struct progress *progress = &group->progress;
    progress->parked_count += (kind == ASIDE_PARKED) - (aside->kind == ASIDE_PARKED);
    progress->behind_count += (kind == ASIDE_BEHIND) - (aside->kind == ASIDE_BEHIND);
    if (aside->kind != ASIDE_NONE && aside->kind != kind)
        shelf_delete_aside(&group->shelf, aside->kind, aside->term);
    aside->kind = kind;
    if (kind != ASIDE_NONE)
        shelf_put_aside(&group->shelf, aside);
    add_to_filter(group, aside->term);
    *term_map_at(&group->unsaved_asides, aside->term) = true;
    group->is_unsaved = true;
}
