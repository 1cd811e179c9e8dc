/* Where the configuration and the ledger are when nobody says. The caller frees each path. */
#pragma once

#define OW_DEFAULT_LEDGER "onceward.db"

/* `named`, or else what the environment names, or NULL. It is borrowed. */
const char *ow_named_config(const char *named);

/* That if it is not NULL, else the first of the usual places; NULL for the defaults. */
char *ow_locate_config(const char *named);

/* In the user's state folder; NULL if there is no home for one. */
char *ow_locate_state(const char *file);

/* The ledger with this relative name. If `config` is a symbolic link, it is beside the real file,
 * unless there is one beside the link already. */
char *ow_locate_beside(const char *config, const char *name);

/* The file need not exist. If its folder does, that is resolved, so that the result is the same
 * from every working directory. */
char *ow_absolute_path(const char *path);
