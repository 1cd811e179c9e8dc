# Issues and comments on GitHub. It enforces no key, so each carries a marker by which it is found.
with:
  url: {type: url, default: "https://api.github.com"}
  repo: {required: true, pattern: "[A-Za-z0-9_.-]+/[A-Za-z0-9_.-]+", expected: OWNER/NAME}
  token: {required: true}

target: "{{with.url}}/{{with.repo}}"

# GitHub's secondary limits on requests that make content.
rate: {writes: [80/1m, 500/1h], at_once: 1}

let:
  issues: "{{with.url}}/repos/{{with.repo}}/issues"
  headers:
    Authorization: "Bearer {{with.token}}"
    Accept: application/vnd.github+json
    X-GitHub-Api-Version: "2022-11-28"
  # In a comment it is sought at the start of a line, since a reply that quotes it puts "> " first.
  marker: "<!-- onceward:{{op.key}} -->"
  title: "{{content.title | trim}}"
  issue_body: "{{content.body?}}\n\n{{let.marker}}"
  comment_body: "{{content.body}}\n\n{{let.marker}}"
  issue: {id: /id, number: /number, url: /html_url}
  comment: {id: /id, url: /html_url}
  verdicts:
    # A rate limit comes as 403 or as 429. Any other 403 is a denial.
    throttled:
      - {status: 403, headers: {x-ratelimit-remaining: 0}, wait: {until: x-ratelimit-reset}}
      - {status: 429, headers: {x-ratelimit-remaining: 0}, wait: {until: x-ratelimit-reset}}
      - {status: 403, headers: {retry-after: {present: true}}}
      - {status: 403, text: rate limit, wait: 1m}
      - {status: 429, wait: 1m}
    denied:
      - {status: 401, explain: the token is wrong or has expired; make a new one}
      - {status: 403, explain: "the token needs write access to the repository's issues"}
      # GitHub answers alike for what is missing and for what the token may not see.
      - {status: 404, explain: "no such repository or issue, or the token may not see it; check url and repo"}
      - status: 410
        explain: the issue was deleted, the repository has issues turned off, or this version of the API is retired
      - {status: 301, explain: the repository or the issue has moved; use its new name}
      - {status: 307, explain: the repository or the issue has moved; use its new name}
  doctor:
    - http: {url: "{{let.issues}}?per_page=1", headers: "{{let.headers}}"}
      verdicts: "{{let.verdicts}}"

intents:
  create_issue:
    description: Open an issue, with a title and a Markdown body.
    steps:
      - name: create
        routes:
          - name: api
            http:
              url: "{{let.issues}}"
              headers: "{{let.headers}}"
              json: {title: "{{let.title}}", body: "{{let.issue_body}}"}
            result: "{{let.issue}}"
            verdicts: "{{let.verdicts}}"
        lookup:
          # The listing, not the search index. Oldest first, so that a new issue moves no page.
          http:
            url: "{{let.issues}}?state=all&sort=created&direction=asc&per_page=100"
            headers: "{{let.headers}}"
          since: {parameter: since}
          paging: link
          items: ""
          match: {/body: {contains: "{{let.marker}}"}, /pull_request: {present: false}}
          result: "{{let.issue}}"
          verdicts: "{{let.verdicts}}"
          ask_first:
            http: {url: "{{let.issues}}?state=all&sort=created&direction=desc&per_page=100", headers: "{{let.headers}}"}
            items: ""
            match: {/body: {contains: "{{let.marker}}"}, /pull_request: {present: false}}
            result: "{{let.issue}}"
            verdicts: "{{let.verdicts}}"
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
            http:
              url: "{{let.issues}}/{{content.issue}}/comments"
              headers: "{{let.headers}}"
              json: {body: "{{let.comment_body}}"}
            result: "{{let.comment}}"
            verdicts: "{{let.verdicts}}"
        lookup:
          http:
            url: "{{let.issues}}/{{content.issue}}/comments?per_page=100"
            headers: "{{let.headers}}"
          since: {parameter: since}
          paging: link
          items: ""
          match: {/body: {contains: "\n{{let.marker}}"}}
          result: "{{let.comment}}"
          verdicts: "{{let.verdicts}}"
          ask_first: true
    verify:
      readback:
        http: {url: "{{let.issues}}/comments/{{result.id}}", headers: "{{let.headers}}"}
        expect: {/body: "{{let.comment_body}}"}
        verdicts: "{{let.verdicts}}"
    doctor: "{{let.doctor}}"
