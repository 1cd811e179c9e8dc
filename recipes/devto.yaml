# Articles on DEV, or on another Forem. It enforces no key, so each carries a marker by which it is found.
with:
  api_key: {required: true}
  url: {type: url, default: "https://dev.to"}
  skip: {type: list}

rate: {writes: [1/1s, 9/30s], at_once: 1}

let:
  articles: "{{with.url}}/api/articles"
  headers: {api-key: "{{with.api_key}}", Accept: application/vnd.forem.api-v1+json}
  marker: "<!-- onceward:{{op.key}} -->"
  article: {id: /id, url: /url, author: /user/username}
  verdicts:
    denied:
      - {status: 401, explain: "the API key is wrong or was revoked, or the account may not post"}

intents:
  publish:
    description: Publish a Markdown article, with a canonical link if it first appeared elsewhere.
    per_subject: once
    # Forem renders the Markdown, and knows no site builder's shortcodes.
    article: {builder: false}
    steps:
      - name: publish
        reaches: delivery_started
        routes:
          - name: api
            http:
              url: "{{let.articles}}"
              headers: "{{let.headers}}"
              json:
                article:
                  title: "{{content.title | at_most '128'}}"
                  # With the marker first, Forem cannot take a leading rule for front matter.
                  body_markdown: "{{let.marker}}\n\n{{content.markdown}}"
                  published: true
                  canonical_url: "{{article.canonical?}}"
                  description: "{{article.excerpt?}}"
                  tags: "{{article.tags | list}}"
                  main_image: "{{article.cover.url?}}"
            result: "{{let.article}}"
            verdicts: "{{let.verdicts}}"
        lookup:
          # Few and large pages, since Forem allows three reads a second.
          http: {url: "{{let.articles}}/me/all?per_page=500", headers: "{{let.headers}}"}
          paging: {page: page}
          items: ""
          match: {/body_markdown: {contains: "{{let.marker}}"}}
          result: "{{let.article}}"
          verdicts: "{{let.verdicts}}"
          ask_first: true
    verify:
      article:
        url: "{{result.url}}"
        origin: "{{with.url}}"
        listing: "{{with.url}}/feed/{{result.author}}"
        ignore: [highlight__panel]
        skip: "{{with.skip?}}"
    doctor:
      - http: {url: "{{let.articles}}/me/all?per_page=1", headers: "{{let.headers}}"}
        verdicts: "{{let.verdicts}}"
