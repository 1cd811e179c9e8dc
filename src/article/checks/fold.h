/* Folding gives two texts the same bytes if only rendering tells them apart. */
#pragma once

#include <stdbool.h>

/* In the text to fold, these enclose code, which keeps its typography. */
#define OW_CODE_START "\x02"
#define OW_CODE_END "\x03"

/* This stands at each end of struck words. It folds to a tilde, since renderers differ in whether
 * ~this~ is struck or plain. */
#define OW_STRIKE "\x04"

/* `text` is UTF-8. The result is for comparing, not for people; the caller frees it. */
char *ow_fold(const char *text);

/* Whether `text` folds to `folded`. */
bool ow_folds_to(const char *text, const char *folded);

/* Sites set both << and a quotation mark as «, so the three fold alike. This is what that loses. */
struct ow_angles {
    char *directions; /* A < or > for each in the prose; NULL if there are none. */
    bool has_typed;   /* Whether any is << or >>. */
};

struct ow_angles ow_angles_of(const char *text); /* The caller frees `directions`. */
bool ow_angles_agree(const struct ow_angles *left, const struct ow_angles *right);

/* For people: one line with single spaces, and nothing around it. The caller frees it. */
char *ow_one_line(const char *text);

bool ow_has_letter(const char *text);

/* Hugo's own templates take the <T> of a title for a tag, and drop it. The caller frees it. */
char *ow_without_tags(const char *title);
