# Cargo. The variables are the fields of cargoFacts.
variable "workspace" {}
variable "clippy" {}
variable "rustfmt" {}

locals {
  caches = ["~/.cargo/registry", "~/.cargo/git"]
  flags  = concat(["--offline", "--target-dir=target"], var.workspace ? ["--workspace"] : [])
}

defaults {
  parser = "cargo"
}

# Only this stage has network.
stage "fetch" {
  command          = ["cargo", "fetch"]
  inputs           = ["**/Cargo.toml", ".cargo/config*"]
  outputs          = ["Cargo.lock"]
  caches           = local.caches
  network          = true
  cache            = true
  tracks_deletions = true
}

stage "test" {
  needs            = [stage.fetch]
  command          = concat(["cargo", "test", "--no-fail-fast"], local.flags)
  reads            = local.caches
  outputs          = ["target/**"]
  loopback         = true
  tracks_deletions = true
}

stage "lint" {
  enabled          = var.clippy
  needs            = [stage.fetch]
  command          = concat(["cargo", "clippy"], local.flags)
  reads            = local.caches
  outputs          = ["target/**"]
  tracks_deletions = true
}

stage "format" {
  enabled = var.rustfmt
  needs   = [stage.fetch]
  command = ["cargo", "fmt", "--all"]
  reads   = local.caches
  writes  = ["**/*.rs"]
  fixes   = true
}

integrity {
  protect = ["/**/{,.}{clippy,rustfmt}.toml", ".cargo/config{,.toml}"]
}
