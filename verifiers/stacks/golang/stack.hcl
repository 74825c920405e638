# Go. The variables are the fields of facts, in detect.go.
variable "workspace" {}
variable "apart" {}
variable "vendored" {}
variable "tests" {}
variable "builds" {}
variable "vets" {}
variable "lints" {}

locals {
  caches = ["~/go/pkg/mod", "~/go/pkg/sumdb"]
  work   = { GOWORK = var.apart ? "off" : null }
  env    = merge(local.work, { GOPROXY = "off" })
}

# Only this stage has network. With vendored modules it fetches just the toolchain, if go.mod asks for another.
stage "fetch" {
  command = var.vendored ? ["go", "version"] : ["go", "mod", "download"]
  env     = local.work
  inputs  = ["/**/go.mod", "/**/go.sum", "/**/go.work"]
  outputs = var.workspace ? ["go.work.sum"] : []
  caches  = local.caches
  network = true
  cache   = true
  parser  = "go"
  # The other stages of a workspace need the sums that this one adds.
  caches_only = !var.workspace
}

# This compiles every package too.
stage "test" {
  checks           = var.tests
  needs            = [stage.fetch]
  env              = local.env
  reads            = local.caches
  outputs          = each.value.outputs
  loopback         = true
  parser           = "go"
  tracks_deletions = true
}

stage "build" {
  checks = var.builds
  needs  = [stage.fetch]
  env    = local.env
  reads  = local.caches
  parser = "go"
}

stage "vet" {
  checks = var.vets
  needs  = [stage.fetch]
  env    = local.env
  reads  = local.caches
  parser = "go"
}

stage "lint" {
  checks = var.lints
  needs  = [stage.fetch]
  env    = local.env
  reads  = local.caches
  parser = "golangci-lint"
}
