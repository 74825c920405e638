# Make. The variables are the fields of facts, in detect.go.
variable "builds" {}
variable "tests" {}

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
