#include "base/text.h"
#include "store/groups/member.h"
#include "store/groups/roster.h"
#include "store/parts.h"
#include "store/privacy/erasure.h"
#include "store/read/bounds.h"

enum {
    MAX_MEMBERS = 1000
};

static enum status take_settings(struct consumer *member, const Quipu__V1__Join *join,
                                 struct error *error)
{
    if (text_check_name(span_text(join->group), error) != STATUS_OK)
        return error_within(error, "group");
    if (join->member[0] != '\0' && text_check_name(span_text(join->member), error) != STATUS_OK)
        return error_within(error, "member");
    member->name = join->member;
    member->joined_at = instant_now();
    TRY(bounds_setting(join->window, "window", 1, 100, 10000, &member->window, error));
    TRY(bounds_setting(join->ack_timeout_ms, "ack_timeout_ms", 100, 30000, 86400000,
                       &member->ack_timeout_ms, error));
    TRY(bounds_setting(join->max_attempts, "max_attempts", 1, 10, UINT8_MAX, &member->max_attempts,
                       error));
    TRY(bounds_setting(join->backoff_ms, "backoff_ms", 1, 1000, 3600000, &member->backoff_ms,
                       error));
    TRY(bounds_heartbeat(join->heartbeat_ms, &member->heartbeat_ms, error));
    member->shape =
        (struct shape){.audience.withhold = join->withhold_personal, .is_raw = join->raw};
    return shape_set_caps(&member->shape, join->max_versions, join->n_max_versions, &member->arena,
                          error);
}

static enum status create(struct group *group, const Quipu__V1__Join *join, struct error *error)
{
    struct progress progress = {0};
    TRY(group_start_position(group->store, join->start, &progress.frontier, error));
    progress.erasures_passed = progress.frontier;

    Quipu__V1__QueryItem item = QUIPU__V1__QUERY_ITEM__INIT;
    Quipu__V1__Query query = QUIPU__V1__QUERY__INIT;
    item.stream = join->stream;
    query.items = &(Quipu__V1__QueryItem *){&item};
    query.n_items = join->stream[0] != '\0';
    shelf_put_query(&group->shelf, query.n_items > 0 || join->query == NULL ? &query : join->query);
    shelf_put_progress(&group->shelf, progress, &group->tracker);
    TRY(db_write(group->shelf.batch, DB_LOGGED_AS_BASE, error));
    return group_load(group, error);
}

static enum status admit(struct group *group, const Quipu__V1__Join *join,
                         const struct query *query, struct error *error)
{
    enum status status = group_load(group, error);
    if (status == STATUS_NOT_FOUND && !join->must_exist)
        status = create(group, join, error);
    if (status != STATUS_OK) {
        roster_retire(group, error);
        return status;
    }
    if (!query_equals(&group->query, query))
        return error_set(error, STATUS_GROUP_DIFFERS,
                         "group \"%s\" was created with another query: use that, or another name",
                         group->name);
    if (group->member_count >= MAX_MEMBERS)
        return error_set(error, STATUS_OVERLOADED, "a group has at most %d members", MAX_MEMBERS);
    return STATUS_OK;
}

enum status member_join(struct consumer *member, const Quipu__V1__Join *join, struct error *error)
{
    struct store *store = member->store;
    struct start start;
    struct start_request selection = {join->stream, join->query, .after_checkpoint = ""};
    TRY(take_settings(member, join, error));
    TRY(bounds_start(store, member->caller, &selection, &member->arena, &start, error));
    if (caller_check_covers(member->caller, &start.query, error) != STATUS_OK)
        return error_within(error, "query");

    struct group *group = roster_enter(store, join->group);
    enum status status = admit(group, join, &start.query, error);
    if (status == STATUS_OK) {
        member->erasures_sent = group->progress.erasures_passed;
        roster_add(group, member);
    }
    roster_leave(group);
    TRY(status);

    member->erasures = erasures_query(store, &member->arena);
    struct query *either = arena_allocate(&member->arena, sizeof *either);
    *either = query_either(&start.query, &member->erasures, &member->arena);
    member->watch =
        watch_start(log_watches(store->log), either, member->feed.wake, member->feed.context);
    return STATUS_OK;
}
