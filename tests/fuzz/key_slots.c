/* The first byte chooses what the rest is: damage to a key file, a master key's file, or the file
 * of access tokens. None of them may give a key or a right that was not written. */
#include <sodium.h>

#include "base/file.h"
#include "crypto/keys.h"
#include "crypto/master.h"
#include "service/access/token_set.h"
#include "tests/fuzz/harness/fuzz.h"

static const struct secret MASTER = {{1, 2, 3}};
static const uint8_t STORE_ID[KEY_ID_BYTES] = {7};

static struct slot slots[] = {
    {.number = 0, .state = SLOT_HEADER},    {1, SLOT_LIVE, 3, "ann", {1}, {{11}}},
    {2, SLOT_ERASED, 3, "bob", {0}, {{0}}}, {.number = 3, .state = SLOT_VOID},
    {4, SLOT_LIVE, 4, "cleo", {4}, {{44}}}, {.number = 5, .state = SLOT_UNUSED},
};

static struct span whole_key_file(void)
{
    static struct buffer bytes;
    if (bytes.size == 0) {
        struct key_file file;
        CHECK_OK(key_file_create(scratch_path("keys"), &MASTER, STORE_ID, &error));
        CHECK_OK(key_file_open(scratch_path("keys"), &MASTER, &file, &error));
        for (const struct slot *slot = slots + 1; slot->state != SLOT_UNUSED; slot++)
            CHECK_OK(key_file_write(&file, slot, &error));
        CHECK(file_read_all(file.descriptor, &bytes));
        key_file_close(&file);
    }
    return span_of(bytes.data, COUNT_OF(slots) * KEY_SLOT_BYTES);
}

static bool is_as_written(const struct slot *slot, size_t number)
{
    const struct slot *written = &slots[number];
    return slot->number == number && slot->state == written->state &&
           span_equals(slot_subject(slot), slot_subject(written)) &&
           memcmp(slot->id, written->id, KEY_ID_BYTES) == 0 &&
           memcmp(slot->key.bytes, written->key.bytes, SECRET_BYTES) == 0;
}

static bool is_untouched(struct span bytes, size_t number)
{
    size_t offset = number * KEY_SLOT_BYTES;
    return bytes.size >= offset + KEY_SLOT_BYTES &&
           memcmp(bytes.data + offset, whole_key_file().data + offset, KEY_SLOT_BYTES) == 0;
}

static void read_slots(struct span bytes)
{
    struct key_file file;
    if (is_refused(key_file_open(scratch_path("keys"), &MASTER, &file, &error))) {
        CHECK(!is_untouched(bytes, 0));
        return;
    }
    for (uint32_t number = 1; number < COUNT_OF(slots); number++) {
        struct slot slot;
        CHECK_OK(key_file_read(&file, number, &slot, &error));
        CHECK(is_as_written(&slot, number) ||
              (!is_untouched(bytes, number) &&
               (slot.state == SLOT_DAMAGED || slot.state == SLOT_UNUSED)));
    }
    key_file_close(&file);
}

/* As a server does whose log uses the first `needed` slots. */
static void start_with_keys(size_t needed)
{
    struct keys *keys;
    if (is_refused(keys_open(scratch_path(""), &MASTER, STORE_ID, &keys, &error)))
        return;
    if (is_refused(keys_recover(keys, needed, &error)))
        needed = 0;
    for (size_t number = 1; number <= needed; number++) {
        struct slot slot;
        CHECK_OK(keys_find(keys, slot_subject(&slots[number]), &slot, &error));
        CHECK(slots[number].state == SLOT_VOID || is_as_written(&slot, number));
    }
    keys_close(keys);
}

static void fuzz_key_file(struct span input, struct arena *arena)
{
    (void)arena;
    size_t needed = take_choice(&input, COUNT_OF(slots) - 1);
    struct buffer bytes = {0};
    buffer_add(&bytes, whole_key_file());
    damage(&bytes, input);
    scratch_write("keys", buffer_span(&bytes));
    read_slots(buffer_span(&bytes));
    if (needed > 0)
        start_with_keys(needed);
    buffer_free(&bytes);
}

static void fuzz_master_key(struct span input, struct arena *arena)
{
    struct secret master;
    scratch_write("master", input);
    if (master_read_file(scratch_path("master"), &master, &error) != STATUS_OK)
        return;
    char hex[2 * SECRET_BYTES + 1];
    char base64[sodium_base64_ENCODED_LEN(SECRET_BYTES, sodium_base64_VARIANT_ORIGINAL)];
    sodium_bin2hex(hex, sizeof hex, master.bytes, SECRET_BYTES);
    sodium_bin2base64(base64, sizeof base64, master.bytes, SECRET_BYTES,
                      sodium_base64_VARIANT_ORIGINAL_NO_PADDING);
    char *text = arena_text(arena, input);
    char *end = text;
    for (size_t i = 0; i < input.size; i++)
        if (input.data[i] > ' ')
            *end++ = (char)input.data[i];
    *end = '\0';
    CHECK(span_equals(input, span_of(master.bytes, SECRET_BYTES)) ||
          strcasestr(text, hex) != NULL || strstr(text, base64) != NULL);
}

static void check_token(const struct token *token, struct arena *arena)
{
    char hash[2 * HASH_BYTES + 1];
    hash_hex(hash, span_of(token->hash, HASH_BYTES));
    struct buffer line = {0};
    buffer_printf(&line, "%s %s ", token->caller.name, hash);
    token_add_rights(&token->caller, &line);
    struct token again;
    CHECK_OK(token_parse(buffer_span(&line), arena, &again, &error));
    CHECK(strcmp(again.caller.name, token->caller.name) == 0);
    CHECK(caller_includes(&again.caller, &token->caller));
    CHECK(caller_includes(&token->caller, &again.caller));
    buffer_free(&line);
}

static void fuzz_tokens(struct span input, struct arena *arena)
{
    size_t lost_bytes = smaller(take_choice(&input, 256), input.size);
    struct token_set *set = token_set_parse("tokens", input);
    for (const struct token *token = set->tokens; token < set->tokens + set->count; token++) {
        CHECK(token_set_find(set, token->hash) == token);
        check_token(token, arena);
    }

    /* A file that is cut short gives no right that the whole one lacks. */
    struct token_set *cut = token_set_parse("tokens", span_of(input.data, input.size - lost_bytes));
    for (size_t i = 0; set->fault.status == STATUS_OK && i < cut->count; i++) {
        const struct token *whole = token_set_find(set, cut->tokens[i].hash);
        CHECK(whole != NULL && caller_has(&whole->caller, cut->tokens[i].caller.rights));
    }
    token_set_release(cut);
    token_set_release(set);
}

void fuzz(struct span input, struct arena *arena)
{
    static void (*const kinds[])(struct span, struct arena *) = {fuzz_key_file, fuzz_master_key,
                                                                 fuzz_tokens};
    size_t kind = take_choice(&input, COUNT_OF(kinds));
    kinds[kind](input, arena);
}
