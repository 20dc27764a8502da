/* The page for Prometheus. Only the names of groups come from users, and only so many of them. */
#include <microhttpd.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/budget.h"
#include "base/message.h"
#include "base/report.h"
#include "service/counters.h"
#include "service/http/exposition.h"
#include "service/http/routes.h"
#include "store/groups/groups.h"
#include "store/log/commit_counters.h"
#include "store/vitals.h"

enum {
    MAX_GROUPS = 200,
    GROUPS_PATIENCE_MS = 3000
};

static const struct scale LATENCY = {100, 10000000, 1e6};
static const struct scale GROUP_SIZE = {1, 5000, 1};

static const char *const CODES[GRPC_CODE_COUNT] = {
    "OK",        "CANCELLED",      "UNKNOWN",           "INVALID_ARGUMENT",   "DEADLINE_EXCEEDED",
    "NOT_FOUND", "ALREADY_EXISTS", "PERMISSION_DENIED", "RESOURCE_EXHAUSTED", "FAILED_PRECONDITION",
    "ABORTED",   "OUT_OF_RANGE",   "UNIMPLEMENTED",     "INTERNAL",           "UNAVAILABLE",
    "DATA_LOSS", "UNAUTHENTICATED"};

static const char *const OUTCOMES[APPEND_TALLY_COUNT] = {
    [APPENDS_STORED] = "stored",
    [APPENDS_DUPLICATE] = "duplicate",
    [APPENDS_VERSION_CONFLICT] = "version_conflict",
    [APPENDS_CONDITION_FAILED] = "condition_failed",
    [APPENDS_FAILED] = "failed",
};

static void add_resident_memory(struct exposition *page)
{
    char line[128] = "";
    FILE *sizes = fopen("/proc/self/statm", "re");
    if (sizes == NULL)
        return;
    const char *second = fgets(line, sizeof line, sizes) != NULL ? strchr(line, ' ') : NULL;
    if (second != NULL)
        exposition_single(page, "process_resident_memory_bytes", "gauge", "Resident memory.",
                          strtoull(second, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE));
    fclose(sizes);
}

static void add_process(struct exposition *page, const struct page_request *request)
{
    exposition_family(page, "quipu_build_info", "gauge", "The server's version.");
    exposition_sample(page, (struct labels){{{"version", QUIPU_VERSION}}}, 1);
    exposition_single(page, "quipu_serving", "gauge", "1 while health says serving.",
                      request->store != NULL && store_is_healthy(request->store));
    exposition_single(page, "process_start_time_seconds", "gauge", "When the server started.",
                      (uint64_t)request->service->started_at.seconds);
    add_resident_memory(page);
    exposition_single(page, "quipu_memory_budget_bytes", "gauge", "The --memory setting.",
                      budget_total_bytes());
    exposition_single(page, "quipu_waiting_response_bytes", "gauge",
                      "Responses that their clients have not taken.", budget_held_response_bytes());
}

static struct label label_of(const struct method *method)
{
    return (struct label){"method", method->path + 1};
}

static void add_calls(struct exposition *page, const struct service *service)
{
    const struct method *end = service->methods + service->method_count;
    exposition_single(page, "quipu_open_calls", "gauge", "Calls under way.", service->open_calls);
    exposition_family(page, "quipu_calls_total", "counter", "Calls that have ended, by gRPC code.");
    for (const struct method *method = service->methods; method < end; method++)
        for (int code = 0; code < GRPC_CODE_COUNT; code++)
            if (code == 0 || counters_of(method)->by_code[code] > 0)
                exposition_sample(page, (struct labels){{label_of(method), {"code", CODES[code]}}},
                                  counters_of(method)->by_code[code]);
    exposition_family(page, "quipu_call_duration_seconds", "histogram",
                      "From the start of a call until its status was sent.");
    for (const struct method *method = service->methods; method < end; method++)
        exposition_histogram(page, label_of(method), &counters_of(method)->duration_us, LATENCY);
}

static void add_writes(struct exposition *page)
{
    exposition_family(page, "quipu_appends_total", "counter",
                      "Appends by outcome, counting each of a batch.");
    for (int tally = 0; tally < APPEND_TALLY_COUNT; tally++)
        exposition_sample(page, (struct labels){{{"outcome", OUTCOMES[tally]}}},
                          counters_appends((enum append_tally)tally));
    exposition_family(page, "quipu_commit_group_appends", "histogram",
                      "Appends that were committed as one group.");
    exposition_histogram(page, (struct label){0}, &commit_counters.appends, GROUP_SIZE);
    exposition_family(page, "quipu_commit_duration_seconds", "histogram",
                      "Deciding, syncing and indexing a group.");
    exposition_histogram(page, (struct label){0}, &commit_counters.duration_us, LATENCY);
    exposition_single(page, "quipu_write_queue_bytes", "gauge", "Appends that wait or commit.",
                      commit_counters.queued_bytes);
}

static enum status add_store(struct exposition *page, struct store *store, struct arena *arena,
                             struct error *error)
{
    Quipu__V1__InfoResponse info = QUIPU__V1__INFO_RESPONSE__INIT;
    store_describe(store, arena, &info);
    struct vitals vitals;
    TRY(store_vitals(store, &vitals, error));
    const struct {
        const char *name, *type, *help;
        uint64_t value;
    } rows[] = {
        {"quipu_head_position", "gauge", "The position of the last event.", info.head},
        {"quipu_events_total", "counter", "Users' events in the store.", info.events},
        {"quipu_streams", "gauge", "Users' streams.", info.streams},
        {"quipu_subjects", "gauge", "Subjects that have a key.", info.subjects},
        {"quipu_erasures_total", "counter", "Subjects that are erased.", info.erasures},
        {"quipu_disk_used_bytes", "gauge", "The size of the data folder.", info.disk_bytes},
        {"quipu_disk_free_bytes", "gauge", "Free space on its disk.", vitals.free_disk_bytes},
        {"quipu_disk_floor_bytes", "gauge", "Appends are refused below this much free space.",
         vitals.floor_bytes},
        {"quipu_last_backup_timestamp_seconds", "gauge", "When the newest backup was taken, or 0.",
         vitals.last_backup_seconds},
        {"quipu_subscriptions", "gauge", "Open subscriptions.", vitals.subscriptions},
        {"quipu_subscription_lag_events", "gauge",
         "Events of the log after the subscription that is furthest behind.", vitals.lag_events},
        {"quipu_subscription_lag_seconds", "gauge", "The age of the first of those events.",
         vitals.lag_seconds},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        exposition_single(page, rows[i].name, rows[i].type, rows[i].help, rows[i].value);
    return STATUS_OK;
}

/* Groups */

typedef Quipu__V1__ListGroupsResponse group_listing;

struct listed_groups {
    const group_listing *items[MAX_GROUPS];
    size_t count;
    bool is_cut_short;
};

static enum status list_groups(const struct page_request *asked, struct arena *arena,
                               struct listed_groups *groups, struct error *error)
{
    Quipu__V1__ListGroupsRequest request = QUIPU__V1__LIST_GROUPS_REQUEST__INIT;
    request.parked_limit = 1;
    struct feed *feed = list_groups_feed(asked->store, asked->caller, &request, arena);
    int64_t deadline_ms = monotonic_ms() + GROUPS_PATIENCE_MS;
    struct buffer response = {0};
    enum status status = STATUS_OK;
    while (status == STATUS_OK && feed->state != FEED_ENDED && !groups->is_cut_short) {
        buffer_clear(&response);
        status = feed->next(feed, &response, error);
        if (status != STATUS_OK || response.size == 0)
            continue;
        groups->is_cut_short = groups->count == MAX_GROUPS || monotonic_ms() > deadline_ms;
        if (!groups->is_cut_short)
            groups->items[groups->count++] =
                message_unpack(&quipu__v1__list_groups_response__descriptor, buffer_span(&response),
                               arena, SIZE_MAX);
    }
    buffer_free(&response);
    return status;
}

_Static_assert(sizeof(size_t) == sizeof(uint64_t), "`n_members` is read like the other counts");

static const struct {
    const char *name, *help;
    size_t offset;
} GROUP_GAUGES[] = {
    {"quipu_group_lag_events", "A group's events that are not done.",
     offsetof(group_listing, lag_events)},
    {"quipu_group_lag_seconds", "The age of its oldest event that is neither done nor held.",
     offsetof(group_listing, lag_seconds)},
    {"quipu_group_parked_events", "Its parked events.", offsetof(group_listing, parked_count)},
    {"quipu_group_pending_erasures", "Erasures that it has not acknowledged.",
     offsetof(group_listing, erasures_pending)},
    {"quipu_group_members", "Its members.", offsetof(group_listing, n_members)},
};

static enum status add_groups(struct exposition *page, const struct page_request *request,
                              struct arena *arena, struct error *error)
{
    struct listed_groups groups = {0};
    TRY(list_groups(request, arena, &groups, error));
    exposition_single(page, "quipu_groups_truncated", "gauge",
                      "1 if some groups are left out of these metrics.", groups.is_cut_short);
    for (size_t gauge = 0; gauge < COUNT_OF(GROUP_GAUGES); gauge++) {
        exposition_family(page, GROUP_GAUGES[gauge].name, "gauge", GROUP_GAUGES[gauge].help);
        for (size_t i = 0; i < groups.count; i++) {
            uint64_t value;
            memcpy(&value, (const char *)groups.items[i] + GROUP_GAUGES[gauge].offset,
                   sizeof value);
            exposition_sample(page, (struct labels){{{"group", groups.items[i]->group}}}, value);
        }
    }
    return STATUS_OK;
}

unsigned page_metrics(const struct page_request *request, struct buffer *body)
{
    struct exposition page = {.text = body};
    add_process(&page, request);
    add_calls(&page, request->service);
    add_writes(&page);

    /* A damaged store is when the other metrics are needed most. */
    struct arena arena = {0};
    struct error error;
    if (request->store != NULL && (add_store(&page, request->store, &arena, &error) != STATUS_OK ||
                                   add_groups(&page, request, &arena, &error) != STATUS_OK))
        report(REPORT_ERROR, "some metrics are left out: %s", error.message);
    arena_free(&arena);
    return MHD_HTTP_OK;
}
