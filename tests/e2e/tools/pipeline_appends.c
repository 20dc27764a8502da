/* pipeline_appends ADDRESS COUNT IN_FLIGHT BYTES: appends through the C client's pipeline, and
 * prints each outcome. Append N makes the stream "s-N" with a payload of BYTES. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "clients/c/pipeline.h"

struct append {
    char name[32];
    Quipu__V1__StreamAppend stream;
    Quipu__V1__StreamAppend *streams[1];
    Quipu__V1__AppendRequest request;
};

static void prepare(struct append *append, size_t number, Quipu__V1__NewEvent **event)
{
    *append = (struct append){.stream = QUIPU__V1__STREAM_APPEND__INIT,
                              .streams = {&append->stream},
                              .request = QUIPU__V1__APPEND_REQUEST__INIT};
    snprintf(append->name, sizeof append->name, "s-%zu", number);
    append->stream.stream = append->name;
    append->stream.expectation_case = QUIPU__V1__STREAM_APPEND__EXPECTATION_EXPECTED_VERSION;
    append->stream.events = event;
    append->stream.n_events = 1;
    append->request.streams = append->streams;
    append->request.n_streams = 1;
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
    if (argument_count != 5)
        return 2;
    size_t count = strtoul(arguments[2], NULL, 10);
    size_t in_flight = strtoul(arguments[3], NULL, 10);
    Quipu__V1__NewEvent event = QUIPU__V1__NEW_EVENT__INIT;
    event.type = "Happened";
    event.content_type = "application/octet-stream";
    event.data.len = strtoul(arguments[4], NULL, 10);
    event.data.data = memory_new(event.data.len, 1);
    Quipu__V1__NewEvent *events[] = {&event};

    struct quipu *client = quipu_open(&(struct quipu_options){.address = arguments[1]});
    struct quipu_pipeline *pipeline = quipu_pipeline_open(client);
    struct append *appends = memory_new(count, sizeof *appends);
    for (size_t i = 0; i < count; i++) {
        if (i >= in_flight)
            print_next(pipeline);
        prepare(&appends[i], i, events);
        quipu_pipeline_add(pipeline, &appends[i].request, &appends[i]);
    }
    while (print_next(pipeline))
        continue;
    quipu_pipeline_close(pipeline);
    quipu_close(client);
    free(appends);
    free(event.data.data);
    return 0;
}
