# Python. The variables are the fields of pythonFacts.
variable "environment" {}
variable "installer" {}
variable "install" {}
variable "add_pytest" {}
variable "manifests" {}
variable "generated" {}
variable "import_path" {}
variable "lints" {}
variable "formats" {}
variable "types" {}
variable "test" {}
variable "runner" {}

locals {
  env = { PYTHONPATH = var.import_path, PYTHONDONTWRITEBYTECODE = "1" }
}

# Only this stage has network. A project with nothing to install runs on the Python of PATH.
stage "fetch" {
  enabled          = var.environment != ""
  command          = concat(["sh", "-ec", file("install.sh"), "install", var.environment, var.installer, var.add_pytest], var.install)
  env              = { PYTHONDONTWRITEBYTECODE = "1" }
  inputs           = var.manifests
  outputs          = concat(var.generated, ["${var.environment}/**"])
  caches           = var.installer == "uv" ? ["~/.local/share/uv/python"] : []
  network          = true
  cache            = true
  tracks_deletions = true
}

stage "lint" {
  checks = var.lints
  needs  = [stage.fetch]
  env    = local.env
  parser = "ruff"
}

stage "format" {
  checks = var.formats
  needs  = [stage.fetch]
  env    = local.env
  parser = "ruff"
}

stage "types" {
  checks           = var.types
  needs            = [stage.fetch]
  env              = local.env
  outputs          = [".mypy_cache/**"]
  parser           = "mypy"
  tracks_deletions = true
}

stage "test" {
  enabled   = length(var.test) > 0
  needs     = [stage.fetch]
  command   = var.test
  env       = local.env
  outputs   = [".pytest_cache/**", ".hypothesis/**", ".coverage{,.*}", "coverage.xml", "htmlcov/**", "**/__pycache__/**"]
  parser    = var.runner
  reports   = { junit = var.runner == "pytest" ? "__pycache__/verify-tests.xml" : null }
  loopback  = true
  min_tests = 1
}

integrity {
  protect      = ["**/conftest.py", "**/{,.}{pytest,mypy}.ini", "**/{,.}{pytest,ruff}.toml", "tox.ini", ".flake8", ".coveragerc"]
  dependencies = contains(["", ".venv-verify"], var.environment) ? [] : [var.environment]
}
