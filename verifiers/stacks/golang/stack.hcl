# Go. The variables are the fields of goFacts.
variable "packages" {}
variable "workspace" {}
variable "apart" {}
variable "vendored" {}
variable "lints" {}

locals {
  caches = ["~/go/pkg/mod", "~/go/pkg/sumdb"]
  work   = { GOWORK = var.apart ? "off" : null }
  env    = merge(local.work, { GOPROXY = "off", NO_COLOR = "" })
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

# This compiles every package too. With -count=1, Go reuses no result of its own.
stage "test" {
  needs    = [stage.fetch]
  command  = concat(["go", "test", "-json", "-count=1"], var.packages)
  env      = local.env
  reads    = local.caches
  loopback = true
  parser   = "go"
}

stage "lint" {
  checks = var.lints
  needs  = [stage.fetch]
  env    = local.env
  reads  = local.caches
  parser = "golangci-lint"
}

integrity {
  protect = ["/**/.golangci.{yml,yaml,toml,json}"]
}
