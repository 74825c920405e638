# Gradle. The variables are the fields of facts, in detect.go.
variable "gradle" {}
variable "projects" {}
variable "properties" {}
variable "tasks" {}
variable "jdk" {}
variable "tests" {}
variable "builds" {}
variable "lints" {}

locals {
  gradle  = concat(["sh", "-ec", file("run.sh"), "gradle"], var.gradle, ["--console=plain"])
  offline = concat(local.gradle, ["--offline", "--continue", "--no-build-cache"])

  # With the same variables and workers, the stages share one daemon.
  env = merge(var.jdk, { INIT_SCRIPT = file("test.gradle") })
  workers = [
    "org.gradle.launcher.daemon.bootstrap.GradleDaemon", "Gradle Worker Daemon",
    "org.jetbrains.kotlin.daemon.KotlinCompileDaemon",
  ]
  # Plugins keep their settings in the daemon's memory, so an edit to anything else starts a new one.
  sources = ["/**/src/**", "/**/*.{java,kt,groovy,scala}", "!/**/.editorconfig"]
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
    local.gradle, var.properties,
    # Its init script does what the configuration cache forbids, and Gradle warns of.
    ["-Dorg.gradle.configuration-cache=false", "-Dorg.gradle.warning.mode=summary", "verifyFetch"], var.tasks,
  )
  env = merge(var.jdk, { INIT_SCRIPT = file("fetch.gradle") })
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
  command          = concat(local.offline, each.value.command)
  env              = local.env
  reports          = { junit = each.value.reports ? "${var.projects}build/test-results/**/TEST-*.xml" : null }
  loopback         = true
  tracks_deletions = true
  workers          = local.workers
  workers_reread   = local.sources

  discard_new_files = true
}

stage "build" {
  checks           = var.builds
  needs            = [stage.fetch]
  command          = concat(local.offline, each.value.command)
  env              = local.env
  loopback         = true
  tracks_deletions = true
  workers          = local.workers
  workers_reread   = local.sources

  discard_new_files = true
}

stage "lint" {
  checks           = var.lints
  needs            = [stage.fetch]
  command          = concat(local.offline, each.value.command)
  env              = local.env
  loopback         = true
  tracks_deletions = true
  workers          = local.workers
  workers_reread   = local.sources

  discard_new_files = true
}
