# A GitHub Actions workflow that publishes posts/*.md on merge. Copy it to .github/workflows/.
#
# A runner's disk is thrown away, and a ledger on it would forget what was sent. So the job asks a
# running `onceward serve`, which keeps the ledger and the blog's credentials.
name: Publish
on:
  push:
    branches: [main]
    paths: ["posts/**"]
  workflow_dispatch:
permissions:
  contents: read
concurrency: publish

jobs:
  publish:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          ref: main # The newest, so that running an old job again brings no old text back.

      - name: Install onceward
        env:
          ARCHIVE_URL: ${{ vars.ONCEWARD_ARCHIVE_URL }} # Of the archive that `make dist` builds.
        run: |
          mkdir "$RUNNER_TEMP/onceward"
          curl --fail --location "$ARCHIVE_URL" | tar -xz -C "$RUNNER_TEMP/onceward" --strip-components=1
          echo "$RUNNER_TEMP/onceward/bin" >>"$GITHUB_PATH"

      # Every post, and not only this merge's, so that a job that failed or was skipped is made up
      # for. One that has not changed is answered from the ledger.
      - name: Publish
        env:
          ONCEWARD_URL: ${{ vars.ONCEWARD_URL }}
          ONCEWARD_TOKEN: ${{ secrets.ONCEWARD_TOKEN }}
        run: onceward publish posts --to blog --server "$ONCEWARD_URL" --wait 5m
