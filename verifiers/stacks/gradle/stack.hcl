# Gradle. The variables are the fields of facts, in detect.go.
variable "gradle" {}
variable "projects" {}
variable "properties" {}
variable "tests" {}
variable "builds" {}
variable "lints" {}

locals {
  gradle      = concat(var.gradle, ["--no-daemon", "--console=plain"])
  offline     = concat(local.gradle, ["--offline", "--continue", "--no-build-cache"])
  with_script = ["sh", "-ec", file("with-init-script.sh"), "sh"]
}

defaults {
  # Every build claims the root's .gradle, so no two run at once.
  # They share a home, and cannot ask each other for its locks.
  outputs = ["${var.projects}build/**", "${var.projects}.gradle/**", "${var.projects}.kotlin/**", "/.gradle/**"]
  parser  = "gradle"
}

# Only this stage has network.
stage "fetch" {
  command = concat(
    local.with_script, local.gradle, var.properties, ["-Dorg.gradle.configuration-cache=false", "verifyFetch"],
  )
  env = { INIT_SCRIPT = file("fetch.gradle") }
  inputs = [
    "**/*.{gradle,gradle.kts,lockfile,versions.toml}", "**/gradle{,-wrapper}.properties",
    "{buildSrc,build-logic}/**/src/**",
  ]
  network     = true
  cache       = true
  caches_only = true
}

stage "test" {
  checks           = var.tests
  needs            = [stage.fetch]
  command          = concat(local.with_script, local.offline, each.value.command)
  env              = { INIT_SCRIPT = file("test.gradle") }
  reports          = { junit = each.value.reports ? "${var.projects}build/test-results/**/TEST-*.xml" : null }
  loopback         = true
  tracks_deletions = true
}

stage "build" {
  checks           = var.builds
  needs            = [stage.fetch]
  command          = concat(local.offline, each.value.command)
  loopback         = true
  tracks_deletions = true
}

stage "lint" {
  checks           = var.lints
  needs            = [stage.fetch]
  command          = concat(local.offline, each.value.command)
  loopback         = true
  tracks_deletions = true
}
