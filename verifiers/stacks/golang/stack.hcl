# Go. The variables are the fields of facts, in detect.go.
variable "workspace" {}
variable "apart" {}
variable "fetches" {}
variable "gets" {}
variable "tests" {}
variable "builds" {}
variable "vets" {}
variable "lints" {}
variable "tidies" {}

locals {
  caches = ["~/go/pkg/mod", "~/go/pkg/sumdb"]
  work   = { GOWORK = var.apart ? "off" : null }
  env    = merge(local.work, { VERIFY_GO_OFFLINE = "1" })
}

stage "fetch" {
  checks  = var.fetches
  env     = local.work
  inputs  = ["/**/*.{mod,sum}", "/**/go.work"]
  outputs = var.workspace ? ["go.work.sum"] : []
  caches  = local.caches
  network = true
  cache   = true
  parser  = "go"
  # The other stages of a workspace need the sums that this one adds.
  caches_only = !var.workspace
}

# As in CI, the later stages see the go.mod that this one has changed.
stage "fetch-added" {
  checks        = var.gets
  needs         = [stage.fetch]
  env           = local.work
  inputs        = ["go.{mod,sum}"]
  discard_edits = ["go.{mod,sum}"]
  pass_edits    = true
  caches        = local.caches
  network       = true
  cache         = true
  parser        = "go"

  discard_new_files = true
}

# It has network, since it looks at modules that no build needs. It runs none of the project's code.
stage "tidy" {
  checks        = var.tidies
  discard_edits = ["**/go.{mod,sum}"]
  caches        = local.caches
  network       = true
  cache         = true

  discard_new_files = true
}

# This compiles every package too.
stage "test" {
  checks           = var.tests
  needs            = [stage.fetch, stage.fetch-added]
  env              = local.env
  reads            = local.caches
  outputs          = each.value.outputs
  loopback         = true
  parser           = "go"
  tracks_deletions = true

  limits { output = "256MiB" } # With -json, each subtest takes four long lines.

  discard_new_files = true
}

stage "build" {
  checks = var.builds
  needs  = [stage.fetch, stage.fetch-added]
  env    = local.env
  reads  = local.caches
  parser = "go"

  discard_new_files = true
}

stage "vet" {
  checks = var.vets
  needs  = [stage.fetch, stage.fetch-added]
  env    = local.env
  reads  = local.caches
  parser = "go"
}

stage "lint" {
  checks = var.lints
  needs  = [stage.fetch, stage.fetch-added]
  env    = local.env
  reads  = local.caches
  parser = "golangci-lint"
}
