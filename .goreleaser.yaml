# `goreleaser release --snapshot --clean` writes the archives to dist/.
version: 2
project_name: verify

builds:
  - main: ./cmd/verify
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    # --version prints what the Go tool stamps from the repository.
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [README.md, docs/*, schemas/*.json]

changelog:
  disable: true

release:
  disable: true
