#include "service/counters.h"

#include "service/methods.h"

static struct method_counters counters[MAX_METHODS];
static _Atomic uint64_t appends[APPEND_TALLY_COUNT];

const struct method_counters *counters_of(const struct method *method)
{
    return &counters[method - METHODS];
}

void counters_note_call(const struct method *method, unsigned code, int64_t began_us)
{
    if (method == NULL)
        return;
    struct method_counters *own = &counters[method - METHODS];
    histogram_add(&own->duration_us, (uint64_t)(monotonic_us() - began_us));
    own->by_code[code]++;
}

void counters_note_appends(enum append_tally tally, uint64_t count)
{
    appends[tally] += count;
}

uint64_t counters_appends(enum append_tally tally)
{
    return appends[tally];
}
