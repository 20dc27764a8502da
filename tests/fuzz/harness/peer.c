#include "tests/fuzz/harness/peer.h"

#include <jansson.h>

static json_t *load(struct span text, json_error_t *fault)
{
    return json_loadb((const char *)text.data, text.size,
                      JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, fault);
}

enum opinion peer_accepts(struct span text)
{
    /* Jansson overlooks one after a number or a word. */
    if (memchr(text.data, '\0', text.size) != NULL)
        return PEER_NO;
    json_error_t fault;
    json_t *value = load(text, &fault);
    if (value != NULL) {
        json_decref(value);
        return PEER_YES;
    }
    bool is_unsure = json_error_code(&fault) == json_error_numeric_overflow ||
                     json_error_code(&fault) == json_error_null_byte_in_key ||
                     strncmp(fault.text, "invalid Unicode", strlen("invalid Unicode")) == 0;
    return is_unsure ? PEER_UNSURE : PEER_NO;
}

enum opinion peer_equals(struct span left, struct span right)
{
    json_t *one = load(left, NULL);
    json_t *other = load(right, NULL);
    enum opinion opinion = PEER_UNSURE;
    if (one != NULL && other != NULL)
        opinion = json_equal(one, other) ? PEER_YES : PEER_NO;
    json_decref(one);
    json_decref(other);
    return opinion;
}
