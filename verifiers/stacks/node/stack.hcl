# Node and Bun. The variables are the fields of facts.
variable "get_manager" {}
variable "install" {}
variable "install_env" {}
variable "settings" {}
variable "state" {}
variable "caches" {}
variable "manifests" {}
variable "modules" {}
variable "scratch" {}
variable "outputs" {}
variable "prepared" {}
variable "artifacts" {}
variable "builds" {}
variable "lints" {}
variable "types" {}
variable "formats" {}
variable "others" {}
variable "tests" {}
variable "env" {}

defaults {
  env = var.env
}

# The package manager, if this machine lacks it.
stage "manager" {
  enabled     = length(var.get_manager) > 0
  command     = var.get_manager
  inputs      = []
  network     = true
  cache       = true
  caches_only = true
}

# Only the stages up to here have network.
stage "fetch" {
  enabled          = length(var.manifests) > 0
  needs            = [stage.manager]
  command          = var.install
  env              = merge(var.install_env, { HUSKY = "0", CYPRESS_INSTALL_BINARY = "0" }) # No stage runs a browser.
  inputs           = concat(var.manifests, var.settings)
  outputs          = concat(formatlist("%s/**", var.modules), var.state, var.prepared)
  caches           = var.caches
  network          = true
  cache            = true
  tracks_deletions = true

  discard_new_files = true
}

stage "build" {
  checks  = var.builds
  needs   = [stage.fetch]
  parser  = each.value.parser
  reads   = var.caches
  outputs = concat(var.outputs, var.scratch)

  discard_new_files = true
}

stage "lint" {
  checks  = var.lints
  needs   = each.value.needs_build ? [stage.fetch, stage.build] : [stage.fetch]
  parser  = each.value.parser
  reads   = var.caches
  outputs = var.scratch

  discard_new_files = true
}

stage "types" {
  checks  = var.types
  needs   = each.value.needs_build ? [stage.fetch, stage.build] : [stage.fetch]
  parser  = each.value.parser
  reads   = var.caches
  outputs = var.scratch

  discard_new_files = true
}

stage "format" {
  checks  = var.formats
  needs   = each.value.needs_build ? [stage.fetch, stage.build] : [stage.fetch]
  parser  = each.value.parser
  reads   = var.caches
  outputs = var.scratch

  discard_new_files = true
}

stage "check" {
  checks   = var.others
  needs    = each.value.needs_build ? [stage.fetch, stage.build] : [stage.fetch]
  parser   = each.value.parser
  loopback = true
  reads    = var.caches
  outputs  = concat(var.artifacts, var.scratch)

  discard_new_files = true
}

stage "test" {
  checks    = var.tests
  needs     = each.value.needs_build ? [stage.fetch, stage.build] : [stage.fetch]
  parser    = each.value.parser
  reports   = { for parser in compact([each.value.report_parser]) : parser => each.value.report }
  min_tests = each.value.min_tests
  loopback  = true
  reads     = var.caches
  outputs   = concat(var.artifacts, var.scratch)

  discard_new_files = true
}

integrity {
  dependencies = var.modules
}
