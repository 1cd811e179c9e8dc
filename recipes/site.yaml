# A folder of Markdown files, and a command that builds pages from them.
with:
  content: {type: path, required: true}
  public: {type: path, required: true}
  url: {type: url, required: true}
  build: {type: list}
  listen: {}
  listing: {default: "{{with.url}}/"}
  ignore: {type: list}
  skip: {type: list}

let:
  render: ["{{onceward.program}}", render, --content, "{{with.content}}",
           --public, "{{with.public}}", --url, "{{with.url}}", "--slug={{op.subject}}"]
  build:
    name: build
    reaches: delivery_started
    routes:
      - name: command
        exec: {argv: {when: with.build, then: "{{with.build}}", else: "{{let.render}}"}}
        timeout: 5m
        contract: natural
        verdicts: {rejected: [1-255]}

serves:
  when: with.listen
  folder: "{{with.public}}"
  listen: "{{with.listen}}"
  url: "{{with.url}}"

intents:
  publish:
    description: Publish a Markdown article, or a new version of one. The subject is its slug.
    per_subject: latest
    article:
      when: not with.build
      builder: false
      shows: [date, excerpt, cover, lang]
    steps:
      - name: save
        routes:
          - name: file
            file:
              path: "{{with.content}}/{{op.subject}}.md"
              text: "{{article.source}}"
              folder: "{{with.content}}/{{op.subject}}"
              files: "{{article.files}}"
              former: "{{article.formerly?}}"
            contract: natural
        provides:
          url: "{{with.url}}/{{op.subject | percent}}/"
      - "{{let.build}}"
    verify:
      article:
        url: "{{with.url}}/{{op.subject | percent}}/"
        origin: "{{with.url}}"
        listing: "{{with.listing}}"
        ignore: "{{with.ignore?}}"
        skip: "{{with.skip?}}"
    find:
      - exec:
          argv: [sh, -c, '[ -f "$1" ] && echo ''{"found": true}'' || echo {}', sh, "{{with.content}}/{{op.subject}}.md"]
        result: {found: {optional: /found}}
      - exec: {argv: [sh, -c, '[ ! -f "$1" ] || cat <"$1"', sh, "{{with.content}}/{{op.subject}}.md"]}
        result: {source: {answer: text}}

  unpublish:
    description: Take a published or scheduled article down. The subject is its slug.
    withdraws: publish
    steps:
      - name: remove
        routes:
          - name: file
            file: {path: "{{with.content}}/{{op.subject}}.md", folder: "{{with.content}}/{{op.subject}}", removes: true}
            contract: natural
      - "{{let.build}}"

  rename:
    description: Give an article a new slug, which is the subject. `from` is the old one.
    renames: publish
