# The words by which `wrap` reads tools' errors, names and arguments. A configuration's `words` adds to
# each list. Letter case and punctuation do not count, and `TimeoutError` is two words.

# In an error. The first list that has one of its phrases decides.
doubt: [timeout, timeouts, timed out, time out, etimedout, esockettimedout, deadline exceeded, "500", "502", "503", "504",
        5xx, internal server error, server error, bad gateway, gateway timeout, service unavailable,
        socket hang up, econnreset, econnaborted, epipe, broken pipe, connection reset, connection closed,
        connection aborted, connection lost, lost connection, connection terminated, closed the connection,
        other side closed, disconnected, unexpected eof, premature close, empty reply, no response, fetch failed,
        network error, invalid tools call result, output validation error, output schema, structured content,
        partially, successfully, was created, was sent, created but, sent but, saved but, succeeded but]
denied: [forbidden, unauthorized, unauthorised, unauthenticated, permission denied, access denied, eacces, eperm,
         not authorized, not permitted, not authed, insufficient permissions, insufficient privilege,
         insufficient scope, missing scope, authentication failed, authentication required, requires authentication,
         bad credentials, invalid credentials, invalid token, invalid api key, invalid auth, token expired,
         token revoked, not accessible by, restricted resource]
throttled: [too many requests, rate limit, rate limits, rate limited, ratelimited, throttled, quota exceeded]
refused: [enoent, enotdir, eisdir, eexist, no such, not found, does not exist, doesn t exist, already exists,
          could not find, cannot find, did not match, does not match any, does not appear to be, not a git repository,
          nothing to commit, nothing added to commit, no changes added to commit, not staged for commit,
          please tell me who you are, would be overwritten, econnrefused, connection refused, enotfound,
          name not resolved, could not resolve host, bad request, unprocessable, method not allowed,
          input validation error, invalid arguments for tool, unknown tool, syntax error, constraint failed,
          violates]
# A number after one of these, or at the start of an error, is read as an HTTP status.
status: [http, status, code, error, returned, with]

# In a tool's name. Its first word that is in one of these lists decides whether it makes something,
# or is one that people repeat.
makes: [create, send, post, add, pay, publish, submit, charge, refund, transfer, order, purchase, buy, book,
        invite, reply, comment, schedule, upload, insert, append, new, make, tweet, notify, forward, place, trigger,
        dispatch]
repeats: [get, list, read, search, find, query, update, edit, set, delete, remove, cancel, click, commit, run,
          execute, git, browser]

# The end of the name of an argument that a model makes up anew for a retry.
keys: [idempotency key, idempotency token, idempotency id, idempotence key, client token, client request id,
       x request id, x correlation id, x trace id, dedupe key, dedup key, deduplication id,
       deduplication key, nonce]
# The whole name of one that it may make up, or may mean.
ids: [request id, correlation id, trace id]
timestamps: [timestamp, created at, sent at, requested at, current time, now]
# The end of a name again. Prose can be reworded, code only a little, and a name not at all. Any other
# argument is prose if it has three words or more.
prose: [title, subject, body, text, content, contents, message, memo, note, notes, comment, description, summary,
        reason, caption, prompt, markdown, html, observations, element]
code: [sql, query, statement, command, cmd, script, code, expression, function]
names: [to, from, payee, recipient, recipients, name, path, paths, file, files, filename, folder, directory, source,
        destination, url, project, repo, repository, channel, queue, account, address, selector, target, id,
        old text, old string, old str]

# The start of a variable's name that says nothing of which account a server uses.
ambient: [path, pwd, oldpwd, shlvl, term, colorterm, lang, lc, display, wayland, ssh, xdg, dbus, tmux, tmpdir, sty,
          windowid, invocation id, journal stream, vscode, cursor, claude, npm, init cwd, onceward]
# A word in the name of a variable that says where a server acts.
places: [url, uri, host, endpoint, domain, dsn, database, db, account, org, organization, project, workspace, team,
         region, profile, tenant, site, repo, path, dir]
