/* The commands that change a group. */
#include "clients/c/groups.h"
#include "clients/cli/options.h"

static const char release_details[] =
    "Each event is delivered again with a fresh count of attempts, or with --skip\n"
    "counts as done. Then its stream goes on. 'quipu groups GROUP' lists the events.\n\n"
    "Examples:\n"
    "  quipu groups release mail --all\n"
    "  quipu groups release mail --stream order-17 --skip";

static const char reset_details[] =
    "Moving back repeats the work, and moving forward skips it. Parked events are\n"
    "forgotten, and members are told to join again.\n\n"
    "Examples:\n"
    "  quipu groups reset search --after 0\n"
    "  quipu groups reset mail --from-now";

static const char delete_details[] =
    "Its members stop with an error. The events stay. A member that joins later\n"
    "creates the group anew.\n\n"
    "Example:\n"
    "  quipu groups delete mail";

static void print_outcome(struct cli *cli, const char *group, struct cell outcome)
{
    const struct cell cells[] = {{"group", CELL_TEXT, .text = group}, outcome};
    output_record(&cli->output, cells, COUNT_OF(cells));
}

enum status command_groups_release(struct cli *cli)
{
    Quipu__V1__ReleaseParkedRequest request = QUIPU__V1__RELEASE_PARKED_REQUEST__INIT;
    struct name_list streams = {0};
    const struct option_row rows[] = {
        {"GROUP", EXACTLY_ONCE, take_name, &request.group, "whose events to release"},
        {"--stream NAME", ANY_NUMBER, take_names, &streams, "this stream's parked event"},
        {"--all", AT_MOST_ONCE, take_flag, &request.all, "every parked event"},
        {"--skip", AT_MOST_ONCE, take_flag, &request.skip, "count them as done, with no retry"},
    };
    options_parse(cli, rows, COUNT_OF(rows), release_details);
    if ((streams.count > 0) == request.all)
        usage_fail(cli, "give either --stream or --all");
    request.streams = streams.names;
    request.n_streams = streams.count;

    Quipu__V1__ReleaseParkedResponse *response;
    TRY(quipu_release_parked(cli->client, &request, &cli->arena, &response, &cli->error));
    print_outcome(cli, request.group,
                  (struct cell){"released", CELL_NUMBER, .number = response->released});
    return STATUS_OK;
}

/* The position 0 must be told from none. */
static const char *take_start_position(char *text, void *target, struct arena *arena)
{
    uint64_t **position = target;
    *position = arena_new(arena, 1, sizeof **position);
    return take_number(text, *position, arena);
}

enum status command_groups_reset(struct cli *cli)
{
    Quipu__V1__ResetGroupRequest request = QUIPU__V1__RESET_GROUP_REQUEST__INIT;
    Quipu__V1__GroupStart start = QUIPU__V1__GROUP_START__INIT;
    uint64_t *position = NULL;
    const struct option_row rows[] = {
        {"GROUP", EXACTLY_ONCE, take_name, &request.group, "the group to move"},
        {"--after POSITION", AT_MOST_ONCE, take_start_position, (void *)&position,
         "go on after this position; 0 is the beginning"},
        {"--after-checkpoint C", AT_MOST_ONCE, take_name, &start.after_checkpoint,
         "go on after this checkpoint"},
        {"--from-now", AT_MOST_ONCE, take_flag, &start.from_now, "go on with events yet to come"},
    };
    options_parse(cli, rows, COUNT_OF(rows), reset_details);
    if ((position != NULL) + (start.after_checkpoint[0] != '\0') + start.from_now != 1)
        usage_fail(cli, "give one of --after, --after-checkpoint and --from-now");
    start.after_position = position != NULL ? *position : 0;
    request.start = &start;

    Quipu__V1__ResetGroupResponse *response;
    TRY(quipu_reset_group(cli->client, &request, &cli->arena, &response, &cli->error));
    print_outcome(cli, request.group,
                  (struct cell){"position", CELL_NUMBER, .number = response->position});
    return STATUS_OK;
}

enum status command_groups_delete(struct cli *cli)
{
    Quipu__V1__DeleteGroupRequest request = QUIPU__V1__DELETE_GROUP_REQUEST__INIT;
    const struct option_row rows[] = {
        {"GROUP", EXACTLY_ONCE, take_name, &request.group, "the group to forget"},
    };
    options_parse(cli, rows, COUNT_OF(rows), delete_details);
    TRY(quipu_delete_group(cli->client, &request, &cli->error));
    print_outcome(cli, request.group, (struct cell){"deleted", CELL_BOOLEAN, .boolean = true});
    return STATUS_OK;
}
