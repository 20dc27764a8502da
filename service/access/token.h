/* A token, and its line in the tokens file:
 *
 *   NAME  HASH  read=order,cart  append=*  unseal  erase  admin  # a comment
 *
 * "Every category" is spelled out, so that a line that is cut short never gives more. Any thread.
 */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "crypto/hash.h"
#include "store/caller.h"

struct token {
    uint8_t hash[HASH_BYTES];
    struct caller caller;
};

/* A secret is 256 random bits, so a quick hash without a salt is enough. */
void token_hash(struct span secret, uint8_t hash[HASH_BYTES]);

/* Takes the first line from `*text`, with its line end. */
struct span token_next_line(struct span *text);

/* Empty for a line that is blank or a comment. */
struct span token_line_name(struct span line);

/* The result lives in `arena`. A message quotes nothing that could be a secret. */
MUST_USE enum status token_parse(struct span line, struct arena *arena, struct token *token,
                                 struct error *error);

/* The parts of a line. */
MUST_USE enum status token_check_name(struct span name, struct error *error);
MUST_USE enum status token_parse_right(struct span name, enum right *right, struct error *error);
MUST_USE enum status token_parse_categories(struct span list, struct arena *arena,
                                            struct categories *categories, struct error *error);

/* Takes the first item from a list with commas, without the blanks around it. */
struct span token_next_item(struct span *list);

/* Adds the rights as a line has them. */
void token_add_rights(const struct caller *caller, struct buffer *line);
