# Node. The variables are the fields of nodeFacts.
variable "install" {}
variable "settings" {}
variable "state" {}
variable "caches" {}
variable "manifests" {}
variable "modules" {}
variable "scratch" {}
variable "outputs" {}
variable "prepared" {}
variable "build" {}
variable "lints" {}
variable "types" {}
variable "formats" {}
variable "tests" {}

# Only this stage has network.
stage "fetch" {
  enabled          = length(var.manifests) > 0
  command          = var.install
  env              = { HUSKY = "0" }
  inputs           = concat(var.manifests, var.settings)
  outputs          = concat(formatlist("%s/**", var.modules), var.state, var.prepared)
  caches           = var.caches
  network          = true
  cache            = true
  tracks_deletions = true
}

stage "build" {
  enabled = length(var.build) > 0
  needs   = [stage.fetch]
  command = var.build
  reads   = var.caches
  outputs = concat(var.outputs, var.scratch)
}

stage "lint" {
  checks  = var.lints
  needs   = [stage.build]
  reads   = var.caches
  outputs = each.value.outputs
}

stage "types" {
  checks  = var.types
  needs   = [stage.build]
  reads   = var.caches
  outputs = each.value.outputs
}

stage "format" {
  checks  = var.formats
  needs   = [stage.build]
  reads   = var.caches
  outputs = each.value.outputs
}

stage "test" {
  checks    = var.tests
  needs     = [stage.build]
  reads     = var.caches
  outputs   = each.value.outputs
  parser    = each.value.parser == "" ? null : each.value.parser
  reports   = { for parser in compact([each.value.report_parser]) : parser => each.value.report }
  loopback  = true
  min_tests = each.value.counts ? 1 : 0
}

integrity {
  protect = [
    "**/{jest,vitest,eslint,prettier}.config.*", "**/vitest.workspace.*", "**/tsconfig*.json", "**/biome.json*",
    "**/.{mocharc,eslintrc,eslintignore,prettierrc,prettierignore,nycrc,c8rc,taprc}*",
  ]
  dependencies = var.modules
}
