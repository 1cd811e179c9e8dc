/* The ledger's format, which every later release must be able to read. To change it, add a
 * migration; never edit one that was released. Each database has the statements, and keeps the
 * version, in its own way: see the two schema.c.
 *
 *   operation    One row for each id, never deleted. Serials rise, with gaps since the fourth
 *                format. `entries` is the length of its evidence, which an append compares. `state`
 *                (enum ow_state), `marks` (enum ow_mark) and `closed_at` (0 while open) are derived
 *                from the evidence, for queries alone. With the mark AWAITED, `driver` is the
 *                worker that awaits it. `likeness` is the first 11 hex digits, as a number, of the
 *                SHA-256 of destination, intent, subject and version, each followed by a NUL; or 0
 *                for an operation that is only ever sought by its id. `changed` is the stamp of its
 *                last change (see changes.c), or 0 if that was before the third format.
 *   era          One row, which is never copied. A cursor holds its `number`, which is new in each
 *                ledger and after a restore. No serial above `unstamped` lacks a stamp.
 *   evidence     One entry as JSON (core/entry.h) in each row, changed only by `prune`,
 *                which puts one entry in place of all. `place` is
 *                serial * 2^24 + index, which keeps an operation's entries together with no index.
 *   content      What was asked for, as JSON; apart, so that queries never page through it.
 *   answer       What a relayed operation replays, in the bytes of its door, with the number of the
 *                attempt that it answered. With `is_final`, every repeat gets it.
 *   part         A file, or a part of a large one, under its digest. `stored_at` is when it was
 *                last given. It is kept while an operation that may still send it has a `part_use`.
 *   denial       The denials that stand. `place` is the route's among those of its step. One
 *                with no `step` and `route` is presumed after a restore: see ow_denials_presume().
 *   subject      What is remembered of each subject, as JSON. The row whose three names are empty
 *                is about the ledger itself: see ow_store_restoration(). Those of no destination
 *                and the intent "pace" or "audits" are about the destination that they name. The
 *                intents "NAME items" and "NAME audits" have a subject's uploads and audits.
 *   destination  The real place behind each name.
 *
 * Times are milliseconds since 1970. A complete operation of `local` with no subject is in four
 * indexes only: by id, by likeness, by outcome and by change. */
#include "ledger/format.h"

#include <inttypes.h>

#include "ledger/backend.h"

void ow_format_check(struct ow_store *store, int64_t version)
{
    if (version > OW_FORMAT_VERSION && !ow_store_is_spoiled(store))
        ow_fail(&store->failure, OW_INVALID,
                "the ledger %s has format %" PRId64 ", which is newer than this release's %d; "
                "upgrade onceward",
                store->name, version, OW_FORMAT_VERSION);
}
