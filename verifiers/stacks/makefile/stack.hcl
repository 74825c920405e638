# Make. The variables are the fields of facts, in detect.go.
variable "builds" {}
variable "tests" {}
variable "configures" {}
variable "tracks_script" {}

locals {
  configure = ["sh", "-ec", file("configure.sh")]
  # A tracked script runs in the stage that needs its edits.
  before = var.tracks_script ? concat(local.configure, ["make"]) : []
  edits  = var.tracks_script ? ["**"] : null
}

defaults {
  # Every stage claims this name, so that no two build among the same sources at once.
  outputs = [".verify-make"]
}

# It runs again when anything changes that it read.
stage "configure" {
  enabled           = var.configures && !var.tracks_script
  command           = concat(local.configure, ["configure"])
  inputs            = ["configure.ac"]
  discard_new_files = true
  discard_edits     = ["**"]
}

# No output lasts, since many Makefiles leave out the headers that an object depends on.
stage "build" {
  checks            = var.builds
  needs             = [stage.configure]
  command           = concat(local.before, each.value.command)
  parser            = "gcc"
  discard_edits     = local.edits
  discard_new_files = true
}

stage "test" {
  checks            = var.tests
  needs             = [stage.configure, stage.build]
  command           = concat(local.before, each.value.command)
  loopback          = true
  discard_edits     = local.edits
  discard_new_files = true
}
