# Gradle. The variables are the fields of gradleFacts.
variable "gradle" {}
variable "projects" {}
variable "tested" {}
variable "checkstyle" {}

locals {
  gradle = concat(var.gradle, ["--no-daemon", "--console=plain"])
}

defaults {
  # Every build claims the root's .gradle, so no two run at once. They share a home, and cannot ask each other for its locks.
  outputs = ["${var.projects}build/**", "${var.projects}.gradle/**", ".kotlin/**", "/.gradle/**"]
  parser  = "gradle"
}

# Only this stage has network.
stage "fetch" {
  command = concat(
    ["sh", "-ec", file("with-init-script.sh"), "sh"],
    local.gradle, ["-Dorg.gradle.configuration-cache=false", "verifyFetch"],
  )
  env = { INIT_SCRIPT = file("fetch.gradle") }
  inputs = [
    "**/*.{gradle,gradle.kts,lockfile,versions.toml}", "**/gradle{,-wrapper}.properties", "{buildSrc,build-logic}/**/src/**",
  ]
  network     = true
  cache       = true
  caches_only = true
}

# Tests that Gradle took to be up to date would write no report, so they always run.
stage "test" {
  needs            = [stage.fetch]
  command          = concat(local.gradle, ["--offline", "--continue", "--no-build-cache", "cleanTest", "test"])
  reports          = { junit = var.tested ? "${var.projects}build/test-results/**/TEST-*.xml" : null }
  loopback         = true
  tracks_deletions = true
}

stage "lint" {
  enabled          = var.checkstyle
  needs            = [stage.fetch]
  command          = concat(local.gradle, ["--offline", "--continue", "checkstyleMain", "checkstyleTest"])
  loopback         = true
  tracks_deletions = true
}

integrity {
  protect = ["**/junit-platform.properties", "**/checkstyle*.xml", "**/checkstyle/*.xml", "gradlew", "gradle/wrapper/**"]
}
