name: verify

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled]
  pull_request_review:
    types: [submitted, dismissed]
  merge_group:
  push:
    branches: [main, master] # the default branch

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-24.04
    timeout-minutes: 70
# CACHE_ENVIRONMENT
    permissions:
      contents: read
      pull-requests: read
      # The upload of SARIF needs these two.
      actions: read
      security-events: write
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the base is in the history
          persist-credentials: false

      # Set up the project's toolchains here.

      - name: Install verify
        env:
          VERIFY_SOURCE: SOURCE_ADDRESS
          VERIFY_REF: ${{ vars.VERIFY_REF }}
        run: |
          : "${VERIFY_SOURCE:?set this repository variable to the address of a clone of verify}"
          git init --quiet "$RUNNER_TEMP/verify-source"
          cd "$RUNNER_TEMP/verify-source"
          git fetch --quiet --depth 1 -- "$VERIFY_SOURCE" "${VERIFY_REF:-HEAD}"
          git checkout --quiet FETCH_HEAD
          CGO_ENABLED=0 GOTOOLCHAIN=auto go build -trimpath -o "$RUNNER_TEMP/verify-bin/verify" ./cmd/verify
          echo "$RUNNER_TEMP/verify-bin" >>"$GITHUB_PATH"

      - name: Let the sandbox use namespaces
        run: sudo sysctl --ignore kernel.apparmor_restrict_unprivileged_userns=0

      - uses: actions/cache/restore@v4
        with:
          path: ${{ runner.temp }}/verify-state
          key: verify-${{ runner.os }}-${{ github.sha }}
          restore-keys: verify-${{ runner.os }}-

      # A step of its own, so that the project's commands never have the token.
      - name: Look for an approval of this commit
        id: review
        if: ${{ github.event.pull_request }}
        continue-on-error: true # then there is none
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          COMMIT: ${{ github.event.pull_request.head.sha }}
        run: |
          reviews=$(gh api --paginate "repos/$GITHUB_REPOSITORY/pulls/$NUMBER/reviews" \
            --jq '.[] | [.user.login, .state, .commit_id] | @tsv')
          # Each reviewer's last word counts, and only from one who may write to the repository.
          awk -F '\t' -v commit="$COMMIT" '
            $2 != "COMMENTED" && $2 != "PENDING" { approves[$1] = $2 == "APPROVED" && $3 == commit }
            END { for (login in approves) if (approves[login]) print login }' <<<"$reviews" |
            while read -r login; do
              case $(gh api "repos/$GITHUB_REPOSITORY/collaborators/$login/permission" --jq .permission) in
                admin | write) echo approved=true >>"$GITHUB_OUTPUT" ;;
              esac
            done

      - name: Verify
        id: verify
        env:
          VERIFY_PROJECT: PROJECT_FOLDER
          VERIFY_STATE_DIR: ${{ runner.temp }}/verify-state
          DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
          EVENT_ACTION: ${{ github.event.action }}
          EVENT_LABEL: ${{ github.event.label.name }}
          APPROVED: ${{ steps.review.outputs.approved }}
          # These serve a cache block. Only the default branch signs results.
          VERIFY_CACHE_KEY: ${{ ON_DEFAULT_BRANCH && secrets.VERIFY_CACHE_KEY || '' }}
          VERIFY_CACHE_TOKEN: ${{ secrets.VERIFY_CACHE_TOKEN }}
        run: |
          # The label counts only in the run that adding it starts, so it covers no later commit.
          # What is in the merge queue or on the default branch has been accepted already.
          allow=()
          if [[ "$APPROVED" == true || "$EVENT_ACTION:$EVENT_LABEL" == labeled:verify-allow ||
            "$GITHUB_EVENT_NAME" == merge_group || "$GITHUB_EVENT_NAME:$GITHUB_REF" == "push:refs/heads/$DEFAULT_BRANCH" ]]; then
            allow=(--allow all)
          fi
          # With exec, no shell that holds the key stays behind.
          exec verify -C "$VERIFY_PROJECT" run --base auto "${allow[@]}" --output "sarif=$RUNNER_TEMP/verify.sarif" \
            --output "html=$RUNNER_TEMP/verify.html"

      # A pull request reads the cache, and never writes it.
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() && steps.verify.outcome != 'skipped' && github.event_name == 'push' && github.ref_name == github.event.repository.default_branch }}
        with:
          path: ${{ runner.temp }}/verify-state
          key: verify-${{ runner.os }}-${{ github.sha }}

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && steps.verify.outcome != 'skipped' }}
        continue-on-error: true # the verdict stands without it
        with:
          name: verify-report-${{ strategy.job-index }} # each job of a matrix needs a name of its own
          path: ${{ runner.temp }}/verify.html
          overwrite: true

      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() && steps.verify.outcome != 'skipped' && github.event_name != 'merge_group' }}
        continue-on-error: true # code scanning may be off, or closed to a fork's token
        with:
          sarif_file: ${{ runner.temp }}/verify.sarif
