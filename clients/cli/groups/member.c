#include "clients/cli/groups/member.h"

#include <signal.h>

#include "clients/cli/event_print.h"
#include "clients/cli/outage.h"
#include "clients/cli/terminal.h"

enum {
    DEFAULT_WINDOW = 100,
    MAX_WINDOW = 10000,
    /* The longest there is. A full pipe is a slow reader, and no reason to repeat or park events.
     */
    ACK_TIMEOUT_MS = 86400000,
    SIGNAL_CHECK_MS = 100
};

struct member {
    struct cli *cli;
    Quipu__V1__Join *join;
    uint64_t events_left;
    struct outage outage;
};

static volatile sig_atomic_t is_interrupted;

static void note_interrupt(int number)
{
    (void)number;
    is_interrupted = true;
}

/* A second signal ends the process at once. */
static void catch_interrupts(void)
{
    struct sigaction action = {.sa_handler = note_interrupt,
                               .sa_flags = (int)(SA_RESTART | SA_RESETHAND)};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

const char *take_window(char *text, void *target, struct arena *arena)
{
    uint64_t window;
    if (take_positive(text, &window, arena) != NULL || window > MAX_WINDOW)
        return "is not a whole number from 1 to 10000";
    *(uint32_t *)target = (uint32_t)window;
    return NULL;
}

static bool goes_on(const struct member *member)
{
    return member->events_left > 0 && !is_interrupted;
}

/* Erasures come last, as the events before them may hold the subject's data. */
static void print_batch(struct output *output, const Quipu__V1__ConsumeResponse *batch,
                        size_t event_count)
{
    size_t again = 0;
    for (size_t i = 0; i < event_count; i++) {
        bool is_again = again < batch->n_redeliveries &&
                        batch->redeliveries[again]->position == batch->events[i]->position;
        event_print_delivery(output, batch->events[i],
                             is_again ? batch->redeliveries[again++]->delivery : 1);
    }
    erasures_print_before(output, &(struct erasures){batch->erasures, batch->n_erasures},
                          UINT64_MAX);
}

static void acknowledge(struct quipu_call *call, const Quipu__V1__ConsumeResponse *batch,
                        size_t event_count)
{
    struct arena arena = {0};
    Quipu__V1__ConsumeRequest answers = QUIPU__V1__CONSUME_REQUEST__INIT;
    answers.acks = arena_new(&arena, event_count, sizeof(uint64_t));
    for (; answers.n_acks < event_count; answers.n_acks++)
        answers.acks[answers.n_acks] = batch->events[answers.n_acks]->position;
    answers.erasure_acks = arena_new(&arena, batch->n_erasures, sizeof(uint64_t));
    for (size_t i = 0; i < batch->n_erasures; i++)
        answers.erasure_acks[answers.n_erasure_acks++] = batch->erasures[i]->position;
    quipu_stream_send(call, &answers);
    arena_free(&arena);
}

static enum status handle(struct member *member, struct quipu_call *call,
                          const Quipu__V1__ConsumeResponse *batch)
{
    size_t count = batch->n_events < member->events_left ? batch->n_events : member->events_left;
    if (count + batch->n_erasures == 0)
        return STATUS_OK;
    print_batch(&member->cli->output, batch, count);
    TRY(output_flush(&member->cli->output, &member->cli->error));
    acknowledge(call, batch, count);
    member->events_left -= count;
    return STATUS_OK;
}

/* One call, until it breaks or the member leaves. */
static enum status consume(struct member *member)
{
    struct quipu_call *call = quipu_consume(member->cli->client, member->join);
    enum status status = STATUS_OK;
    while (status == STATUS_OK && goes_on(member)) {
        if (!quipu_stream_wait(call, SIGNAL_CHECK_MS))
            continue;
        const Quipu__V1__ConsumeResponse *batch = quipu_consume_next(call);
        if (batch == NULL)
            return quipu_stream_finish(call, &member->cli->error);
        outage_end(&member->outage);
        status = handle(member, call, batch);
    }
    quipu_stream_close(call);
    for (struct span unhandled; quipu_stream_next_encoded(call, &unhandled);)
        ;
    enum status left = quipu_stream_finish(call, &member->cli->error);
    if (left != STATUS_OK && member->outage.was_there)
        member->cli->advice = "the last events printed may be delivered again";
    return left != STATUS_OK ? left : status;
}

/* Takes the group's query, if the member has none. */
static enum status look_up(struct member *member)
{
    struct cli *cli = member->cli;
    Quipu__V1__ListGroupsRequest request = QUIPU__V1__LIST_GROUPS_REQUEST__INIT;
    request.group = member->join->group;
    request.parked_limit = 1;
    Quipu__V1__ListGroupsResponse *group;
    TRY(quipu_describe_group(cli->client, &request, &cli->arena, &group, &cli->error));
    if (member->join->query == NULL)
        member->join->query = group->query;
    return STATUS_OK;
}

static enum status join_first(struct member *member)
{
    enum status status = look_up(member);
    if (status == STATUS_NOT_FOUND)
        terminal_say("creating the group '%s'%s", member->join->group,
                     member->join->query == NULL ? ", of all events" : "");
    return status == STATUS_OK || status == STATUS_NOT_FOUND ? consume(member) : status;
}

/* Joining a group that was deleted meanwhile would create it anew, and repeat all its work. */
static enum status join_again(struct member *member)
{
    TRY(look_up(member));
    return consume(member);
}

enum status member_run(struct cli *cli, Quipu__V1__Join *join, uint64_t limit)
{
    struct member member = {.cli = cli, .join = join, .events_left = limit};
    uint32_t window = join->window > 0 ? join->window : DEFAULT_WINDOW;
    join->window = limit < window ? (uint32_t)limit : window;
    join->ack_timeout_ms = ACK_TIMEOUT_MS;
    catch_interrupts();

    enum status status = join_first(&member);
    while (goes_on(&member)) {
        if (status == STATUS_GROUP_RESET)
            terminal_say("the group was reset; joining again");
        else if (!outage_wait(&member.outage, status, &cli->error))
            break;
        status = join_again(&member);
    }
    return status;
}
