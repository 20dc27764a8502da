#include "clients/cli/event_print.h"
#include "clients/cli/selector.h"
#include "clients/cli/terminal.h"

static const char details[] =
    "Answers an access request: every event with values sealed for the subject, and\n"
    "their erasure if there was one. Other subjects' values are withheld.\n\n"
    "Example:\n"
    "  quipu subject c-42 > c-42.jsonl";

static void print_events(struct output *output, const Quipu__V1__ExportSubjectResponse *batch)
{
    struct erasures erasures = {batch->erasures, batch->n_erasures};
    for (size_t i = 0; i < batch->n_events; i++) {
        erasures_print_before(output, &erasures, batch->events[i]->position);
        event_print(output, batch->events[i]);
    }
    erasures_print_before(output, &erasures, UINT64_MAX);
}

static void print_streams(struct output *output, const Quipu__V1__ExportSubjectResponse *batch)
{
    for (size_t i = 0; i < batch->n_streams; i++)
        output_row(output, &(struct cell){"stream", CELL_TEXT, .text = batch->streams[i]}, 1);
}

enum status command_subject(struct cli *cli)
{
    Quipu__V1__ExportSubjectRequest request = QUIPU__V1__EXPORT_SUBJECT_REQUEST__INIT;
    protobuf_c_boolean only_streams = false;
    struct version_caps caps = {0};
    const struct option_row rows[] = {
        {"SUBJECT", EXACTLY_ONCE, take_text, &request.subject, "whose data to print"},
        {"--streams", AT_MOST_ONCE, take_flag, &only_streams, "list only the streams that hold it"},
        UPCAST_ROWS(request, caps),
    };
    options_parse(cli, rows, COUNT_OF(rows), details);
    SET_VERSION_CAPS(request, caps);

    struct quipu_call *call = quipu_export_subject(cli->client, &request);
    enum status status = STATUS_OK;
    bool is_empty = true;
    for (const Quipu__V1__ExportSubjectResponse *batch;
         status == STATUS_OK && (batch = quipu_export_subject_next(call)) != NULL;) {
        if (only_streams)
            print_streams(&cli->output, batch);
        else
            print_events(&cli->output, batch);
        is_empty = is_empty && batch->n_events == 0;
        status = output_flush(&cli->output, &cli->error);
    }
    TRY(quipu_stream_finish(call, &cli->error));
    if (is_empty)
        terminal_say("no event has values sealed for this subject");
    return status;
}
