# Issues and comments on Gitea. It enforces no key, so each carries a marker by which it is found.
with:
  url: {type: url, required: true}
  repo: {required: true, pattern: "[A-Za-z0-9_.-]+/[A-Za-z0-9_.-]+", expected: OWNER/NAME}
  token: {required: true}

target: "{{with.url}}/{{with.repo}}"

let:
  issues: "{{with.url}}/api/v1/repos/{{with.repo}}/issues"
  headers: {Authorization: "token {{with.token}}"}
  # In a comment it is sought at the start of a line, since a reply that quotes it puts "> " first.
  marker: "<!-- onceward:{{op.key}} -->"
  title: "{{content.title | trim | at_most '255'}}"  # As Gitea stores it.
  # Gitea counts a character outside Latin-1 twice. Here, its last byte is the second time.
  title_is_too_wide: "{{content.title | trim | percent
    | matches '([^%]|%[0-9ABD].|%C[23]%..|%C[^23]|%E.%..|%F.%..%..){256}.*'}}"
  issue_body: "{{content.body?}}\n\n{{let.marker}}"
  comment_body: "{{content.body}}\n\n{{let.marker}}"
  issue: {id: /id, number: /number, url: /html_url}
  comment: {id: /id, url: /html_url}
  verdicts:
    denied:
      - {status: 401, explain: Gitea does not know the token; make a new one}
      - {status: 403, explain: "the token needs the scope write:issue, and its user access to the repository"}
      # Gitea answers alike for what is missing and for what the token may not see.
      - {status: 404, explain: "no such repository or issue, or the token may not see it; check url and repo"}
      - {status: 423, explain: the repository is archived}
      - {status: 301, explain: the repository has moved; use its new name in repo}
      - {status: 307, explain: the repository or its owner has moved; use the new name in repo}
  doctor:
    - http: {url: "{{let.issues}}?limit=1", headers: "{{let.headers}}"}
      verdicts: "{{let.verdicts}}"

intents:
  create_issue:
    description: Open an issue, with a title and a Markdown body.
    steps:
      - name: create
        routes:
          - name: api
            before:
              - if: "{{let.title_is_too_wide}}"
                refuse: >-
                  Gitea would cut this title, since it counts each character outside Latin-1 twice
                  and keeps 255. Shorten it
            http:
              url: "{{let.issues}}"
              headers: "{{let.headers}}"
              json: {title: "{{let.title}}", body: "{{let.issue_body}}"}
            result: "{{let.issue}}"
            verdicts: "{{let.verdicts}}"
        lookup:
          # Never `q=`: the search index misses an issue whose client hung up.
          http: {url: "{{let.issues}}?state=all&type=issues&limit=50", headers: "{{let.headers}}"}
          since: {parameter: since}
          paging: link_query  # The links name ROOT_URL, which may not be `url`.
          items: ""
          match: {/body: {contains: "{{let.marker}}"}}
          result: "{{let.issue}}"
          verdicts: "{{let.verdicts}}"
          ask_first: true
    verify:
      readback:
        http: {url: "{{let.issues}}/{{result.number}}", headers: "{{let.headers}}"}
        expect: {/title: "{{let.title}}", /body: "{{let.issue_body}}"}
        verdicts: "{{let.verdicts}}"
    doctor: "{{let.doctor}}"

  comment:
    description: Comment in Markdown on the issue or pull request with this number.
    schema:
      type: object
      required: [issue, body]
      properties: {issue: {type: [integer, string], examples: [1]}, body: {type: string}}
    steps:
      - name: comment
        routes:
          - name: api
            before:
              # A comment on a missing issue gets 500, which would leave a needless doubt.
              - http: {url: "{{let.issues}}/{{content.issue}}", headers: "{{let.headers}}"}
                verdicts: "{{let.verdicts}}"
            http:
              url: "{{let.issues}}/{{content.issue}}/comments"
              headers: "{{let.headers}}"
              json: {body: "{{let.comment_body}}"}
            result: "{{let.comment}}"
            verdicts: "{{let.verdicts}}"
        lookup:
          http: {url: "{{let.issues}}/{{content.issue}}/comments", headers: "{{let.headers}}"}
          since: {parameter: since}
          paging: link_query
          items: ""
          match: {/body: {contains: "\n{{let.marker}}"}}
          result: "{{let.comment}}"
          verdicts: "{{let.verdicts}}"
          ask_first:
            http: {url: "{{let.issues}}/{{content.issue}}/comments", headers: "{{let.headers}}"}
            paging: link_query
            items: ""
            match: {/body: {contains: "\n{{let.marker}}"}}
            result: "{{let.comment}}"
            verdicts:
              denied: [301, 307, 401-404, 500]  # As for a missing issue, which the route's own read names.
    verify:
      readback:
        http: {url: "{{let.issues}}/comments/{{result.id}}", headers: "{{let.headers}}"}
        expect: {/body: "{{let.comment_body}}"}
        verdicts: "{{let.verdicts}}"
    doctor: "{{let.doctor}}"
