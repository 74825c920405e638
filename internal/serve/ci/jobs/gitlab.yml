.verify-rules:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      variables:
        VERIFY_CACHE_POLICY: pull-push # a merge request reads the cache, and never writes it
        VERIFY_COPY_POLICY: push

install-verify:
  extends: .verify-rules
  stage: build
  image: golang:1
  variables:
    GIT_STRATEGY: none # none of the change's own code is built
    VERIFY_SOURCE: SOURCE_ADDRESS
  script:
    - |
      : "${VERIFY_SOURCE:?set this CI/CD variable to the address of a clone of verify}"
      cd "$(mktemp -d)"
      git init --quiet
      git fetch --quiet --depth 1 -- "$VERIFY_SOURCE" "${VERIFY_REF:-HEAD}"
      git checkout --quiet FETCH_HEAD
      CGO_ENABLED=0 GOTOOLCHAIN=auto go build -trimpath -o "$CI_PROJECT_DIR/.verify-ci/verify" ./cmd/verify
  artifacts:
    paths: [.verify-ci/verify]
    expire_in: 1 week

verify:
  extends: .verify-rules
  stage: test
  needs: [install-verify]
  # Give this job an image that has git and the project's toolchains.
  variables:
    GIT_DEPTH: "0" # the base is in the history
    VERIFY_PROJECT: PROJECT_FOLDER
    VERIFY_STATE_DIR: $CI_PROJECT_DIR/.verify-ci/state # GitLab caches only what is in the checkout
    VERIFY_CACHE_POLICY: pull
    VERIFY_COPY_POLICY: pull
  cache:
    - key: verify
      paths: [.verify-ci/state]
      policy: $VERIFY_CACHE_POLICY
      when: always
    # GitLab keeps a protected branch's cache from other branches, so merge requests get a copy.
    # Any branch could write this one, so the default branch never reads it.
    - key: verify-copy
      unprotect: true
      paths: [.verify-ci/state]
      policy: $VERIFY_COPY_POLICY
      when: always
  script:
    - |
      own="$CI_PROJECT_DIR/.verify-ci"
      committed=$(git ls-files -- ':(icase).verify-ci')
      if [ -n "$committed" ]; then
        echo ".verify-ci holds verify and its cache, and must not be committed" >&2
        exit 1
      fi
      echo '*' >"$own/.gitignore"

      # The label names a commit, so it covers no later one.
      # What is on the default branch has been accepted already.
      label="verify-allow:${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}"
      allow=all
      if [ "${CI_COMMIT_BRANCH:-}" != "$CI_DEFAULT_BRANCH" ]; then
        # Only the default branch signs results. Protect the variable, or another branch could take out this line.
        unset VERIFY_CACHE_KEY
        case ",${CI_MERGE_REQUEST_LABELS:-}," in
          *",$label,"*) ;;
          *) allow=; echo "To accept a change to the checks, a maintainer adds the label $label and runs a new pipeline." ;;
        esac
      fi
      "$own/verify" -C "$VERIFY_PROJECT" run --base auto ${allow:+--allow "$allow"} \
        --output "gitlab=$own/code-quality.json" --output "junit=$own/junit.xml" --output "sarif=$own/verify.sarif" \
        --output "html=$own/verify.html"
  artifacts:
    when: always
    paths: [.verify-ci/verify.html, .verify-ci/verify.sarif]
    reports:
      codequality: .verify-ci/code-quality.json
      junit: .verify-ci/junit.xml
