# PHP. The variables are the fields of facts.
variable "install" {}
variable "builds" {}
variable "lints" {}
variable "types" {}
variable "formats" {}
variable "others" {}
variable "tests" {}

# Only this stage has network.
stage "fetch" {
  enabled          = length(var.install) > 0
  command          = var.install
  inputs           = ["composer.json", "composer.lock"]
  outputs          = ["vendor/**", "composer.lock"]
  network          = true
  cache            = true
  tracks_deletions = true

  discard_new_files = true
}

stage "build" {
  checks = var.builds
  needs  = [stage.fetch]
  parser = each.value.parser

  discard_new_files = true
}

stage "lint" {
  checks = var.lints
  needs  = [stage.fetch]
  parser = each.value.parser

  discard_new_files = true
}

stage "types" {
  checks = var.types
  needs  = [stage.fetch]
  parser = each.value.parser

  discard_new_files = true
}

stage "format" {
  checks = var.formats
  needs  = [stage.fetch]
  parser = each.value.parser

  discard_new_files = true
}

stage "check" {
  checks   = var.others
  needs    = [stage.fetch]
  parser   = each.value.parser
  loopback = true

  discard_new_files = true
}

stage "test" {
  checks    = var.tests
  needs     = [stage.fetch]
  parser    = each.value.parser
  reports   = { for parser in compact([each.value.report_parser]) : parser => each.value.report }
  min_tests = each.value.min_tests
  loopback  = true
  outputs   = [".phpunit.result.cache", ".phpunit.cache/**"]

  discard_new_files = true
}
