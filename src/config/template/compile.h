/* From settings to templates. A function that is given no setting, or a wrong one, returns NULL. */
#pragma once

#include "config/template/tree.h"

/* What the templates of one intent may use, and what they were found to use. */
struct ow_scope {
    struct ow_loader *loader;
    const char *ca_file; /* These three are the destination's. */
    const char *client_cert;
    const char *client_key;
    json_t *results;        /* Its keys are the result fields of the steps so far. */
    json_t *reads;          /* And these, of the route's preliminaries so far. */
    json_t *used_results;   /* And these, the result fields that were used; may be NULL. */
    json_t *schema;         /* Of the content. */
    json_t *used_content;   /* A list of its fields that were used, as ".a.b"; may be NULL. */
    json_t *article_fields; /* Its keys are those that were used; may be NULL if none may be. */
    bool has_item;          /* Inside a step or a preliminary with `each`. */
    bool has_own_server;    /* In the lookup of a wrapped tool. */
    bool is_notice;         /* It speaks of another operation, whose result may have any field. */
    bool uses_all_content;
    bool uses_last_result;
    bool uses_all_meta;
    bool has_not_before;
};

struct ow_template *ow_template_new(struct ow_scope *scope, enum ow_template_kind kind);

/* Fixed text. A credential is no part of the plan. */
struct ow_template *ow_template_fixed(struct ow_scope *scope, const char *text, bool is_credential);

/* Appends `child`, unless it is NULL. `key` is NULL in a list. */
void ow_template_add(struct ow_template *parent, const char *key, struct ow_template *child);

typedef struct ow_template *ow_compile(struct ow_scope *scope, const struct ow_setting *setting,
                                       enum ow_place place);

ow_compile ow_compile_text;
ow_compile ow_compile_texts;       /* A list. */
ow_compile ow_compile_named_texts; /* A map, in which some names mean a credential. */
ow_compile ow_compile_form;        /* The same, whose values may be nested. */
ow_compile ow_compile_json;        /* Any value. */
