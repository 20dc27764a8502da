#include <inttypes.h>

#include "clients/c/groups.h"
#include "clients/cli/json_line.h"
#include "clients/cli/list.h"
#include "clients/cli/options.h"
#include "clients/cli/terminal.h"

enum {
    DEFAULT_PARKED = 100,
    PAGE_PARKED = 1000
};

static const char details[] =
    "The lag is how many events are not done, and how old the oldest is that could be\n"
    "delivered. Held events are parked, or wait behind one that is parked or slow.\n"
    "'quipu subscribe --group NAME' creates a group, and consumes from it.\n"
    "See also 'quipu groups release', 'quipu groups reset' and 'quipu groups delete'.\n\n"
    "Examples:\n"
    "  quipu groups\n"
    "  quipu groups mail";

static void add_query_item(struct buffer *json, const Quipu__V1__QueryItem *item)
{
    struct buffer members = {0};
    const char *const names[] = {"stream", "category"};
    const char *const values[] = {item->stream, item->category};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (values[i][0] == '\0')
            continue;
        buffer_printf(&members, ",\"%s\":", names[i]);
        json_add_string(&members, span_text(values[i]));
    }
    json_line_add_texts(&members, "types", item->types, item->n_types);
    json_line_add_texts(&members, "tags", item->tags, item->n_tags);
    buffer_printf(json, "{%s}", members.size > 0 ? buffer_text(&members) + 1 : "");
    buffer_free(&members);
}

static const char *query_json(const Quipu__V1__Query *query, struct buffer *json)
{
    buffer_add_text(json, "{\"items\":[");
    for (size_t i = 0; query != NULL && i < query->n_items; i++) {
        buffer_add_text(json, i > 0 ? "," : "");
        add_query_item(json, query->items[i]);
    }
    buffer_add_text(json, "]}");
    return buffer_text(json);
}

/* As JSON, the object is left open. */
static void print_summary(struct output *output, const Quipu__V1__ListGroupsResponse *group)
{
    struct buffer query = {0};
    const struct cell cells[] = {
        {"group", CELL_TEXT, .text = group->group},
        {"query", output->as_table ? CELL_TEXT : CELL_JSON,
         .text = query_json(group->query, &query)},
        {"member_count", CELL_NUMBER, .number = group->n_members},
        {"lag_events", CELL_NUMBER, .number = group->lag_events},
        {"lag_is_estimate", CELL_BOOLEAN, .boolean = group->lag_is_estimate},
        {"lag_seconds", CELL_NUMBER, .number = group->lag_seconds},
        {"parked_count", CELL_NUMBER, .number = group->parked_count},
        {"held_events", CELL_NUMBER, .number = group->held_events},
        {"erasures_passed_position", CELL_NUMBER, .number = group->erasures_passed_position},
        {"erasures_pending", CELL_NUMBER, .number = group->erasures_pending},
    };
    if (output->as_table)
        output_record(output, cells, COUNT_OF(cells));
    else
        cells_add_json(&output->lines, cells, COUNT_OF(cells));
    buffer_free(&query);
}

static void print_row(struct output *output, const Quipu__V1__ListGroupsResponse *group)
{
    struct buffer lag = {0};
    buffer_printf(&lag, "%s%" PRIu64, group->lag_is_estimate ? "~" : "", group->lag_events);
    const struct cell cells[] = {
        {"group", CELL_TEXT, .text = group->group},
        {"members", CELL_NUMBER, .number = group->n_members},
        {"lag_events", CELL_TEXT, .text = buffer_text(&lag)},
        {"lag_seconds", CELL_NUMBER, .number = group->lag_seconds},
        {"parked", CELL_NUMBER, .number = group->parked_count},
        {"held", CELL_NUMBER, .number = group->held_events},
        {"erasures_pending", CELL_NUMBER, .number = group->erasures_pending},
    };
    output_row(output, cells, COUNT_OF(cells));
    buffer_free(&lag);
}

static enum status print_all(struct cli *cli, Quipu__V1__ListGroupsRequest *request)
{
    struct output *output = &cli->output;
    request->parked_limit = 1;
    struct quipu_call *call = quipu_list_groups(cli->client, request);
    for (const Quipu__V1__ListGroupsResponse *group;
         (group = quipu_list_groups_next(call)) != NULL;) {
        if (output->as_table) {
            print_row(output, group);
        } else {
            print_summary(output, group);
            buffer_add_text(&output->lines, "}\n");
        }
    }
    TRY(quipu_stream_finish(call, &cli->error));
    if (output->as_table && output->table.column_count == 0)
        terminal_say("no groups");
    return STATUS_OK;
}

/* The row of a table of its own, or the element of a JSON array. */
static void print_element(struct output *output, size_t index, const struct cell *cells,
                          size_t count)
{
    if (output->as_table) {
        if (index == 0)
            output_next_table(output);
        output_row(output, cells, count);
        return;
    }
    buffer_add_text(&output->lines, index > 0 ? "," : "");
    cells_add_json(&output->lines, cells, count);
    buffer_add_byte(&output->lines, '}');
}

static void print_member(struct output *output, size_t index, const Quipu__V1__Member *member)
{
    const struct cell cells[] = {
        {"member", CELL_TEXT, .text = member->name},
        {"joined_at", CELL_TIME, .time = member->joined_at},
        {"window", CELL_NUMBER, .number = member->window},
        {"unanswered", CELL_NUMBER, .number = member->unanswered},
    };
    print_element(output, index, cells, COUNT_OF(cells));
}

static void print_parked(struct output *output, size_t index, const Quipu__V1__ParkedEvent *event)
{
    const struct cell cells[] = {
        {"position", CELL_NUMBER, .number = event->position},
        {"stream", CELL_TEXT, .text = event->stream},
        {"version", CELL_NUMBER, .number = event->version},
        {"type", CELL_TEXT, .text = event->type},
        {"attempts", CELL_NUMBER, .number = event->attempts},
        {"timed_out", CELL_BOOLEAN, .boolean = event->timed_out},
        {"parked_at", CELL_TIME, .time = event->parked_at},
    };
    print_element(output, index, cells, COUNT_OF(cells));
}

/* Gathers up to `limit` parked events into one response. */
static enum status describe(struct cli *cli, Quipu__V1__ListGroupsRequest *request, uint64_t limit,
                            Quipu__V1__ListGroupsResponse **group)
{
    Quipu__V1__ParkedEvent **parked = NULL;
    size_t count = 0;
    do {
        request->parked_limit =
            limit - count < PAGE_PARKED ? (uint32_t)(limit - count) : PAGE_PARKED;
        TRY(quipu_describe_group(cli->client, request, &cli->arena, group, &cli->error));
        for (size_t i = 0; i < (*group)->n_parked; i++) {
            parked = list_grow(&cli->arena, parked, count);
            parked[count++] = (*group)->parked[i];
            request->parked_after = (*group)->parked[i]->stream;
        }
    } while (count < limit && (*group)->n_parked == request->parked_limit);
    (*group)->parked = parked;
    (*group)->n_parked = count;
    return STATUS_OK;
}

static void add_if_json(struct output *output, const char *text)
{
    buffer_add_text(&output->lines, output->as_table ? "" : text);
}

static enum status print_one(struct cli *cli, Quipu__V1__ListGroupsRequest *request, uint64_t limit)
{
    struct output *output = &cli->output;
    Quipu__V1__ListGroupsResponse *group;
    TRY(describe(cli, request, limit, &group));
    print_summary(output, group);
    add_if_json(output, ",\"members\":[");
    for (size_t i = 0; i < group->n_members; i++)
        print_member(output, i, group->members[i]);
    add_if_json(output, "],\"parked\":[");
    for (size_t i = 0; i < group->n_parked; i++)
        print_parked(output, i, group->parked[i]);
    add_if_json(output, "]}\n");
    TRY(output_flush(output, &cli->error));
    if (group->n_parked == limit && group->parked_count > limit)
        terminal_say("%zu of %" PRIu64 " parked events are shown; raise --limit for more",
                     group->n_parked, group->parked_count);
    return STATUS_OK;
}

enum status command_groups(struct cli *cli)
{
    Quipu__V1__ListGroupsRequest request = QUIPU__V1__LIST_GROUPS_REQUEST__INIT;
    uint64_t limit = 0;
    const struct option_row rows[] = {
        {"GROUP", AT_MOST_ONCE, take_name, &request.group,
         "only this group, with its members and parked events"},
        {"--limit N", AT_MOST_ONCE, take_positive, &limit,
         "at most this many parked events; default: 100"},
    };
    options_parse(cli, rows, COUNT_OF(rows), details);
    if (request.group[0] != '\0')
        return print_one(cli, &request, limit > 0 ? limit : DEFAULT_PARKED);
    if (limit > 0)
        usage_fail(cli, "--limit needs a GROUP");
    return print_all(cli, &request);
}
