# Every key of the configuration, for test_schema.py. The documents are small, since each one is
# loaded again for every change that the test makes to it. "${CA}" is a file that exists.
ledger: onceward.db
listen: 127.0.0.1:7411
retry: {attempts: 5, first_delay: 200ms, max_delay: 30s, patience: 1h}
limits: {content: 8MiB, json_depth: 64, answer: 1024, headers: 64KiB, waiting: 10, calls: 10,
         sessions: 10}
callers: {ann: {token: abc, may: ["*"], roles: [approver]}}
---
console_url: https://onceward.example
notices:
  ops: {to: d, about: [unknown], content: {room: ops}, per_hour: 5}
  news: {to: d, about: complete, of: [d.send], reached: confirmed, every_version: true}
destinations: {d: {recipe: webhook, with: {url: "https://a.example/"}}}
---
servers:
  near: {argv: [a], env: {A: b}, answer_within: 1s, timeout: 1m, hold_window: 1h, repeat_window: 1m,
         pass: [a], guard: [b], strict: true, idle: 1h}
  far: {url: "https://a.example/mcp", headers: {A: b}, ca_file: "${CA}"}
---
wrap:
  files:
    edit:
      subject: path
      ignore: [key]
      verdicts: {rejected: [1]}
      result: {url: /url}
      approval: {expires: 1h}
      lookup: {mcp: {tool: read}, match: {"": {mentions: [a]}}}
      verify: {article: {url: "https://a.example/", title: a, markdown: b}}
proxy:
  shop:
    POST /orders:
      verdicts: {throttled: [503]}
      lookup: {http: {url: "https://a.example/"}}
      answer: {status: 201, json: "{{item}}"}
      keep_request: true
words: {doubt: [a], denied: [a], throttled: [a], refused: [a], status: [a], makes: [a], repeats: [a], keys: [a],
        ids: [a], timestamps: [a], prose: [a], code: [a], names: [a], ambient: [a], places: [a]}
---
destinations:
  d:
    recipe: webhook
    with: {url: "https://a.example/"}
    approval: {expires: 24h}
    target: production
    sandbox: true
    audit: 24h
    concurrency: 4
    rate: {writes: [80/1m], at_once: 1}
    ca_file: "${CA}"
    client_cert: "${CA}"
    client_key: "${CA}"
    serves: {folder: public, listen: "127.0.0.1:7412", url: "http://127.0.0.1:7412"}
    override: {intent: send, step: send, route: webhook, headers: {A: b}, hold_window: "off"}
---
intent:
  description: Does it.
  schema: {}
  per_subject: once
  hold_window: 5m
  steps:
    - name: s
      reaches: saved
      creates: true
      provides: {a: b}
      routes: [{name: r, file: {path: a, text: b}, contract: {key: {scope: a, lifetime: 1h}}}]
    - {name: j, job: {exec: {argv: [a]}, done: {/a: 1}, failed: {/a: 2}, result: {b: /b}, patience: 5m}}
---
intent:
  doctor: [{exec: {argv: [a]}, each: "{{content.list}}"}]
  verify: {readback: {exec: {argv: [a]}, expect: {/a: {one_of: [1]}, /b: {present: true}}}}
---
intent:
  find: [{remark: Look, if: "{{op.subject}}"}]
  adopt: [{remark: Look, if: "{{last.a?}}"}]
  article: {builder: true, shows: [tags], refuses: {svg: No}, slug: {ascii: true, reserved: a, length: 50}}
  steps:
    - name: upload
      each: file
      routes:
        - {name: a, http: {url: "https://a.example/", file: "{{item.file}}"}, result: {url: /url}}
        - name: b
          http: {url: "https://a.example/", multipart: {a: b, c: {file: d, name: e, type: f}, g: {base64: AAAA}}}
          result: {url: /url}
    - {name: s, routes: [{name: r, file: {path: a, text: b, files: "{{article.files}}", folder: c}}]}
---
intent:
  verify:
    article: {url: "https://a.example/", origin: "https://a.example", listing: "https://a.example/",
              ignore: [ad], skip: [title], not_before: "2030-01-01", timeout: 5s}
---
route:
  exec: {argv: [a], env: {A: b}, stdin: c}
  before: [{refuse: Not now, if: "{{content.a?}}", unless: ["{{content.b?}}"]}]
  result: {a: /a, b: {optional: /b}, c: {first_of: [/c]}, d: {digest: [/d]}, e: {header: E},
           f: {answer: text}}
  xml: {item: item}
---
route:
  http: {url: "https://a.example/", method: PUT, json: 1, auth: {basic: {user: a, password: b}}}
  verdicts:
    applied: [202]
    not_sent: [502]
    rejected: [5xx]
    denied: [418]
    unknown: [400-402]
---
route:
  http: {url: "https://a.example/", body: a}
  verdicts:
    throttled:
      - {status: 403, headers: {A: b}, body: {/a: b}, text: a, explain: b, wait: {until: Reset}}
      - {status: 503, wait: 5s}
---
route:
  http:
    url: https://a.example/
    form: {a: b}
    auth: {jwt: {key: "a:00", scheme: Ghost, claims: {}, lifetime: 5m}}
---
route: {http: {url: "https://a.example/", auth: {jwt: {secret: abc}}}}
---
route:
  http:
    url: https://a.example/
    follow: /a
    client_cert: "${CA}"
    client_key: "${CA}"
    signature: {secret: abc, algorithm: sha1, encoding: hex, text: "{body}", headers: {A: "{signature}"}}
---
route: {http: {url: "https://a.example/", signature: {base64_secret: AAAA, headers: {A: "{signature}"}}}}
---
route:
  http:
    url: https://a.example/
    auth: {sigv4: {region: a, service: b, access_key: c, secret_key: d, session_token: e}}
---
route:
  mcp:
    url: https://a.example/
    tool: t
    auth:
      oauth2: {token_url: "https://a.example/t", client_id: a, client_secret: b, client_auth: body,
               scope: c, authorize_url: "https://a.example/a", redirect: "http://127.0.0.1:8400/",
               refresh_token: d, parameters: {audience: e}}
---
route:
  git: {remote: a, branch: b, path: c, text: d, message: e, author: "Ann <ann@a.example>",
        replaces: f, absent: [g], unique: {h: i}, bundle: j, files: "{{article.files}}", check: [k]}
---
route:
  smtp: {url: "smtp://a.example", user: a, password: b, from: a@a.example, to: b@a.example,
         cc: c@a.example, bcc: d@a.example, reply_to: e@a.example, subject: c, text: d, message_id: e}
---
route: {mcp: {url: "https://a.example/", headers: {A: b}, tool: t, arguments: {}, answer: text}}
---
lookup:
  imap: {url: "imaps://a.example/INBOX", search: {Subject: a}}
  paging: none
  absence_is_proof_after: 1m
  always: true
  ask_first: true
---
lookup:
  http: {url: "https://a.example/"}
  items: ""
  match: {/a: {contains: b}}
  paging: {token: /next, parameter: after}
  since: {parameter: since, format: unix, margin: 1h}
---
lookup:
  http: {url: "https://a.example/"}
  items: ""
  match: {/b: {not: {at_least: 1}}, /c: {at_most: 1}}
  paging: {last: /id, parameter: after, more: /more}
---
lookup: {http: {url: "https://a.example/"}, items: "", paging: {offset: skip, total: /total}}
---
lookup: {http: {url: "https://a.example/"}, items: "", paging: {page: page}}
---
destinations:
  blog:
    intents:
      publish:
        per_subject: latest
        steps: [{name: s, routes: [{name: r, file: {path: a, text: "{{article.source}}", former: b}}]}]
      unpublish:
        withdraws: publish
        steps: [{name: s, routes: [{name: r, file: {path: a, removes: true}}]}]
      rename: {renames: publish}
