/* The load driver. It runs ROUNDS operations in each slot and then, unless SECONDS is 0, goes on
 * for that long. It reports each of the two phases. */
#include <err.h>
#include <malloc.h>
#include <stdlib.h>

#include "base/abseil.h"
#include "tests/bench/driver/fan.h"
#include "tests/bench/driver/load.h"

enum {
    KEPT_BYTES = 64 << 20
};

static const struct system *const systems[] = {
    &system_stubs, &system_pipeline, &system_tonic, &system_eraser, &system_subscriber,
    &system_group, &system_postgres, &system_umadb, &system_tephra};
static const char *const actions[] = {
    [ACTION_APPEND] = "append", [ACTION_FILL] = "fill",     [ACTION_LOAD] = "load",
    [ACTION_RESUME] = "resume", [ACTION_REPLAY] = "replay", [ACTION_ERASE] = "erase",
    [ACTION_FOLLOW] = "follow"};

static const struct system *parse_system(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(systems); i++) {
        if (strcmp(name, systems[i]->name) == 0)
            return systems[i];
    }
    errx(2, "no system is called %s", name);
}

static enum action parse_action(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        if (strcmp(name, actions[i]) == 0)
            return (enum action)i;
    }
    errx(2, "no action is called %s", name);
}

static double parse_number(const char *text, double least)
{
    char *end;
    double number = strtod(text, &end);
    if (end == text || *end != '\0' || !(number >= least && number <= 1e12))
        errx(2, "%s is not a number from %g to 1e12", text, least);
    return number;
}

int main(int argc, char **argv)
{
    if (argc != 15)
        errx(2, "usage: SYSTEM HOST:PORT ACTION IN_FLIGHT STREAMS EVENTS ROUNDS SECONDS "
                "FIRST_STREAM SUBJECTS FIRST_SUBJECT IS_UPCAST IS_RANDOM IS_TAGGED");
    const struct system *system = parse_system(argv[1]);
    const struct load load = {.action = parse_action(argv[3]),
                              .in_flight = (size_t)parse_number(argv[4], 1),
                              .streams = (uint64_t)parse_number(argv[5], 1),
                              .events = (uint64_t)parse_number(argv[6], 1),
                              .first_stream = (uint64_t)parse_number(argv[9], 0),
                              .subjects = (uint64_t)parse_number(argv[10], 0),
                              .first_subject = (uint64_t)parse_number(argv[11], 0),
                              .is_upcast = parse_number(argv[12], 0) > 0,
                              .is_random = parse_number(argv[13], 0) > 0,
                              .is_tagged = parse_number(argv[14], 0) > 0};
    if ((load.action == ACTION_ERASE) != (system == &system_eraser) ||
        ((load.action == ACTION_RESUME || load.action == ACTION_FOLLOW) && system != &system_stubs))
        errx(2, "%s cannot %s", system->name, actions[load.action]);
    uint64_t rounds = (uint64_t)parse_number(argv[7], 1);
    double seconds = parse_number(argv[8], 0);

    /* Keep freed memory, or large responses would be paid for in page faults. */
    mallopt(M_MMAP_THRESHOLD, KEPT_BYTES / 2);
    mallopt(M_TRIM_THRESHOLD, KEPT_BYTES);
    abseil_stop_debugging();
    events_prepare();
    if (load.action == ACTION_FOLLOW) {
        fan_run(argv[2], &load, seconds);
        return 0;
    }
    struct generator *generator = generator_open(system, argv[2], &load);
    measurement_report(generator_run(generator, rounds, 0));
    if (seconds > 0)
        measurement_report(generator_run(generator, 0, seconds));
    generator_close(generator);
    return 0;
}
