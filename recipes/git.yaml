# A site that is built from a git repository whenever its branch moves.
with:
  remote: {required: true}
  url: {type: url, required: true}
  branch: {default: main}
  folder: {default: content/posts}
  path:
    default: /posts/SLUG/
    pattern: "/.*SLUG.*"
    expected: a path that starts with a slash and holds SLUG, such as /posts/SLUG/
    fills: {SLUG: "{{op.subject | lower | percent}}"}
  author: {}
  build: {type: list}
  listing: {default: "{{with.url}}/"}
  ignore: {type: list}
  skip: {type: list}

let:
  # An index.md would make Hugo drop every other article in the folder.
  name: "{{with.folder}}/{{'index-page' if op.subject == 'index' else op.subject}}"
  file: "{{let.name}}.md"
  bundle: "{{let.name}}/index.md"
  page: "{{with.url}}{{with.path}}"
  result: {commit: /commit, blob: /blob}
  read_file:
    git: {remote: "{{with.remote}}", branch: "{{with.branch}}", path: "{{let.file}}", bundle: "{{let.bundle}}"}
    result: {source: {optional: /0/text}, blob: {optional: /0/blob}, commit: {optional: /0/commit}}

  # Runs in a checkout of the commit, before the push.
  check_script: |
    source=$1 first_line=$2 raw_html=$3 is_scheduled=$4
    refuse() { echo "error: $*" >&2; exit 1; }
    is_set() { grep -rqsiE "^[^#]*$1\"? *[=:] *true" hugo.* config.* config/; }
    is_hugo=$(ls -d hugo.toml hugo.y*ml hugo.json config/_default 2>/dev/null)
    [ -d templates ] || is_hugo=$is_hugo$(ls config.toml config.y*ml config.json 2>/dev/null)
    if [ "$is_scheduled" = true ] && { [ -z "$is_hugo" ] || is_set buildFuture; }; then
        refuse "$source:1: its date is in the future, but this site would show it at once. Publish it then"
    fi
    [ -n "$is_hugo" ] || exit 0
    if [ -n "$raw_html" ] && ! is_set unsafe; then
        refuse "$raw_html: Hugo would drop this raw HTML. Write it as Markdown, or set" \
            "markup.goldmark.renderer.unsafe in the site's configuration"
    fi
    command -v hugo >/dev/null || exit 0
    git submodule --quiet update --init --depth 1 >/dev/null 2>&1
    build() { hugo --renderToMemory --buildFuture --cacheDir "$PWD/.git/cache" 2>&1; }
    said=$(build) && exit 0
    fault=$(printf '%s\n' "$said" | grep -iE '^(error|fatal)' | head -n 1)
    line=$(printf '%s\n' "$fault" | grep -oF "$ONCEWARD_FILE:" >/dev/null &&
        printf '%s\n' "$fault" | sed -nE 's/.*\.md:([0-9]+):.*/\1/p')
    body=$(awk '$0 == "---" && ++rules == 2 { print NR + 2; exit }' "$ONCEWARD_FILE")
    if [ -z "$line" ]; then
        # A site that fails here without the article too may only lack a tool on this machine.
        rm "$ONCEWARD_FILE"
        build >/dev/null || exit 0
    fi
    [ "$((line))" -ge "$body" ] && line=$((line - body + first_line)) || line=1
    refuse "$source:$line: Hugo cannot build this, so mend or remove it: $(printf '%s\n' "$fault" |
        sed -E 's/.*\.md:[0-9]+:[0-9]+": //')"
  check: [sh, -c, "{{let.check_script}}", sh, "{{article.file | or op.subject}}", "{{article.line | or '1'}}",
          "{{article.raw_html | or ''}}", "{{article.scheduled}}"]

intents:
  publish:
    description: Publish a Markdown article, or a new version of one. The subject is its slug.
    per_subject: latest
    steps:
      - name: push
        reaches: delivery_started
        routes:
          - name: git
            before:
              - if: "{{content.meta.url?}}"
                refuse: >-
                  `url` in the front matter would move the page, perhaps over another. Remove it,
                  and choose the address with the slug
            git:
              remote: "{{with.remote}}"
              branch: "{{with.branch}}"
              path: "{{let.file}}"
              bundle: "{{let.bundle}}"
              text: "{{article.source}}"
              files: "{{article.files}}"
              check: {when: with.build, then: "{{with.build}}", else: "{{let.check}}"}
              message: "Publish {{op.subject}}\n\nVersion: {{op.version}}\n"
              author: "{{with.author?}}"
              former: "{{'index-page' if article.formerly? == 'index' else article.formerly?}}"
              replaces: "{{last.blob? if not last.withdrawn?}}"
              # Other files that would be built into the same page.
              absent: ["{{let.name}}/_index.md", "{{let.name}}.markdown", "{{let.name}}.html"]
              unique: {slug: "{{op.subject}}"}
            timeout: 5m
            contract: {key: {scope: git, lifetime: 3650d}}
            result: "{{let.result}}"
        lookup:
          git: {remote: "{{with.remote}}", path: "{{let.file}}", bundle: "{{let.bundle}}"}
          items: ""
          result: "{{let.result}}"
        provides: {url: "{{let.page}}"}
    verify:
      article:
        url: "{{let.page}}"
        origin: "{{with.url}}"
        listing: "{{with.listing}}"
        ignore: "{{with.ignore?}}"
        skip: "{{with.skip?}}"
        not_before: "{{article.date? | utc}}"

    find: ["{{let.read_file}}"]
    adopt:
      - "{{let.read_file}}"
      - unless: "{{read.blob?}}"
        refuse: "the branch has neither {{let.file}} nor {{let.bundle}}"
      - if: "{{read.blob | replace result.blob '' == read.blob}}"
        refuse: >-
          that is not the file's blob now. To overwrite what it holds:
          --result '{"commit": "{{read.commit}}", "blob": "{{read.blob}}"}'

    doctor:
      - http: {url: "{{with.listing}}"}
        verdicts:
          applied: [3xx, {status: 301-308, headers: {location: {contains: "{{with.url}}"}}}]
          rejected:
            - {status: 4xx, explain: "readers get no list of articles here. Check `url` and `listing`"}
            - status: 3xx
              headers: {location: {contains: "://"}}
              explain: this address redirects. Write `url` as the site does, with its scheme and www

  unpublish:
    description: Take a published or scheduled article down. The subject is its slug.
    withdraws: publish
    steps:
      - name: remove
        reaches: delivery_started
        routes:
          - name: git
            git:
              remote: "{{with.remote}}"
              branch: "{{with.branch}}"
              path: "{{let.file}}"
              bundle: "{{let.bundle}}"
              removes: true
              message: "Unpublish {{op.subject}}\n"
              author: "{{with.author?}}"
            timeout: 5m
            contract: {key: {scope: git, lifetime: 3650d}}
            result: {commit: /commit}
        lookup:
          git: {remote: "{{with.remote}}", path: "{{let.file}}", bundle: "{{let.bundle}}"}
          items: ""
          result: {commit: /commit}

  rename:
    description: Give an article a new slug, which is the subject. `from` is the old one.
    renames: publish
