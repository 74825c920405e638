# Make. The variables are the fields of facts, in detect.go.
variable "builds" {}
variable "tests" {}

defaults {
  # Every stage claims this name, so that no two build among the same sources at once.
  outputs = [".verify-make"]
}

# No output lasts, since many Makefiles leave out the headers that an object depends on.
stage "build" {
  checks            = var.builds
  parser            = "gcc"
  discard_new_files = true
}

stage "test" {
  checks            = var.tests
  needs             = [stage.build]
  loopback          = true
  discard_new_files = true
}
