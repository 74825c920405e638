# Make. The variables are the fields of facts, in detect.go.
variable "builds" {}
variable "tests" {}

# No output lasts, since many Makefiles leave out the headers that an object depends on.
stage "build" {
  checks = var.builds
  parser = "gcc"
}

stage "test" {
  checks   = var.tests
  needs    = [stage.build]
  loopback = true
}
