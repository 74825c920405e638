# CMake. The variables are the fields of facts, in detect.go.
variable "scripts" {}
variable "junit" {}
variable "configurations" {}
variable "tests" {}

locals {
  downloads = length(var.scripts) > 0
  # -U forgets the cached options but CMake's own, since their defaults may have changed.
  cmake = ["cmake", "-U[!C]*", "-UC[!M]*", "-S", ".", "-B"]
}

defaults {
  parser = "gcc"
}

# Only this stage has network.
stage "fetch" {
  checks  = var.configurations
  enabled = local.downloads
  command = concat(local.cmake, [each.value.folder], each.value.command, ["-DFETCHCONTENT_FULLY_DISCONNECTED=OFF"])
  inputs  = var.scripts
  outputs = [each.value.glob]
  network = true
  cache   = true
}

# It configures after any edit, since a new file may match a file(GLOB).
stage "configure" {
  checks = var.configurations
  needs  = [stage.fetch]
  command = concat(
    local.cmake, [each.value.folder], each.value.command,
    local.downloads ? ["-DFETCHCONTENT_FULLY_DISCONNECTED=ON"] : [],
  )
  outputs = [each.value.glob]
}

stage "build" {
  checks = var.configurations
  needs  = [stage.configure]
  command = concat(
    ["cmake", "--build", each.value.folder, "--parallel", "4"],
    length(each.value.targets) > 0 ? concat(["--target", "all"], each.value.targets) : [],
  )
  outputs = [each.value.glob]
  # A target such as "check" may run tests.
  loopback = length(each.value.targets) > 0
}

stage "test" {
  checks = var.tests
  needs  = [stage.build]
  command = concat(
    ["cmake", "-E", "chdir", each.value.folder, "ctest", "--output-on-failure"], each.value.test_options,
    var.junit ? ["--output-junit", "tests.xml"] : [],
  )
  outputs   = [each.value.glob]
  reports   = { junit = var.junit ? "${trimsuffix(each.value.glob, "**")}tests.xml" : null }
  loopback  = true
  min_tests = 1
}
