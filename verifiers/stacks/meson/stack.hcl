# Meson. The variables are the fields of facts, in detect.go.
variable "wraps" {}
variable "defaults" {}
variable "reads_sizes" {}
variable "configurations" {}
variable "builds" {}
variable "tests" {}

defaults {
  # Meson reads an option's default only in a new build folder, which a stage gets when its definition changes.
  env    = { VERIFY_MESON_DEFAULTS = var.defaults }
  parser = "gcc"
}

# Only this stage has network, and only for a project with wraps.
# It runs again when anything changes that Meson read, such as a folder that a run_command lists.
stage "configure" {
  checks  = var.configurations
  command = concat(["sh", "-ec", file("setup.sh"), "meson", "setup", each.value.folder], each.value.command)
  inputs  = var.reads_sizes ? ["**"] : ["**/meson.build", "meson{.options,_options.txt}", "subprojects/*.wrap"]
  outputs = concat([each.value.glob], var.wraps ? ["subprojects/**"] : [])
  network = var.wraps
  cache   = true
}

stage "build" {
  checks  = var.builds
  needs   = [stage.configure[each.key]]
  command = concat(["ninja", "-C", each.value.folder, "all"], each.value.targets)
  outputs = [each.value.glob]

  discard_new_files = true
}

stage "test" {
  checks    = var.tests
  needs     = [stage.build[each.key]]
  command   = concat(["meson", "test", "-C", each.value.folder, "--print-errorlogs"], each.value.test_options)
  outputs   = [each.value.glob]
  loopback  = true
  min_tests = 1

  discard_new_files = true
}
