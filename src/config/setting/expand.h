/* From nodes to settings: fills in ${NAME} and {{onceward.program}} and, in a recipe, fills in
 * {{with.NAME}} and {{let.NAME}} and obeys `when`. */
#pragma once

#include "config/setting/setting.h"

/* What a recipe is expanded with. */
struct ow_arguments {
    struct ow_setting *values;    /* A map, whose origin is where the user gave them. */
    struct ow_setting *parts;     /* The map of `let`; may be NULL. */
    size_t part_count;            /* In the copy that a placeholder keeps: those above it. */
    const char *const *declared;  /* NULL: the recipe takes any name. */
    const struct ow_node *passed; /* A node to leave out; may be NULL. */
};

/* `arguments` is NULL outside a recipe. Inside one, a node that is left out gives NULL. */
const struct ow_setting *ow_expand(struct ow_loader *loader, const struct ow_node *node,
                                   const struct ow_arguments *arguments);

/* Whether it is with.NAME or let.NAME. */
bool ow_is_own_name(const char *name);

/* What such a name stands for in a recipe's placeholder; NULL if it is absent. */
const struct ow_setting *ow_own_value(struct ow_loader *loader, const struct ow_piece *piece,
                                      const char *name);
