#include "clients/cli/connect.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/text.h"

/* An empty one is a slip. Going on without it could write to the wrong store, or drop TLS. */
static const char *setting(const struct cli *cli, const char *given, const char *variable)
{
    const char *text = given != NULL ? given : getenv(variable);
    if (given == NULL && text != NULL && text[0] == '\0')
        usage_fail(cli, "%s is set but empty", variable);
    return text;
}

static bool is_on(const struct cli *cli, bool given, const char *variable)
{
    const char *text = setting(cli, given ? "true" : NULL, variable);
    if (text != NULL && !text_to_switch(text, &given))
        usage_fail(cli, "%s takes true or false", variable);
    return given;
}

static const char *read_token(struct cli *cli, const char *path)
{
    if (span_starts_with(span_text(path), span_text("quipu_")) && !file_exists(path))
        usage_fail(cli,
                   "that looks like a token, not its file; put it in QUIPU_TOKEN or in a file");
    struct buffer text = {0};
    enum status status = file_read_small(path, &text, &cli->error);
    const char *token = arena_text(&cli->arena, text_trim(buffer_span(&text)));
    buffer_free(&text);
    if (status != STATUS_OK)
        usage_fail(cli, "%s", cli->error.message);
    return token;
}

static const char *token_of(struct cli *cli, const char *given_file)
{
    if (given_file != NULL)
        return read_token(cli, given_file);
    const char *file = setting(cli, NULL, "QUIPU_TOKEN_FILE");
    const char *token = setting(cli, NULL, "QUIPU_TOKEN");
    if (file != NULL && token != NULL)
        usage_fail(cli, "QUIPU_TOKEN and QUIPU_TOKEN_FILE are both set");
    if (file != NULL)
        return read_token(cli, file);
    return token != NULL ? arena_text(&cli->arena, text_trim(span_text(token))) : NULL;
}

void connect_open(struct cli *cli, const struct connect_options *given)
{
    cli->client = quipu_open(&(struct quipu_options){
        .address = setting(cli, given->address, "QUIPU_SERVER"),
        .token = token_of(cli, given->token_file),
        .trusts_network = is_on(cli, given->trusts_network, "QUIPU_TRUSTED_NETWORK"),
        .tls = is_on(cli, given->tls, "QUIPU_TLS"),
        .ca_file = setting(cli, given->ca_file, "QUIPU_CA_FILE"),
        .certificate_file = setting(cli, given->certificate_file, "QUIPU_CLIENT_CERT"),
        .key_file = setting(cli, given->key_file, "QUIPU_CLIENT_KEY"),
    });
}
