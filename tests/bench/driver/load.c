/* Targets are numbered across slots and rounds, and take the streams in turn. So the streams
 * interleave, and each belongs to one slot, which knows its version without asking. */
#include "tests/bench/driver/load.h"

#include <err.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/arena.h"
#include "base/buffer.h"
#include "base/memory.h"

enum {
    APPENDS_PER_FILL = 1000
};

/* A prime: loads visit every stream once a pass, in an order unlike the one of writing. */
static const uint64_t LOAD_STRIDE = 2654435761;

struct slot {
    struct operation operation;
    uint64_t round;
    double started;
};

struct generator {
    const struct system *system;
    const struct load *load;
    void *client;
    struct slot *slots;
    uint64_t *appends;   /* by stream, if they are picked at random; that takes a single slot */
    uint64_t *positions; /* by stream: the last that an append has got */
    struct arena arena;
};

struct generator *generator_open(const struct system *system, const char *address,
                                 const struct load *load)
{
    size_t targets = load->action == ACTION_FILL ? APPENDS_PER_FILL : 1;
    if (load->streams % (load->in_flight * targets) != 0)
        errx(2, "the number of streams must be a multiple of %zu", load->in_flight * targets);

    struct generator *generator = memory_new(1, sizeof *generator);
    *generator = (struct generator){system, load, .client = system->open(address, load)};
    generator->slots = arena_new(&generator->arena, load->in_flight, sizeof(struct slot));
    if (load->action == ACTION_APPEND)
        generator->positions = arena_new(&generator->arena, load->streams, sizeof(uint64_t));
    if (load->is_random)
        generator->appends = arena_new(&generator->arena, load->streams, sizeof(uint64_t));
    for (size_t i = 0; i < load->in_flight; i++) {
        generator->slots[i].operation = (struct operation){
            .slot = i,
            .targets = arena_new(&generator->arena, targets, sizeof(struct target)),
            .target_count = targets,
            .is_upcast = load->is_upcast};
    }
    return generator;
}

/* Of the streams that one slot's target takes, each comes once a pass. Where it starts among them
 * differs, so that streams which began together are not written together again. */
static uint64_t stream_in_turn(uint64_t number, const struct generator *generator)
{
    uint64_t streams = generator->load->streams;
    uint64_t lanes = generator->load->in_flight * generator->slots->operation.target_count;
    uint64_t shift = events_scatter(number / streams * lanes + number % lanes) % (streams / lanes);
    return (number + shift * lanes) % streams;
}

static void aim(struct target *target, uint64_t number, const struct generator *generator)
{
    const struct load *load = generator->load;
    target->stream = load->is_random ? events_scatter(number) % load->streams
                                     : stream_in_turn(number, generator);
    uint64_t appends =
        load->is_random ? generator->appends[target->stream]++ : number / load->streams;
    if (load->action == ACTION_LOAD)
        target->stream = number % load->streams * LOAD_STRIDE % load->streams;
    if (load->subjects > 0) {
        /* An append is for anyone. Otherwise a stream has one subject, and all get as many. */
        uint64_t choice =
            load->action == ACTION_APPEND ? events_scatter(number) : target->stream * LOAD_STRIDE;
        events_name_subject(load->first_subject + choice % load->subjects, target->subject);
    }
    if (load->action == ACTION_APPEND)
        target->position = generator->positions[target->stream];
    target->stream += load->first_stream;
    target->version = appends * load->events;
    events_name_stream(target->stream, target->name);
}

static void start(struct generator *generator, struct slot *slot)
{
    struct operation *operation = &slot->operation;
    uint64_t number = slot->round++ * generator->load->in_flight + operation->slot;
    for (size_t i = 0; i < operation->target_count; i++)
        aim(&operation->targets[i], number * operation->target_count + i, generator);
    operation->events = 0;
    operation->last_position = 0;
    slot->started = seconds_now();
    generator->system->start(generator->client, operation);
}

void operation_receive(struct operation *operation, uint64_t position, struct span data)
{
    if (position <= operation->last_position)
        errx(1, "position %" PRIu64 " came after %" PRIu64, position, operation->last_position);
    bool has_its_size =
        operation->is_upcast ? data.size > EVENT_DATA_BYTES : data.size == EVENT_DATA_BYTES;
    if (!has_its_size || data.data[0] != '{')
        errx(1, "the event at position %" PRIu64 " is not the one expected", position);
    operation->last_position = position;
    operation->events++;
}

static struct slot *finish(struct generator *generator)
{
    const struct operation *operation = generator->system->finish(generator->client);
    uint64_t expected = operation->target_count * generator->load->events;
    if (operation->events != expected)
        errx(1, "counted %" PRIu64 " events in place of %" PRIu64, operation->events, expected);
    if (generator->load->action == ACTION_APPEND)
        generator->positions[operation->targets->stream - generator->load->first_stream] =
            operation->last_position;
    return &generator->slots[operation->slot];
}

struct measurement generator_run(struct generator *generator, uint64_t rounds, double seconds)
{
    struct measurement measurement = measurement_begin();
    size_t busy = generator->load->in_flight;
    for (size_t i = 0; i < busy; i++)
        start(generator, &generator->slots[i]);
    do {
        struct slot *slot = finish(generator);
        double now = seconds_now();
        *BUFFER_PUSH(&measurement.latencies, double) = now - slot->started;
        measurement.events += slot->operation.events;
        measurement.seconds = now - measurement.began;
        if (slot->round < rounds || measurement.seconds < seconds)
            start(generator, slot);
        else
            busy--;
    } while (busy > 0);
    return measurement;
}

void generator_close(struct generator *generator)
{
    generator->system->close(generator->client);
    arena_free(&generator->arena);
    free(generator);
}
