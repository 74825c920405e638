# The project's own commands that no other stack claims. The variables are the fields of facts.
# A stage also needs the fetches of the projects that it runs in, and the builds before it in its job.
variable "fetches" {}
variable "prepares" {}
variable "builds" {}
variable "lints" {}
variable "types" {}
variable "formats" {}
variable "tests" {}
variable "others" {}

# A tool that the project pins. Only these stages have network.
stage "fetch" {
  checks      = var.fetches
  inputs      = []
  network     = true
  cache       = true
  caches_only = true
  timeout     = "30m" # Those of Go and Cargo are compiled.
}

stage "prepare" {
  checks     = var.prepares
  inputs     = each.value.pass_files ? each.value.files : null
  pass_files = each.value.pass_files
  fixes      = each.value.edits
  reads      = each.value.reads
  caches     = each.value.caches
  outputs    = each.value.outputs
  loopback   = true

  discard_new_files = true
}

stage "build" {
  checks     = var.builds
  inputs     = each.value.pass_files ? each.value.files : null
  pass_files = each.value.pass_files
  fixes      = each.value.edits
  reads      = each.value.reads
  caches     = each.value.caches
  outputs    = each.value.outputs
  loopback   = true

  own_checkout      = each.value.own_checkout
  discard_new_files = true
}

stage "lint" {
  checks     = var.lints
  inputs     = each.value.pass_files ? each.value.files : null
  pass_files = each.value.pass_files
  fixes      = each.value.edits
  reads      = each.value.reads
  caches     = each.value.caches
  outputs    = each.value.outputs
  loopback   = true

  discard_edits     = each.value.may_edit ? ["**"] : null
  discard_new_files = true
}

stage "types" {
  checks     = var.types
  inputs     = each.value.pass_files ? each.value.files : null
  pass_files = each.value.pass_files
  fixes      = each.value.edits
  reads      = each.value.reads
  caches     = each.value.caches
  outputs    = each.value.outputs
  loopback   = true

  discard_new_files = true
}

stage "format" {
  checks     = var.formats
  inputs     = each.value.pass_files ? each.value.files : null
  pass_files = each.value.pass_files
  fixes      = each.value.edits
  reads      = each.value.reads
  caches     = each.value.caches
  outputs    = each.value.outputs
  loopback   = true

  discard_new_files = true
}

stage "test" {
  checks     = var.tests
  inputs     = each.value.pass_files ? each.value.files : null
  pass_files = each.value.pass_files
  fixes      = each.value.edits
  reads      = each.value.reads
  caches     = each.value.caches
  outputs    = each.value.outputs
  loopback   = true

  own_checkout      = each.value.own_checkout
  discard_new_files = true
}

stage "check" {
  checks     = var.others
  inputs     = each.value.pass_files ? each.value.files : null
  pass_files = each.value.pass_files
  fixes      = each.value.edits
  reads      = each.value.reads
  caches     = each.value.caches
  outputs    = each.value.outputs
  loopback   = true

  own_checkout      = each.value.own_checkout
  discard_new_files = true
}
