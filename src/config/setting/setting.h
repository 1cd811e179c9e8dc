/* The second form of a configuration, between YAML's nodes and the typed structs: the same tree
 * with ${NAME} and {{with.NAME}} filled in. Text stays cut into pieces, so that what was filled in
 * is never mistaken for a placeholder, and a credential can still be told from its neighbours. */
#pragma once

#include "base/secrets.h"
#include "config/node.h"

/* The first refusal is kept and later ones are dropped. So whatever takes a loader goes on with a
 * harmless value after a mistake, and `failed` is tested once, at the end. */
struct ow_loader {
    struct ow_config_memory *memory;
    struct ow_secrets *secrets;
    const char *folder; /* Where relative paths start. */
    const char *program;
    const char *token_folder; /* Where OAuth's tokens are kept. */
    const char *destination;  /* That is being read. */
    json_t *logins;           /* See `logins` in config.h. */
    struct ow_error *err;
    bool failed;
};

void ow_refuse(struct ow_loader *loader, const struct ow_node *at, const char *format, ...)
    OW_PRINTF(3, 4);

/* `unknown WHAT "TYPED"; did you mean ...?` */
void ow_refuse_word(struct ow_loader *loader, const struct ow_node *at, const char *what,
                    const char *typed, const char *const *words);

/* Points at `map`, and names the key that it lacks. `why` may be NULL. */
void ow_refuse_missing(struct ow_loader *loader, const struct ow_node *map, const char *key,
                       const char *why);

enum ow_piece_kind {
    OW_PIECE_WRITTEN,
    OW_PIECE_GIVEN, /* By the environment, or by `with`. */
    OW_PIECE_SECRET,
    OW_PIECE_NAME, /* A given path that only looks like a webhook's: shown, but not in the plan. */
    OW_PIECE_PROGRAM,
    OW_PIECE_PLACEHOLDER, /* As written, braces and all; it is filled in for each operation. */
};

struct ow_piece {
    enum ow_piece_kind kind;
    const char *text;
    const struct ow_node *origin;
    const struct ow_arguments *arguments; /* Of a placeholder in a recipe; see expand.h. */
    struct ow_piece *next;
};

struct ow_setting {
    enum ow_node_kind kind;
    const char *key;
    const struct ow_node *origin; /* What an error points at: the user's value, if there is one. */
    const struct ow_node *place;  /* Where its key is written; may be NULL. */
    struct ow_setting *first;
    struct ow_setting *last;
    struct ow_setting *next;
    size_t count;
    struct ow_piece *pieces;
    struct ow_piece *last_piece;
    bool is_typed; /* It is a plain scalar, taken as it was written. */
};

/* NULL if `map` is NULL or lacks the key. */
const struct ow_setting *ow_setting_get(const struct ow_setting *map, const char *key);

/* A scalar with no text yet. */
struct ow_setting *ow_setting_new(struct ow_loader *loader, const struct ow_node *origin);
void ow_setting_add_piece(struct ow_loader *loader, struct ow_setting *setting,
                          struct ow_piece piece);

/* Appends a copy of `child`, under `key` in a map. */
void ow_setting_add_child(struct ow_loader *loader, struct ow_setting *parent, const char *key,
                          const struct ow_setting *child);

/* The pieces, joined; "" for a list or a map. */
const char *ow_setting_text(struct ow_loader *loader, const struct ow_setting *setting);

bool ow_setting_is_null(const struct ow_setting *setting);
bool ow_setting_has(const struct ow_setting *setting, enum ow_piece_kind kind);

/* A new value, in which placeholders are mere text. */
json_t *ow_setting_to_json(struct ow_loader *loader, const struct ow_setting *setting);
