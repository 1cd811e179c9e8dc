# Ghost, through its Admin API and the key of a custom integration.
with:
  url: {type: url, required: true}
  admin_key: {required: true, secret: true}
  api: {type: url, default: "{{with.url}}"}
  listing: {default: "{{with.url}}/"}
  ignore: {type: list}
  skip: {type: list}

let:
  root: "{{with.api | replace '/ghost/api/admin' ''}}/ghost/api/admin"
  post: "{{let.root}}/posts/{{result.id}}/?formats=lexical"
  auth: {jwt: {key: "{{with.admin_key}}", scheme: Ghost, claims: {aud: /admin/}}}

  # An HTML card is stored as it is; Ghost's own conversion from HTML loses parts of an article.
  cards: >-
    {"root": {"type": "root", "version": 1, "children": [{"type": "html", "version": 1,
    "html": {{article.html | json}} }, {"type": "html", "version": 1, "html":
  # By these, a ledger that does not know the post can tell whether a person has edited it. Ghost
  # makes links to the site absolute, so its address does not count.
  sums: "{{content.title | trim | sha256}} {{article.excerpt | or '' | text | sha256}}"
  draft: >-
    {{let.cards}} "<!-- onceward:{{op.key}} {{op.version}} {{let.sums}} {{article.html | trim | sha256}} draft -->"}]} }
  final: >-
    {{let.cards}} "<!-- onceward:{{result.mark?}} {{op.version}} {{op.key}} {{let.sums}}
    {{article.html | replace result.site '' | trim | sha256}} -->"}]} }
  title: "{{content.title | at_most '255'}}"
  excerpt: "{{article.excerpt | or '' | text | at_most '300'}}"
  date: "{{article.date? | utc}}"
  # If a scheduled article loses its date, send the present time; otherwise Ghost keeps the future one.
  final_date: "{{(op.created_at if article.date? | or read.status == 'scheduled' else article.date?) | utc}}"
  tags: "{{article.tags | list}}"
  authors: "{{read.users? | where 'name slug email' article.authors}}"
  # Ghost has an endpoint for each of three kinds of file.
  store: "{{'images' if item.name | matches '.*[.](jpe?g|gif|png|svg|ico|webp)' else ''}}\
    {{'media' if item.name | matches '.*[.](mp4|webm|ogv|mp3|wav|ogg|m4a)' else ''}}\
    {{'' if item.name | matches '.*[.](jpe?g|gif|png|svg|ico|webp|mp4|webm|ogv|mp3|wav|ogg|m4a)' else 'files'}}"

  # All that a write replaces. `updated_at` would miss an edit made within the same second.
  revision:
    digest: [/posts/0/title, /posts/0/lexical, /posts/0/custom_excerpt, /posts/0/slug,
             /posts/0/published_at, /posts/0/tags/*/id]
  published:
    id: /posts/0/id
    url: /posts/0/url
    status: {optional: /posts/0/status}
    date: {optional: /posts/0/published_at}
    revision: "{{let.revision}}"
    # These are written only if the article names them.
    author: {optional: /posts/0/primary_author/slug}
    cover: {optional: /posts/0/feature_image}
    canonical: {optional: /posts/0/canonical_url}

  bad_key: >-
    Ghost does not accept the admin key. Copy the Admin API key of a custom integration
    (Settings > Integrations), and check this machine's clock
  no_api: no Ghost Admin API answers here. Check `url`, and set `api` if the admin has another address
  denied:
    - {status: 401, explain: "{{let.bad_key}}"}
    - {status: 400, body: {/errors/0/code: INVALID_JWT}, explain: "{{let.bad_key}}"}
    - status: 403
      explain: the Admin API is turned off or closed to this key, by Ghost's plan or by a proxy before it
  bad_field:
    status: 422
    explain: Ghost refuses a part of the front matter, such as a tag of over 191 characters
  not_found: {/errors/0/context: {one_of: [Post not found., Page not found.]}}
  # Only of a read is it certain that such an answer applied nothing.
  elsewhere:
    - {status: 404, explain: "{{let.no_api}}"}
    - {status: 200, headers: {content-type: {contains: text/html}}, explain: "{{let.no_api}}"}
    - status: 3xx
      explain: this address redirects. Write `url` as the site does, and set `api` to the admin's address
  read_answers: {denied: "{{let.denied}}", rejected: "{{let.elsewhere}}"}
  maybe_absent:
    applied: [{status: 404, body: "{{let.not_found}}"}]
    denied: "{{let.denied}}"
    rejected: "{{let.elsewhere}}"

  adopt: "onceward adopt {{op.destination}} {{op.subject | shell}} --result"
  not_ours: >-
    the post was made by onceward with another ledger, and has another title or a later version, or
    was unpublished. It is left as it is. To overwrite it: {{let.adopt}} '{"id": "{{result.id}}"}'
  edited: >-
    the post was edited in Ghost since onceward wrote it, and is left as it is. To overwrite that
    change: {{let.adopt}} '{"id": "{{result.id}}"}'
  # Posts and pages draw on the same slugs.
  read_slug:
    - http: {url: "{{let.root}}/pages/slug/{{op.subject}}/?fields=id", auth: "{{let.auth}}"}
      verdicts: "{{let.maybe_absent}}"
      result: {page: {optional: /pages/0/id}}
    - if: "{{read.page?}}"
      refuse: the slug belongs to a page in Ghost. Choose another slug
    - http: {url: "{{let.root}}/posts/slug/{{op.subject}}/?fields=id", auth: "{{let.auth}}"}
      verdicts: "{{let.maybe_absent}}"
      result: {holder: {optional: /posts/0/id}}

intents:
  publish:
    description: Publish a Markdown article, or a new version of one. The subject is its slug.
    per_subject: latest
    article:
      slug: {ascii: true, reserved: ghost|rss|amp, length: 185}
    steps:
      - name: save
        creates: true
        routes:
          - name: api
            before:
              - "{{let.read_slug}}"
              - if: "{{read.holder?}}"
                refuse: >-
                  the slug belongs to a post that onceward did not make with this ledger. Choose another
                  slug, or take that post over: {{let.adopt}} '{"id": "{{read.holder}}"}'
            http:
              url: "{{let.root}}/posts/?formats=lexical"
              auth: "{{let.auth}}"
              json:
                posts:
                  - status: draft
                    slug: "{{op.subject}}"
                    title: "{{let.title}}"
                    lexical: "{{let.draft}}"
                    custom_excerpt: "{{let.excerpt}}"
                    published_at: "{{let.date}}"
                    tags: "{{let.tags}}"
            verdicts: {denied: "{{let.denied}}", rejected: ["{{let.bad_field}}"]}
            result: {id: /posts/0/id, revision: "{{let.revision}}"}
        lookup:
          http:
            url: "{{let.root}}/posts/?filter=html:~%27onceward:{{op.key}}%27&formats=lexical&order=created_at%20asc"
            auth: "{{let.auth}}"
          verdicts: "{{let.read_answers}}"
          items: /posts
          paging: none
          match: {/lexical: {contains: "onceward:{{op.key}} {{op.version}}"}}
          result:
            id: /id
            revision: {digest: [/title, /lexical, /custom_excerpt, /slug, /published_at, /tags/*/id]}
            # That revision may already hold a person's edit, in which case these two differ.
            created: {optional: /created_at}
            updated: {optional: /updated_at}
          ask_first:
            http: {url: "{{let.root}}/posts/slug/{{op.subject}}/?formats=lexical", auth: "{{let.auth}}"}
            verdicts: "{{let.maybe_absent}}"
            match: {/posts/0/lexical: {contains: "<!-- onceward:"}}
            # `unseen` marks a post that was found, and that this ledger has not written since.
            result: {id: /posts/0/id, unseen: /posts/0/id, by_slug: /posts/0/id}
            optional: true  # The write is refused if the slug is taken.
        provides:
          url: "{{with.url}}/{{op.subject | percent}}/"
          mark: "{{op.key}}"
          site: "{{with.url}}"

      # Ghost has no list of uploads to look in. A repeat leaves a spare file, which no reader sees.
      - name: upload
        each: file
        routes:
          - name: api
            http:
              url: "{{let.root}}/{{let.store}}/upload/"
              auth: "{{let.auth}}"
              multipart: {file: {file: "{{item.file}}", name: "{{item.name}}", type: "{{item.type}}"}}
            timeout: 5m
            contract: natural
            verdicts:
              denied: "{{let.denied}}"
              rejected:
                - {status: 413, explain: the file is larger than the site takes}
                - {status: 415, explain: Ghost does not take this kind of file}
            result: {url: {first_of: [/images/0/url, /media/0/url, /files/0/url]}}

      - name: publish
        reaches: delivery_started
        routes:
          - name: api
            before:
              - http: {url: "{{let.post}},html", auth: "{{let.auth}}"}
                verdicts: "{{let.maybe_absent}}"
                result:
                  title: {optional: /posts/0/title}
                  html: {optional: /posts/0/html}
                  excerpt: {optional: /posts/0/custom_excerpt}
                  status: {optional: /posts/0/status}
                  slug: {optional: /posts/0/slug}
                  updated_at: {optional: /posts/0/updated_at}
                  author: {optional: /posts/0/primary_author/slug}
                  cover: {optional: /posts/0/feature_image}
                  canonical: {optional: /posts/0/canonical_url}
                  revision: "{{let.revision}}"
              - unless: "{{read.status?}}"
                refuse: >-
                  the post was deleted in Ghost. To start anew:
                  onceward release {{op.destination}} {{op.subject | shell}}
              - if: "{{last.status?}}"
                unless: "{{read.status in ['published', 'scheduled'] or last.withdrawn?}}"
                refuse: >-
                  the post was unpublished in Ghost, and is left so. To publish over that:
                  {{let.adopt}} '{"id": "{{result.id}}"}'
              - if: "{{last.revision?}}"
                unless: "{{read.revision == last.revision}}"
                refuse: "{{let.edited}}"
              - if: "{{last.by_slug? | pick result.mark '' in read.html}}"
                unless: "{{op.version in read.html}}"
                refuse: "{{let.not_ours}}"
              - if: "{{last.by_slug?}}"
                unless: "{{content.title | trim | sha256 in read.html}}"
                refuse: "{{let.not_ours}}"
              - if: "{{last.unseen?}}"
                unless: "{{read.excerpt? | or '' | sha256 in read.html}}"
                refuse: "{{let.edited}}"
              - if: "{{last.unseen?}}"
                unless: "{{read.title | sha256 in read.html}}"
                refuse: "{{let.edited}}"
              - if: "{{last.unseen?}}"
                unless: >-
                  {{read.html? | cut '<!-- onceward:' '-->' | replace '<!--kg-card-begin: html-->' ''
                  | replace '<!--kg-card-end: html-->' '' | replace result.site '' | trim | sha256 in read.html}}
                refuse: "{{let.edited}}"
              - if: "{{last.unseen?}}"
                unless: ["{{read.status in ['published', 'scheduled'] or last.withdrawn?}}", "{{last.unseen? | pick ' draft -->' '' in read.html}}"]
                refuse: "{{let.not_ours}}"
              - if: "{{last.created?}}"
                unless: "{{last.created? == last.updated}}"
                refuse: "{{let.edited}}"
              - each: "{{(['posts', 'pages'] if article.formerly?) | list}}"
                http: {url: "{{let.root}}/{{item}}/slug/{{op.subject}}/?fields=id", auth: "{{let.auth}}"}
                verdicts: "{{let.maybe_absent}}"
                result: {rivals: {optional: /posts/0/id}, pages: {optional: /pages/0/id}}
              - if: "{{read.pages? or read.rivals?}}"
                unless: "{{read.slug == op.subject}}"
                refuse: another post or a page in Ghost has the new slug. Choose another
              - unless: "{{read.slug == op.subject or read.slug == article.formerly?}}"
                refuse: >-
                  the post's slug in Ghost is {{read.slug}}, not the one asked for. Set it there, or
                  choose another slug
              - each: "{{article.authors | pick 'once' '' | list}}"
                http: {url: "{{let.root}}/users/?limit=100&fields=id,name,slug,email", auth: "{{let.auth}}"}
                verdicts: "{{let.read_answers}}"
                result: {users: /users}
              - if: "{{read.users? | lacking 'name slug email' article.authors}}"
                remark: >-
                  The post is not credited to {{read.users | lacking 'name slug email' article.authors}}:
                  Ghost has no such staff
              - if: "{{read.users? | where 'name slug email' article.authors | pick last.author ''}}"
                unless: "{{read.author? == last.author}}"
                refuse: "{{let.edited}}"
              - if: "{{article.cover? | pick last.cover ''}}"
                unless: "{{read.cover? == last.cover}}"
                refuse: "{{let.edited}}"
              - if: "{{article.canonical? | pick last.canonical ''}}"
                unless: "{{read.canonical? == last.canonical}}"
                refuse: "{{let.edited}}"
            http:
              method: PUT
              url: "{{let.post}}"
              auth: "{{let.auth}}"
              json:
                posts:
                  - updated_at: "{{read.updated_at}}"
                    slug: "{{op.subject}}"
                    status: "{{'scheduled' if article.scheduled else 'published'}}"
                    title: "{{let.title}}"
                    lexical: "{{let.final}}"
                    custom_excerpt: "{{let.excerpt}}"
                    published_at: "{{let.final_date}}"
                    tags: "{{let.tags}}"
                    authors: "{{let.authors}}"
                    feature_image: "{{article.cover.url?}}"
                    canonical_url: "{{article.canonical?}}"
            contract: natural
            verdicts:
              denied: "{{let.denied}}"
              rejected:
                - "{{let.bad_field}}"
                - {status: 422, text: already published, explain: a published post cannot be dated in the future}
              # The next attempt reads the post again, and its guards judge the change.
              throttled:
                - {status: 409, body: {/errors/0/code: UPDATE_COLLISION}, explain: the post has just changed}
            result: "{{let.published}}"
        lookup:
          http: {url: "{{let.post}}", auth: "{{let.auth}}"}
          verdicts: "{{let.maybe_absent}}"
          match: {/posts/0/lexical: {contains: "{{op.version}} {{op.key}}"}}
          result:
            id: /posts/0/id
            unseen: /posts/0/id
            url: /posts/0/url
            status: {optional: /posts/0/status}
            date: {optional: /posts/0/published_at}
            revision: "{{let.revision}}"
            author: {optional: /posts/0/primary_author/slug}
            cover: {optional: /posts/0/feature_image}
            canonical: {optional: /posts/0/canonical_url}
          ask_first:
            http: {url: "{{let.post}}", auth: "{{let.auth}}"}
            match:
              /posts/0/lexical: {contains: "{{op.version if last.unseen? else op.key}}"}
              /posts/0/status: {one_of: [published, scheduled]}
            result:
              id: /posts/0/id
              url: /posts/0/url
              status: /posts/0/status
              date: {optional: /posts/0/published_at}
              unseen: /posts/0/id
            optional: true

    verify:
      article:
        url: "{{result.url}}"
        origin: "{{with.url}}"
        listing: "{{with.listing}}"
        ignore: "{{with.ignore?}}"
        skip: "{{with.skip?}}"
        not_before: "{{result.date if result.status? == 'scheduled' else ''}}"

    find:
      - http: {url: "{{let.root}}/pages/slug/{{op.subject}}/?fields=id", auth: "{{let.auth}}"}
        verdicts: "{{let.maybe_absent}}"
        result: {page: {optional: /pages/0/id}}
      - if: "{{read.page?}}"
        remark: the slug belongs to a page, which is no post
      - http: {url: "{{let.root}}/posts/slug/{{op.subject}}/?include=authors,authors.roles&formats=html", auth: "{{let.auth}}"}
        verdicts: "{{let.maybe_absent}}"
        result:
          id: {optional: /posts/0/id}
          url: {optional: /posts/0/url}
          status: {optional: /posts/0/status}
          visibility: {optional: /posts/0/visibility}
          people: {optional: /posts/0/authors}
          html: {optional: /posts/0/html}
      - if: "{{read.id?}}"
        unless: "{{read.status? == 'published' and read.visibility? == 'public'}}"
        remark: "the post is not public: its status is {{read.status}}, and its visibility {{read.visibility}}"
      # An integration writes as the owner.
      - if: "{{read.id?}}"
        unless: ["{{read.people.0.roles.0.name? == 'Owner'}}", "{{read.people? | where 'name slug email' article.authors}}"]
        remark: "the post is by {{read.people.0.name}}, whom the file does not name as its `author`"

    adopt:
      - http: {url: "{{let.post}}", auth: "{{let.auth}}"}
        verdicts:
          denied: "{{let.denied}}"
          rejected: [{status: 404, explain: Ghost has no post with this id}, {status: 422, explain: Ghost has no post with this id}]
        result: {title: /posts/0/title, slug: /posts/0/slug}
      - unless: "{{read.slug == op.subject or last.id? == result.id}}"
        refuse: >-
          that post is "{{read.title}}", with the slug {{read.slug}}. If it is the one to overwrite,
          adopt it under that slug

    doctor:
      - http: {url: "{{let.root}}/posts/?limit=1&fields=id", auth: "{{let.auth}}"}
        verdicts: "{{let.read_answers}}"
        result: {posts: /posts}
      - http: {url: "{{let.root}}/site/", auth: "{{let.auth}}"}
        verdicts:
          applied: [{status: 200, body: {/site/url: "{{with.url}}/"}}]
          rejected: [{status: 200, explain: "`url` must be the address that Ghost gives as its own"}]

  unpublish:
    description: Take a published or scheduled article down. The subject is its slug.
    withdraws: publish
    steps:
      - name: withdraw
        reaches: delivery_started
        routes:
          - name: api
            before:
              - http: {url: "{{let.post}}", auth: "{{let.auth}}"}
                verdicts: "{{let.maybe_absent}}"
                result: {updated_at: {optional: /posts/0/updated_at}}
              - unless: "{{read.updated_at?}}"
                refuse: >-
                  the post was deleted in Ghost. To record that:
                  onceward release {{op.destination}} {{op.subject | shell}}
            http:
              method: PUT
              url: "{{let.post}}"
              auth: "{{let.auth}}"
              json: {posts: [{updated_at: "{{read.updated_at}}", status: draft}]}
            contract: natural
            verdicts:
              denied: "{{let.denied}}"
              throttled: [{status: 409, body: {/errors/0/code: UPDATE_COLLISION}}]
            result: {status: /posts/0/status}
        lookup:
          http: {url: "{{let.post}}", auth: "{{let.auth}}"}
          verdicts: "{{let.maybe_absent}}"
          match: {/posts/0/status: draft}
          result: {status: /posts/0/status}
        provides: {url: "{{with.url}}/{{op.subject | percent}}/"}

  rename:
    description: Give an article a new slug, which is the subject. `from` is the old one.
    renames: publish
