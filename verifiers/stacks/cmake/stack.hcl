# CMake. The variables are the fields of facts, in detect.go.
variable "scripts" {}
variable "external_projects" {}
variable "configure_downloads" {}
variable "junit" {}
variable "configurations" {}
variable "builds" {}
variable "tests" {}

locals {
  downloads = length(var.scripts) > 0
  # -U forgets the cached options but CMake's own, since their defaults may have changed.
  forget = ["-U[!C]*", "-UC[!M]*"]
  # A makefile starts CMake anew for each line of progress that it prints. Other generators do not use these.
  quiet = ["-DCMAKE_RULE_MESSAGES=OFF", "-DCMAKE_TARGET_MESSAGES=OFF", "--no-warn-unused-cli"]
  cmake = concat(["cmake"], local.forget, local.quiet, ["-S", ".", "-B"])
}

defaults {
  parser = "gcc"
}

# Only this stage has network.
stage "fetch" {
  checks  = var.configurations
  enabled = local.downloads
  command = concat(
    var.external_projects ? ["sh", "-ec", file("external.sh"), "cmake", "fetch", each.value.folder] : [],
    local.cmake, [each.value.folder], each.value.command, ["-DFETCHCONTENT_FULLY_DISCONNECTED=OFF"],
  )
  env = {
    VERIFY_INCLUDE = !var.external_projects ? null : join("\n", [
      "set(VERIFY_TARGETS ${join(" ", each.value.targets)})",
      "set(VERIFY_CONFIGURE_DOWNLOADS ${var.configure_downloads})",
      file("external.cmake"),
    ])
  }
  inputs  = var.scripts
  outputs = [each.value.glob]
  network = true
  cache   = true
}

# It runs again when anything changes that CMake read, such as a folder that a file(GLOB) lists.
stage "configure" {
  checks = var.configurations
  needs  = [stage.fetch[each.key]]
  command = concat(
    local.cmake, [each.value.folder], each.value.command,
    local.downloads ? ["-DFETCHCONTENT_FULLY_DISCONNECTED=ON"] : [],
  )
  inputs  = ["CMakeLists.txt"]
  outputs = [each.value.glob]

  discard_new_files = true
}

stage "build" {
  checks = var.builds
  needs  = [stage.configure[each.key]]
  command = concat(
    var.external_projects ? ["sh", "-ec", file("external.sh"), "cmake", "build", each.value.folder] : [],
    ["cmake", "--build", each.value.folder, "--parallel", "4"],
    length(each.value.targets) > 0 ? concat(["--target", "all"], each.value.targets) : [],
  )
  outputs = [each.value.glob]
  # A target such as "check" may run tests.
  loopback = length(each.value.targets) > 0

  discard_new_files = true
}

stage "test" {
  checks = var.tests
  needs  = [stage.build[each.key]]
  command = concat(
    ["cmake", "-E", "chdir", each.value.folder, "ctest", "--output-on-failure"], each.value.test_options,
    var.junit ? ["--output-junit", "tests.xml"] : [],
  )
  outputs   = [each.value.glob]
  reports   = { junit = var.junit ? "${trimsuffix(each.value.glob, "**")}tests.xml" : null }
  loopback  = true
  min_tests = 1

  discard_new_files = true
}
