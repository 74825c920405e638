# CMake, in a build folder of its own. The variables are the fields of cmakeFacts.
variable "options" {}
variable "scripts" {}
variable "tests" {}
variable "junit" {}

locals {
  downloads = length(var.scripts) > 0
  # -U forgets the cached options but CMake's own, since their defaults may have changed.
  configure = concat(["cmake", "-U[!C]*", "-UC[!M]*", "-S", ".", "-B", "build/verify"], var.options)
}

defaults {
  outputs = ["build/verify/**"]
  parser  = "gcc"
}

# Only this stage has network.
stage "fetch" {
  enabled = local.downloads
  command = concat(local.configure, ["-DFETCHCONTENT_FULLY_DISCONNECTED=OFF"])
  inputs  = var.scripts
  network = true
  cache   = true
}

# It configures after any edit, since a new file may match a file(GLOB).
stage "configure" {
  needs   = [stage.fetch]
  command = concat(local.configure, local.downloads ? ["-DFETCHCONTENT_FULLY_DISCONNECTED=ON"] : [])
}

stage "build" {
  needs   = [stage.configure]
  command = ["cmake", "--build", "build/verify", "--parallel", "4"]
}

stage "test" {
  enabled = var.tests
  needs   = [stage.build]
  command = concat(
    ["cmake", "-E", "chdir", "build/verify", "ctest", "--output-on-failure"],
    var.junit ? ["--output-junit", "tests.xml"] : [],
  )
  reports   = { junit = var.junit ? "build/verify/tests.xml" : null }
  loopback  = true
  min_tests = 1
}

integrity {
  protect = ["**/CTestCustom.cmake.in", "/**/.clang-{tidy,format}"]
}
