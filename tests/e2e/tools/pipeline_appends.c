/* pipeline_appends ADDRESS COUNT IN_FLIGHT BYTES KEYED: appends through the C client's pipeline,
 * and prints each outcome. Append N makes the stream "s-N" with a payload of BYTES, and has an
 * idempotency key if N is below KEYED. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "clients/c/pipeline.h"

struct append {
    char name[32];
};

static void add(struct quipu_pipeline *pipeline, struct append *append, bool has_key,
                Quipu__V1__NewEvent *event)
{
    Quipu__V1__StreamAppend stream = QUIPU__V1__STREAM_APPEND__INIT;
    stream.stream = append->name;
    stream.expectation_case = QUIPU__V1__STREAM_APPEND__EXPECTATION_EXPECTED_VERSION;
    stream.events = &event;
    stream.n_events = 1;
    Quipu__V1__AppendRequest request = QUIPU__V1__APPEND_REQUEST__INIT;
    request.streams = (Quipu__V1__StreamAppend *[]){&stream};
    request.n_streams = 1;
    request.idempotency_key = has_key ? append->name : "";
    quipu_pipeline_add(pipeline, &request, append);
}

static bool print_next(struct quipu_pipeline *pipeline)
{
    struct quipu_outcome outcome;
    if (!quipu_pipeline_next(pipeline, &outcome))
        return false;
    const struct append *append = outcome.tag;
    if (outcome.response != NULL)
        printf("%s %" PRIu64 "\n", append->name, outcome.response->last_position);
    else
        printf("%s %s\n", append->name,
               outcome.failure->status == STATUS_VERSION_CONFLICT ? "conflict" : "failed");
    return true;
}

int main(int argument_count, char **arguments)
{
    if (argument_count != 6)
        return 2;
    size_t count = strtoul(arguments[2], NULL, 10);
    size_t in_flight = strtoul(arguments[3], NULL, 10);
    Quipu__V1__NewEvent event = QUIPU__V1__NEW_EVENT__INIT;
    event.type = "Happened";
    event.content_type = "application/octet-stream";
    event.data.len = strtoul(arguments[4], NULL, 10);
    event.data.data = memory_new(event.data.len, 1);
    size_t keyed = strtoul(arguments[5], NULL, 10);

    struct quipu *client = quipu_open(&(struct quipu_options){.address = arguments[1]});
    struct quipu_pipeline *pipeline = quipu_pipeline_open(client);
    struct append *appends = memory_new(count, sizeof *appends);
    for (size_t i = 0; i < count; i++) {
        if (i >= in_flight)
            print_next(pipeline);
        snprintf(appends[i].name, sizeof appends[i].name, "s-%zu", i);
        add(pipeline, &appends[i], i < keyed, &event);
    }
    while (print_next(pipeline))
        continue;
    quipu_pipeline_close(pipeline);
    quipu_close(client);
    free(appends);
    free(event.data.data);
    return 0;
}
