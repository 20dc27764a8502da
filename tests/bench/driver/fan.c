#include "tests/bench/driver/fan.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/json.h"
#include "base/memory.h"
#include "clients/c/events.h"
#include "tests/bench/driver/calls.h"
#include "tests/bench/driver/measurement.h"
#include "tests/bench/driver/requests.h"

enum {
    APPENDS_PER_SECOND = 5000,
    WARM_UP_APPENDS = 2500
};

struct append {
    struct call call;
    double sent;
};

struct fan {
    const struct load *load;
    struct calls *calls;
    struct arena arena;
    struct append *appends; /* by number, which is also the event's id */
    uint64_t sent;
    uint64_t answered;
    uint64_t responses;
    struct measurement measurement;
};

static bool follows_own_stream(const struct load *load)
{
    return load->in_flight == load->streams;
}

static void take_deliveries(void *context, struct span bytes, struct arena *arena)
{
    (void)arena;
    struct fan *fan = context;
    double now = seconds_now();
    fan->responses++;
    for (struct quipu_event event; quipu_event_next(&bytes, &event);) {
        uint64_t number;
        if (!json_uint64(event.id, &number) || number >= fan->sent)
            errx(1, "quipu: an event came that was not sent");
        *BUFFER_PUSH(&fan->measurement.latencies, double) = now - fan->appends[number].sent;
        fan->measurement.events++;
    }
}

static void take_answer(void *context, struct span bytes, struct arena *arena)
{
    (void)context;
    calls_unpack(&quipu__v1__append_response__descriptor, bytes, arena);
}

static const struct method subscribing = {"/quipu.v1.EventStore/Subscribe", take_deliveries,
                                          .streams = true};
static const struct method appending = {APPEND_PATH, take_answer, .streams = false};

static void subscribe(struct fan *fan, struct call *subscribers)
{
    for (size_t i = 0; i < fan->load->in_flight; i++) {
        char stream[STREAM_NAME_BYTES] = "";
        if (follows_own_stream(fan->load))
            events_name_stream(i, stream);
        Quipu__V1__SubscribeRequest request = QUIPU__V1__SUBSCRIBE_REQUEST__INIT;
        request.stream = stream;
        calls_start(fan->calls, &subscribers[i], &subscribing, fan, &request);
    }
    while (fan->responses < fan->load->in_flight)
        calls_step(fan->calls, gpr_inf_future(GPR_CLOCK_MONOTONIC));
}

static void send_next(struct fan *fan)
{
    uint64_t number = fan->sent++;
    struct target target = {.stream = number % fan->load->streams,
                            .version = number / fan->load->streams};
    events_name_stream(target.stream, target.name);
    char id[sizeof "18446744073709551615"];
    (void)snprintf(id, sizeof id, "%" PRIu64, number);
    arena_reset(&fan->arena);
    Quipu__V1__AppendRequest *request = requests_append(&target, fan->load, &fan->arena);
    request->streams[0]->events[0]->id = id;
    struct append *append = &fan->appends[number];
    append->sent = seconds_now();
    calls_start(fan->calls, &append->call, &appending, append, request);
}

/* gRPC's deadlines are in whole milliseconds, so appends go a few at a time. */
static struct measurement run(struct fan *fan, uint64_t count)
{
    struct measurement *measurement = &fan->measurement;
    *measurement = measurement_begin();
    uint64_t first = fan->sent;
    uint64_t deliveries = count * (follows_own_stream(fan->load) ? 1 : fan->load->in_flight);
    while (fan->answered < first + count || measurement->events < deliveries) {
        measurement->seconds = seconds_now() - measurement->began;
        uint64_t due = smaller(count, (uint64_t)(measurement->seconds * APPENDS_PER_SECOND));
        while (fan->sent < first + due)
            send_next(fan);
        const struct call *ended = calls_step(fan->calls, gpr_time_from_micros(1, GPR_TIMESPAN));
        if (ended == NULL)
            continue;
        if (ended->method != &appending)
            errx(1, "quipu: a subscription ended");
        const struct append *append = ended->context;
        *BUFFER_PUSH(&measurement->append_latencies, double) = seconds_now() - append->sent;
        fan->answered++;
    }
    return *measurement;
}

void fan_run(const char *address, const struct load *load, double seconds)
{
    uint64_t count = (uint64_t)(seconds * APPENDS_PER_SECOND);
    struct fan fan = {load, calls_open(address),
                      .appends = memory_new(WARM_UP_APPENDS + count, sizeof *fan.appends)};
    struct call *subscribers = memory_new(load->in_flight, sizeof *subscribers);
    subscribe(&fan, subscribers);
    measurement_report(run(&fan, WARM_UP_APPENDS));
    measurement_report(run(&fan, count));

    for (size_t i = 0; i < load->in_flight; i++)
        grpc_call_cancel(subscribers[i].handle, NULL);
    for (size_t left = load->in_flight; left > 0;)
        left -= calls_step(fan.calls, gpr_inf_future(GPR_CLOCK_MONOTONIC)) != NULL;
    calls_close(fan.calls);
    arena_free(&fan.arena);
    free(fan.appends);
    free(subscribers);
}
