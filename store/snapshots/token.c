#include "store/snapshots/token.h"

void token_format(const struct start *start, bool withheld, char text[TOKEN_TEXT_BYTES])
{
    text[0] = withheld ? 'w' : 's';
    hash_hex(text + 1, span_of(query_stream(&start->query)->term.bytes, TOKEN_TERM_BYTES));
    checkpoint_format(start->head.position, &start->head, text + TOKEN_CHECKPOINT_OFFSET);
}

enum status token_resolve(struct log *log, const char *text, const struct start *start,
                          struct token *token, struct error *error)
{
    token->withheld = text[0] == 'w';
    if ((text[0] != 's' && text[0] != 'w') || strlen(text) < TOKEN_CHECKPOINT_OFFSET ||
        !checkpoint_parse(text + TOKEN_CHECKPOINT_OFFSET, &token->head))
        return error_set(error, STATUS_INVALID,
                         "must be the token of the read, with snapshot_kind, that the state was "
                         "folded from");
    TRY(checkpoint_resolve(log, text + TOKEN_CHECKPOINT_OFFSET, &start->head, &token->head, error));
    char ours[TOKEN_TEXT_BYTES];
    token_format(start, token->withheld, ours);
    if (memcmp(ours, text, TOKEN_CHECKPOINT_OFFSET) != 0)
        return error_set(error, STATUS_INVALID, "is from a read of another stream");
    return STATUS_OK;
}
