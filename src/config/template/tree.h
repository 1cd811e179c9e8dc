/* What a compiled template is made of. */
#pragma once

#include "config/template/place.h"
#include "config/template/placeholder.h"

struct ow_part {
    const char *fixed; /* NULL for a placeholder. */
    struct ow_placeholder placeholder;
};

enum ow_template_kind { OW_TEMPLATE_CONSTANT, OW_TEMPLATE_TEXT, OW_TEMPLATE_LIST, OW_TEMPLATE_MAP };

struct ow_template {
    enum ow_template_kind kind;
    const char *key; /* In a map. */
    struct ow_template *first;
    struct ow_template *last;
    struct ow_template *next;
    const json_t *constant;
    struct ow_part *parts;
    size_t part_count;
    enum ow_place place;
    bool may_vanish;    /* A lone placeholder that has no value leaves this out of its parent. */
    bool needs_member;  /* Of a map: it is left out with its last member. */
    const json_t *plan; /* What a constant or a text adds to the plan; NULL for a credential. */
};
