# Ruby. The variables are the fields of facts.
variable "bundled" {}
variable "frozen" {}
variable "machine_serves" {}
variable "env" {}
variable "builds" {}
variable "lints" {}
variable "types" {}
variable "formats" {}
variable "others" {}
variable "tests" {}

defaults {
  env = var.env
}

# Only this stage has network.
stage "fetch" {
  enabled          = var.bundled
  command          = ["sh", "-ec", file("install.sh"), "bundle", var.machine_serves ? "or-machine" : "only"]
  env              = { BUNDLE_FROZEN = var.frozen ? "true" : null }
  inputs           = ["Gemfile", "Gemfile.lock", "*.gemspec", ".bundle/config", ".ruby-version"]
  outputs          = ["vendor/bundle/**", "Gemfile.lock"]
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
  outputs   = ["coverage/**", "log/*.log", "tmp/**", ".rspec_status", "spec/examples.txt"]

  discard_new_files = true
}
