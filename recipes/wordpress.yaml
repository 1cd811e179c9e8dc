# WordPress, through its REST API and an application password; a workflow can be the second route.
with:
  url: {type: url, required: true}
  user: {required: true}
  password: {required: true, secret: true}
  api: {type: url, default: "{{with.url}}"}
  workflow: {}
  svg: {}
  listing: {default: "{{with.url}}/"}
  ignore: {type: list}
  skip: {type: list}

let:
  root: "{{with.api | replace '/wp-json/wp/v2' '' | replace '/wp-json' ''}}/wp-json"
  posts: "{{let.root}}/wp/v2/posts"
  auth: {basic: {user: "{{with.user}}", password: "{{with.password}}"}}

  # The block keeps line breaks from becoming <br>; entities keep [text] from being a shortcode.
  title: "{{content.title | html | replace '--' '&#045;&#045;'}}"
  body: "\n{{article.html | entities '[]'}}<!-- /wp:html -->"
  excerpt: "{{article.excerpt | or '' | html}}"
  # By these, a ledger that does not know the post can tell whether a person has edited it.
  sums: >-
    {{content.title | html | replace '--' '&#045;&#045;' | sha256}}
    {{article.html | entities '[]' | trim | sha256}} {{article.excerpt | or '' | html | sha256}}
  draft: "<!-- wp:html -->\n<!-- onceward:{{op.key}} {{op.version}} {{let.sums}} draft -->{{let.body}}"
  final: "<!-- wp:html -->\n<!-- onceward:{{result.mark?}} {{op.version}} {{op.key}} {{let.sums}} -->{{let.body}}"
  date: "{{article.date? | time}}"
  # WordPress reads this only if there is no `date`. Without it, a scheduled post would stay so.
  unschedule: "{{(op.created_at if last.status? == 'future' else article.date?) | utc}}"
  tags: "{{article.tags | list}}"
  categories: "{{read.categories_found? | where 'name slug' article.categories | pluck 'id'}}"
  author: "{{read.users? | where 'name slug' article.authors | pluck 'id' | first}}"

  # All that a write replaces. `modified` would miss an edit made within the same second.
  revision: {digest: [/title/raw, /content/raw, /excerpt/raw, /slug, /date, /tags]}
  saved: {id: /id, revision: "{{let.revision}}"}
  published:
    id: /id
    url: /link
    status: {optional: /status}
    date: {optional: /date_gmt}
    revision: "{{let.revision}}"
    # These are written only if the article names them.
    categories: {optional: /categories}
    author: {optional: /author}
    cover: {optional: /featured_media}
  uploaded: {id: /id, url: /source_url}

  bad_password: >-
    WordPress does not accept this user and password. It needs an application password
    (Users > Profile), not the one for logging in, and a server that passes Authorization on
  api_off: the site's REST API is turned off, or closed to this user, as by a security plugin
  no_api: >-
    no WordPress REST API answers here. Check `url` and `api`, that the API is not turned off, and
    that permalinks are not set to Plain
  denied:
    - {status: 401, explain: "{{let.bad_password}}. Or {{let.api_off}}"}
    - status: 401
      body:
        /code:
          one_of: [rest_not_logged_in, rest_forbidden_context, incorrect_password, invalid_username]
      explain: "{{let.bad_password}}"
    - status: 400
      body: {/data/details/status/code: rest_forbidden_status}
      explain: "{{let.bad_password}}. Or the user's role may not write posts"
    - status: 403
      body: {/code: rest_cannot_publish}
      explain: this user's role may not publish, so the post stays a draft. An editor can publish it
    - status: 403
      body: {/code: {one_of: [rest_cannot_edit, rest_forbidden_context]}}
      explain: this user's role may not change the post. An editor can, in WordPress
    - status: 401-403
      body: {/code: {one_of: [rest_disabled, rest_cannot_access, rest_login_required]}}
      explain: "{{let.api_off}}"
  rejected:
    - {status: 404, body: {/code: rest_no_route}, explain: "{{let.api_off}}"}
    - status: 404
      body: {/code: rest_post_invalid_id}
      explain: the post was deleted in WordPress. To make a new one, run `onceward release`
  answers: {denied: "{{let.denied}}", rejected: "{{let.rejected}}"}
  # Only of a read is it certain that such an answer applied nothing.
  read_denied: ["{{let.denied}}", {status: 403, explain: "{{let.api_off}} or a firewall"}]
  read_rejected:
    - "{{let.rejected}}"
    - {status: 404, explain: "{{let.no_api}}"}
    - {status: 200, headers: {content-type: {contains: text/html}}, explain: "{{let.no_api}}"}
    - status: 3xx
      explain: this address redirects. Write `url` and `api` as the site does, with its scheme and www
  read_answers: {denied: "{{let.read_denied}}", rejected: "{{let.read_rejected}}"}
  slug_answers:
    denied: "{{let.read_denied}}"
    rejected:
      - "{{let.read_rejected}}"
      # A post that this user may not read is left out of the list, but is counted.
      - status: 200
        headers: {x-wp-total: {one_of: [1, 2, 3]}}
        body: {"": []}
        explain: the slug belongs to somebody else's draft or private post. Choose another slug

  adopt: "onceward adopt {{op.destination}} {{op.subject | shell}} --result"
  edited: >-
    post {{result.id}} was edited in WordPress since onceward wrote it, and is left as it is. To
    overwrite that change: {{let.adopt}} '{"id": {{result.id}}}'
  found_unedited:
    if: "{{last.edits?}}"
    unless: "{{last.edits? == 0}}"
    refuse: "{{let.edited}}"
  # `unseen` marks a post that was found, and that this ledger has not written since.
  not_ours: >-
    post {{result.id}} was made by onceward with another ledger, and has another title or a later version,
    or was unpublished. It is left as it is. To overwrite it: {{let.adopt}} '{"id": {{result.id}}}'
  unseen_is_unedited:
    - if: "{{last.by_slug? | pick result.mark '' in read.content}}"
      unless: "{{op.version in read.content}}"
      refuse: "{{let.not_ours}}"
    - if: "{{last.by_slug?}}"
      unless: "{{content.title | html | replace '--' '&#045;&#045;' | sha256 in read.content}}"
      refuse: "{{let.not_ours}}"
    - if: "{{last.unseen?}}"
      unless: "{{read.title? | sha256 in read.content}}"
      refuse: "{{let.edited}}"
    - if: "{{last.unseen?}}"
      unless: "{{read.excerpt? | sha256 in read.content}}"
      refuse: "{{let.edited}}"
    - if: "{{last.unseen?}}"
      unless: >-
        {{read.content? | cut '<!-- wp:html -->' ' -->' | replace '<!-- /wp:html -->' '' | trim | sha256 in read.content}}
      refuse: "{{let.edited}}"
    - if: "{{last.unseen?}}"
      unless: ["{{read.status in ['publish', 'future'] or last.withdrawn?}}", "{{last.unseen? | pick ' draft -->' '' in read.content}}"]
      refuse: "{{let.not_ours}}"
  # Security plugins often hide users, which must not stop a post.
  hidden: {applied: [401-404]}
  read_own_rights:
    - each: "{{article.embed | or article.authors | pick 'once' '' | list}}"
      http: {url: "{{let.root}}/wp/v2/users/me?context=edit&_fields=name,slug,capabilities", auth: "{{let.auth}}"}
      verdicts: "{{let.hidden}}"
      result: {me: {optional: ""}}
    - if: "{{read.me.0.capabilities? | pick article.embed ''}}"
      unless: "{{read.me.0.capabilities.unfiltered_html?}}"
      refuse: >-
        {{article.embed}}: WordPress would strip this HTML, since this user's role may not post it.
        Remove it, or publish as an editor
  slug_is_free:
    - http:
        url: "{{let.posts}}?slug%5B%5D={{op.subject}}&status=any&_fields=id"
        auth: "{{let.auth}}"
      verdicts: "{{let.slug_answers}}"
      result: {holders: ""}
    - if: "{{read.holders}}"
      refuse: >-
        the slug belongs to post {{read.holders.0.id}}, which onceward did not make with this ledger.
        Choose another slug, or take that post over: {{let.adopt}} '{"id": {{read.holders.0.id}}}'
  # A tag that exists is refused with its id, so this is harmless to repeat.
  find_tags:
    each: "{{let.tags}}"
    http: {method: POST, url: "{{let.root}}/wp/v2/tags", auth: "{{let.auth}}", json: {name: "{{item | html}}"}}
    verdicts:
      applied: [{status: 400, body: {/code: term_exists}}]
      denied: "{{let.denied}}"
    result: {tags: {first_of: [/id, /data/term_id]}}
  search_categories:
    each: "{{article.categories | list}}"
    http:
      url: "{{let.root}}/wp/v2/categories?search={{item | replace '&' '&amp;'}}&per_page=100&_fields=id,name,slug"
      auth: "{{let.auth}}"
    verdicts: "{{let.read_answers}}"
    result: {categories_found: ""}
  find_categories:
    - "{{let.search_categories}}"
    - each: "{{read.categories_found | lacking 'name slug' article.categories | list}}"
      http: {method: POST, url: "{{let.root}}/wp/v2/categories", auth: "{{let.auth}}", json: {name: "{{item}}"}}
      verdicts: {applied: [{status: 400, body: {/code: term_exists}}, {status: 403, body: {/code: rest_cannot_create}}]}
    - "{{let.search_categories}}"
    - if: "{{read.categories_found? | lacking 'name slug' article.categories}}"
      remark: >-
        WordPress lacks the categories {{read.categories_found | lacking 'name slug' article.categories}},
        and this user may not make them
  find_author:
    - each: "{{read.me.0.capabilities.edit_others_posts | pick article.authors '' | list}}"
      http: {url: "{{let.root}}/wp/v2/users?who=authors&search={{item}}&per_page=100&_fields=id,name,slug", auth: "{{let.auth}}"}
      verdicts: "{{let.hidden}}"
      result: {users: {optional: ""}}
    - if: "{{article.authors?}}"
      unless: ["{{let.author}}", "{{read.me? | where 'name slug' article.authors}}"]
      remark: "The post is not credited to {{article.authors | first}}: WordPress has no such author whom this user may name"

  operation:
    key: "{{op.key}}"
    destination: "{{op.destination}}"
    subject: "{{op.subject}}"
    version: "{{op.version}}"
  workflow_answers:
    denied: "{{let.denied}}"
    not_sent: [{status: 503, body: {/code: not_sent}}]

intents:
  publish:
    description: Publish a Markdown article, or a new version of one. The subject is its slug.
    per_subject: latest
    article:
      slug: {reserved: "[0-9]+|feed|rdf|rss|rss2|atom|embed"}
      refuses:
        when: not with.svg
        svg: >-
          is an SVG, which WordPress refuses without a plugin. Use a PNG; or if the site takes SVG,
          add `svg: yes` to `with`
    steps:
      - name: save
        creates: true
        routes:
          - name: api
            before: ["{{let.slug_is_free}}", "{{let.read_own_rights}}", "{{let.find_tags}}"]
            http:
              url: "{{let.posts}}"
              auth: "{{let.auth}}"
              json:
                status: draft
                slug: "{{op.subject}}"
                title: "{{let.title}}"
                content: "{{let.draft}}"
                excerpt: "{{let.excerpt}}"
                date: "{{let.date}}"
                tags: "{{read.tags}}"
            verdicts: "{{let.answers}}"
            result: "{{let.saved}}"
          - when: with.workflow
            name: workflow
            http:
              url: "{{with.workflow}}"
              auth: "{{let.auth}}"
              json:
                operation: "{{let.operation}}"
                status: draft
                slug: "{{op.subject}}"
                title: "{{let.title}}"
                content: "{{let.draft}}"
                excerpt: "{{let.excerpt}}"
                date: "{{let.date}}"
                tag_names: "{{let.tags}}"
            verdicts: "{{let.workflow_answers}}"
            result: "{{let.saved}}"
        lookup:
          http:
            url: "{{let.posts}}?search={{op.key}}&status=any,trash&context=edit&orderby=id&order=asc"
            auth: "{{let.auth}}"
          verdicts: "{{let.read_answers}}"
          items: ""
          paging: link
          match: {/content/raw: {contains: "onceward:{{op.key}} {{op.version}}"}}
          result:
            id: /id
            revision: "{{let.revision}}"
            unseen: /id
            # That revision may already hold a person's edit. A new draft has no history.
            edits: {optional: /_links/version-history/0/count}
          ask_first:
            http:
              url: "{{let.posts}}?slug%5B%5D={{op.subject}}&status=any&context=edit"
              auth: "{{let.auth}}"
            verdicts: "{{let.read_answers}}"
            items: ""
            match: {/content/raw: {contains: "<!-- onceward:"}}
            result: {id: /id, unseen: /id, by_slug: /id}
            optional: true  # The write is refused if the slug is taken.
        provides:
          url: "{{with.url}}/?p={{result.id}}"
          mark: "{{op.key}}"

      - name: upload
        each: file
        routes:
          - name: api
            http:
              url: "{{let.root}}/wp/v2/media?post={{result.id}}&description=%3C!--%20onceward:{{op.key}}%20{{item.name}}%20--%3E"
              auth: "{{let.auth}}"
              headers: {Content-Type: "{{item.type}}", Content-Disposition: 'attachment; filename="{{item.name}}"'}
              file: "{{item.file}}"
            timeout: 5m
            verdicts:
              denied:
                - "{{let.denied}}"
                - {status: 403, body: {/code: rest_cannot_create}, explain: this user's role may not upload files}
              rejected:
                - "{{let.rejected}}"
                - {status: 413, explain: the file is larger than the site's web server takes}
                - status: 500
                  body: {/code: {one_of: [rest_upload_sideload_error, rest_upload_file_error]}}
                  explain: WordPress does not take this kind of file, or cannot store it
            result: "{{let.uploaded}}"
        lookup:
          http:
            url: "{{let.root}}/wp/v2/media?search={{op.key}}&context=edit&orderby=id&order=asc"
            auth: "{{let.auth}}"
          verdicts: "{{let.read_answers}}"
          items: ""
          paging: link
          match: {/description/raw: {contains: "onceward:{{op.key}}"}}
          result: "{{let.uploaded}}"
          # A request that lands later still leaves a spare file, which no reader sees.
          absence_is_proof_after: 30s
          ask_first:
            http: {url: "{{let.root}}/wp/v2/media?search={{item.name}}&context=edit&per_page=1", auth: "{{let.auth}}"}
            verdicts: "{{let.read_answers}}"
            items: ""
            paging: none
            match: {/description/raw: {contains: " {{item.name}} -->"}}
            result: "{{let.uploaded}}"
            optional: true

      - name: publish
        reaches: delivery_started
        routes:
          - name: api
            before:
              - "{{let.found_unedited}}"
              - http: {url: "{{let.posts}}/{{result.id}}?context=edit", auth: "{{let.auth}}"}
                verdicts: "{{let.read_answers}}"
                result:
                  status: /status
                  slug: /slug
                  title: {optional: /title/raw}
                  content: {optional: /content/raw}
                  excerpt: {optional: /excerpt/raw}
                  revision: "{{let.revision}}"
                  categories: {optional: /categories}
                  author: {optional: /author}
                  cover: {optional: /featured_media}
              - if: "{{read.status == 'trash'}}"
                refuse: >-
                  post {{result.id}} was moved to the trash in WordPress. Restore it there, or start
                  anew: onceward release {{op.destination}} {{op.subject | shell}}
              - if: "{{last.status?}}"
                unless: "{{read.status in ['publish', 'future'] or last.withdrawn?}}"
                refuse: >-
                  post {{result.id}} was unpublished in WordPress, and is left so. To publish over
                  that: {{let.adopt}} '{"id": {{result.id}}}'
              - "{{let.unseen_is_unedited}}"
              - if: "{{last.revision?}}"
                unless: "{{read.revision == last.revision}}"
                refuse: "{{let.edited}}"
              - if: "{{article.categories? | pick last.categories ''}}"
                unless: "{{read.categories? == last.categories}}"
                refuse: "{{let.edited}}"
              - if: "{{article.cover.id? | pick last.cover ''}}"
                unless: "{{read.cover? == last.cover}}"
                refuse: "{{let.edited}}"
              - if: "{{read.slug | replace op.subject '' == '-2'}}"
                refuse: >-
                  WordPress gave post {{result.id}} the slug {{read.slug}}, since the one asked for
                  had just been taken. Choose another slug, and delete that draft
              - http:
                  url: "{{let.posts}}?slug%5B%5D={{op.subject}}&status=any&exclude={{result.id}}&_fields=id"
                  auth: "{{let.auth}}"
                verdicts: "{{let.slug_answers}}"
                result: {holders: ""}
              - if: "{{read.holders}}"
                refuse: >-
                  post {{read.holders.0.id}} has the slug too. Give that one another in WordPress
              - "{{let.read_own_rights}}"
              - "{{let.find_author}}"
              - if: "{{read.users? | where 'name slug' article.authors | pick last.author ''}}"
                unless: "{{read.author? == last.author}}"
                refuse: "{{let.edited}}"
              - "{{let.find_tags}}"
              - "{{let.find_categories}}"
              - if: "{{article.cover?}}"
                unless: "{{article.cover.id?}}"
                remark: The cover is no file of the article's, so it is not the featured image
            http:
              url: "{{let.posts}}/{{result.id}}"
              auth: "{{let.auth}}"
              json:
                status: publish
                slug: "{{op.subject}}"
                title: "{{let.title}}"
                content: "{{let.final}}"
                excerpt: "{{let.excerpt}}"
                date: "{{let.date}}"
                date_gmt: "{{let.unschedule}}"
                tags: "{{read.tags}}"
                categories: "{{let.categories}}"
                author: "{{let.author}}"
                featured_media: "{{article.cover.id?}}"
            contract: natural
            verdicts: "{{let.answers}}"
            result: "{{let.published}}"
          - when: with.workflow
            name: workflow
            before:
              - "{{let.found_unedited}}"
              - if: "{{last.unseen?}}"
                unless: "{{last.revision?}}"
                refuse: only the API can tell whether post {{result.id}} was edited
            http:
              url: "{{with.workflow}}"
              auth: "{{let.auth}}"
              json:
                operation: "{{let.operation}}"
                id: "{{result.id}}"
                last: {revision: "{{last.revision?}}", status: "{{last.status?}}"}
                status: publish
                slug: "{{op.subject}}"
                title: "{{let.title}}"
                content: "{{let.final}}"
                excerpt: "{{let.excerpt}}"
                date: "{{let.date}}"
                date_gmt: "{{let.unschedule}}"
                tag_names: "{{let.tags}}"
            contract: natural
            verdicts: "{{let.workflow_answers}}"
            result: "{{let.published}}"
        lookup:
          http: {url: "{{let.posts}}/{{result.id}}?context=edit", auth: "{{let.auth}}"}
          verdicts:
            applied: [{status: 404, body: {/code: rest_post_invalid_id}}]
            denied: "{{let.denied}}"
            rejected: [{status: 404, explain: "{{let.no_api}}"}]
          match: {/content/raw: {contains: "{{op.version}} {{op.key}}"}}
          result:
            id: /id
            unseen: /id
            url: /link
            status: {optional: /status}
            date: {optional: /date_gmt}
            revision: "{{let.revision}}"
            categories: {optional: /categories}
            author: {optional: /author}
            cover: {optional: /featured_media}
          ask_first:
            http: {url: "{{let.posts}}/{{result.id}}?context=edit", auth: "{{let.auth}}"}
            match:
              /content/raw: {contains: "{{op.version if last.unseen? else op.key}}"}
              /status: {one_of: [publish, future]}
            result: {id: /id, url: /link, status: /status, date: {optional: /date_gmt}, unseen: /id}
            optional: true

    verify:
      article:
        url: "{{result.url}}"
        origin: "{{with.url}}"
        listing: "{{with.listing}}"
        ignore: "{{with.ignore?}}"
        skip: "{{with.skip?}}"
        not_before: "{{result.date if result.status? == 'future' else ''}}"

    find:
      - http:
          url: "{{let.posts}}?slug%5B%5D={{op.subject}}&status=any&context=edit&_fields=id,link,status,author,password,content"
          auth: "{{let.auth}}"
        verdicts: "{{let.read_answers}}"
        result:
          id: {optional: /0/id}
          url: {optional: /0/link}
          status: {optional: /0/status}
          author: {optional: /0/author}
          locked: {optional: /0/password}
          html: {optional: /0/content/rendered}
          rival: {optional: /1/id}
          total: {header: X-WP-Total}
      - unless: ["{{read.id?}}", "{{read.total == '0'}}"]
        remark: the slug belongs to somebody else's post, which this user may not change
      - each: "{{read.id? | pick '' 'once' | list}}"
        http: {url: "{{let.root}}/wp/v2/pages?slug%5B%5D={{op.subject}}&_fields=id", auth: "{{let.auth}}"}
        verdicts: "{{let.read_answers}}"
        result: {pages: {optional: /0/id}}
      - if: "{{read.pages?}}"
        remark: the slug belongs to a page, which is no post
      - if: "{{read.rival?}}"
        remark: "posts {{read.id}} and {{read.rival}} both have the slug"
      - if: "{{read.id?}}"
        unless: "{{read.status? == 'publish'}}"
        remark: "post {{read.id}} is not public: its status is {{read.status}}"
      - if: "{{read.locked?}}"
        remark: "post {{read.id}} has a password"
      - each: "{{read.id? | pick 'once' '' | list}}"
        http: {url: "{{let.root}}/wp/v2/users/me?_fields=id", auth: "{{let.auth}}"}
        verdicts: "{{let.hidden}}"
        result: {me: {optional: /id}}
      - each: "{{read.id? | pick 'once' '' | list}}"
        http: {url: "{{let.root}}/wp/v2/users/{{read.author}}?_fields=name,slug", auth: "{{let.auth}}"}
        verdicts: "{{let.hidden}}"
        result: {people: {optional: ""}}
      - if: "{{read.id?}}"
        unless: ["{{read.me.0? == read.author}}", "{{read.people? | where 'name slug' article.authors}}"]
        remark: >-
          post {{read.id}} is by {{read.people.0.name? | or 'another user'}}, whom the file does not name as its `author`

    adopt:
      - http: {url: "{{let.posts}}/{{result.id}}?context=edit", auth: "{{let.auth}}"}
        verdicts:
          denied: "{{let.read_denied}}"
          rejected: [{status: 404, explain: WordPress has no post with this id}]
        result: {title: /title/raw, slug: /slug, url: /link}
      - if: "{{read.slug}}"
        unless: "{{read.slug == op.subject or read.url == result.url or last.id? == result.id}}"
        refuse: >-
          post {{result.id}} is "{{read.title}}", with the slug {{read.slug}}. If that is the one to
          overwrite, add "url": "{{read.url}}" to the result

    doctor:
      - http: {url: "{{let.root}}/wp/v2/users/me?context=edit", auth: "{{let.auth}}"}
        verdicts: "{{let.read_answers}}"
        result: {may: /capabilities}
      - unless: "{{read.may.publish_posts?}}"
        refuse: the password is right, but this user's role may not publish. Use an author or an editor
      - http: {url: "{{let.root}}/?_fields=home", auth: "{{let.auth}}"}
        verdicts:
          applied: [{status: 200, body: {/home: "{{with.url}}"}}]
          rejected: [{status: 200, explain: "`url` must be the address that WordPress gives as its own"}]

  unpublish:
    description: Take a published or scheduled article down. The subject is its slug.
    withdraws: publish
    steps:
      - name: withdraw
        reaches: delivery_started
        routes:
          - name: api
            before:
              - http: {url: "{{let.posts}}/{{result.id}}?context=edit&_fields=status", auth: "{{let.auth}}"}
                verdicts: "{{let.read_answers}}"
                result: {status: /status}
            http:
              url: "{{let.posts}}/{{result.id}}"
              auth: "{{let.auth}}"
              # With no status, a post that is in the trash stays there.
              json: {status: "{{'draft' if read.status != 'trash'}}"}
            contract: natural
            verdicts: "{{let.answers}}"
            result: {status: /status}
        lookup:
          http: {url: "{{let.posts}}/{{result.id}}?context=edit&_fields=status", auth: "{{let.auth}}"}
          verdicts: "{{let.read_answers}}"
          match: {/status: {one_of: [draft, trash]}}
          result: {status: /status}
        provides: {url: "{{with.url}}/?p={{result.id}}"}

  rename:
    description: Give an article a new slug, which is the subject. `from` is the old one.
    renames: publish
