# Cargo. The variables are the fields of facts, in detect.go.
variable "locked" {}
variable "tool_manifests" {}
variable "tests" {}
variable "builds" {}
variable "lints" {}
variable "docs" {}
variable "formats" {}

locals {
  caches = ["~/.cargo/registry", "~/.cargo/git"]
  # A fetch would otherwise read a file that the builds keep in target.
  fetch_env = { CARGO_CACHE_RUSTC_INFO = "0" }
}

defaults {
  parser = "cargo"
}

# Only this stage has network. Unless it is locked, it brings Cargo.lock up to date for the others.
stage "fetch" {
  command          = var.locked ? ["cargo", "fetch", "--locked"] : ["cargo", "fetch"]
  env              = local.fetch_env
  inputs           = ["**/Cargo.toml", ".cargo/config*"]
  outputs          = ["Cargo.lock"]
  caches           = local.caches
  network          = true
  cache            = true
  tracks_deletions = true
}

stage "fetch-tools" {
  enabled = length(var.tool_manifests) > 0
  command = concat(
    ["sh", "-ec", "for manifest; do cargo fetch --manifest-path \"$manifest\"; done", "cargo"], var.tool_manifests,
  )
  env              = local.fetch_env
  inputs           = ["**/Cargo.toml", ".cargo/config*"]
  outputs          = [for manifest in var.tool_manifests : replace(manifest, "Cargo.toml", "Cargo.lock")]
  caches           = local.caches
  network          = true
  cache            = true
  tracks_deletions = true
}

stage "test" {
  checks           = var.tests
  needs            = [stage.fetch]
  env              = { CARGO_NET_RETRY = "0" } # A cargo that a test starts would wait long for the network.
  reads            = local.caches
  outputs          = ["target/**"]
  loopback         = true
  tracks_deletions = true

  discard_new_files = true
}

stage "build" {
  checks           = var.builds
  needs            = [stage.fetch]
  reads            = local.caches
  outputs          = ["target/**"]
  tracks_deletions = true

  discard_new_files = true
}

stage "lint" {
  checks           = var.lints
  needs            = [stage.fetch]
  reads            = local.caches
  outputs          = ["target/**"]
  tracks_deletions = true

  discard_new_files = true
}

stage "doc" {
  checks           = var.docs
  needs            = [stage.fetch]
  reads            = local.caches
  outputs          = ["target/**"]
  tracks_deletions = true

  discard_new_files = true
}

stage "format" {
  checks = var.formats
  needs  = [stage.fetch]
  reads  = local.caches
  writes = ["**/*.rs"]
  fixes  = true
}
