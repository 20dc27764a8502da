/* The places from which readers go on. The first byte chooses what the rest is: a checkpoint or a
 * snapshot token, damage to a true one, a snapshot's stored body, or a group's stored state. */
#include "base/message.h"
#include "store/groups/shelf.h"
#include "store/snapshots/body.h"
#include "store/snapshots/token.h"
#include "tests/fuzz/harness/fixture.h"

static struct store *store;

static char *true_checkpoint(uint64_t position, struct arena *arena)
{
    struct head head = log_head(store->log);
    char *text = arena_allocate(arena, CHECKPOINT_TEXT_BYTES);
    CHECK_OK(checkpoint_at(store->log, position, &head, text, &error));
    return text;
}

/* Its position, or -1 if the store never gave it. */
static int64_t look_up(const char *text, struct arena *arena)
{
    int64_t position = (int64_t)log_head(store->log).position;
    while (position >= 0 && strcmp(text, true_checkpoint((uint64_t)position, arena)) != 0)
        position--;
    return position;
}

static void check_checkpoint(const char *text, struct arena *arena)
{
    struct head head = log_head(store->log);
    uint64_t position;
    bool is_taken = !is_refused(checkpoint_resolve(store->log, text, &head, &position, &error));
    CHECK(look_up(text, arena) == (is_taken ? (int64_t)position : -1));
}

static struct start start_of_read(struct arena *arena)
{
    struct start start;
    CHECK_OK(bounds_start(store, &CALLER_TRUSTED,
                          &(struct start_request){.stream = "order-1", .after_checkpoint = ""},
                          arena, &start, &error));
    return start;
}

static void check_token(const char *text, struct arena *arena)
{
    struct start start = start_of_read(arena);
    char ours[TOKEN_TEXT_BYTES];
    token_format(&start, text[0] == 'w', ours);
    int64_t head = strncmp(text, ours, TOKEN_CHECKPOINT_OFFSET) == 0
                       ? look_up(text + TOKEN_CHECKPOINT_OFFSET, arena)
                       : -1;
    struct token token;
    if (is_refused(token_resolve(store->log, text, &start, &token, &error)))
        CHECK(head == -1);
    else
        CHECK(head == (int64_t)token.head && token.withheld == (text[0] == 'w'));
}

static void fuzz_text(struct span input, struct arena *arena)
{
    check_checkpoint(arena_text(arena, input), arena);
    check_token(arena_text(arena, input), arena);
}

static void fuzz_damaged_text(struct span input, struct arena *arena)
{
    struct start start = start_of_read(arena);
    char token[TOKEN_TEXT_BYTES];
    token_format(&start, take_choice(&input, 2) == 1, token);
    struct buffer text = {0};
    buffer_add(&text, span_of(token, take_choice(&input, 2) * TOKEN_CHECKPOINT_OFFSET));
    buffer_add_text(&text, true_checkpoint(take_choice(&input, start.head.position + 1), arena));
    damage(&text, input);
    fuzz_text(buffer_span(&text), arena);
    buffer_free(&text);
}

/* Taken as stored, it opens only if it has no subjects. Taken as new, it comes back from its box.
 */
static void fuzz_snapshot_body(struct span input, struct arena *arena)
{
    (void)arena;
    static const struct body_key name = {{1}};
    struct body body;
    if (!body_read(input, &body))
        return;
    struct buffer state = {0};
    struct buffer stored = {0};
    CHECK(is_refused(body_open(&body, &name, store->keys, &state, &error)) ==
          (body.slots.size > 0));
    if (!is_refused(body_seal(&body, &name, store->keys, &stored, &error))) {
        struct body again;
        state.size = 0;
        CHECK(body_read(buffer_span(&stored), &again) && again.last_erasure == body.last_erasure);
        CHECK_OK(body_open(&again, &name, store->keys, &state, &error));
        CHECK(span_equals(buffer_span(&state), body.state));
    }
    buffer_free(&state);
    buffer_free(&stored);
}

/* The query, the progress, a parked aside and one that is behind, each after its length. */
static void put_group(struct span values, struct arena *arena)
{
    static const struct {
        const char *key, *stream;
    } places[] = {{"Qg", NULL}, {"Sg", NULL}, {"Pg", "order-1"}, {"Bg", "order-2"}};
    struct db_batch *batch = db_batch_new(log_db(store->log));
    struct buffer key = {0};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        struct span value = arena_copy(arena, (struct span){0});
        if (!wire_read_bytes(&values, &value) && places[i].stream != NULL)
            break;
        key.size = 0;
        buffer_add_text(&key, places[i].key);
        if (places[i].stream != NULL) {
            struct term term =
                term_of(log_term_key(store->log), TERM_STREAM, span_text(places[i].stream));
            buffer_add_byte(&key, 0);
            buffer_add(&key, span_of(&term, sizeof term));
        }
        db_put(batch, FAMILY_GROUPS, buffer_span(&key), value);
    }
    CHECK_OK(db_write(batch, DB_LOGGED, &error));
    db_batch_free(batch);
    buffer_free(&key);
}

/* Whatever it holds, the group gives an error or events of the log, and can be deleted. */
static void fuzz_group_state(struct span input, struct arena *arena)
{
    put_group(input, arena);
    Quipu__V1__ListGroupsRequest list = QUIPU__V1__LIST_GROUPS_REQUEST__INIT;
    list.group = "g";
    drain(list_groups_feed(store, &CALLER_TRUSTED, &list, arena),
          &quipu__v1__list_groups_response__descriptor, arena);

    Quipu__V1__Join join = QUIPU__V1__JOIN__INIT;
    Quipu__V1__ConsumeRequest request = QUIPU__V1__CONSUME_REQUEST__INIT;
    join.group = "g";
    request.join = &join;
    struct buffer requests = {0};
    message_pack_field(1, &request, &requests);
    const Quipu__V1__ConsumeResponse *got = consume(buffer_span(&requests), arena);
    for (size_t i = 0; got != NULL && i < got->n_events; i++)
        CHECK(got->events[i]->position <= log_head(store->log).position);
    buffer_free(&requests);
    delete_groups(arena);
}

void fuzz(struct span input, struct arena *arena)
{
    static void (*const kinds[])(struct span, struct arena *) = {
        fuzz_text, fuzz_damaged_text, fuzz_snapshot_body, fuzz_group_state};
    store = fixture_store();
    size_t kind = take_choice(&input, COUNT_OF(kinds));
    kinds[kind](input, arena);
}
