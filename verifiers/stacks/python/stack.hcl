# Python. The variables are the fields of facts.
variable "get_manager" {}
variable "environment" {}
variable "borrowed" {}
variable "uses_uv" {}
variable "script" {}
variable "install" {}
variable "test_environment" {}
variable "test_install" {}
variable "manifests" {}
variable "generated" {}
variable "import_path" {}
variable "locks" {}
variable "get_packager" {}
variable "packages" {}
variable "installed_tests" {}
variable "builds" {}
variable "lints" {}
variable "types" {}
variable "formats" {}
variable "others" {}
variable "tests" {}

defaults {
  env = { PYTHONPATH = var.import_path }
}

# The package manager, if this machine lacks it.
stage "manager" {
  enabled     = length(var.get_manager) > 0
  command     = var.get_manager
  inputs      = []
  network     = true
  cache       = true
  caches_only = true
}

# What builds the distributions, if CI builds or installs them.
stage "packager" {
  enabled     = length(var.get_packager) > 0
  command     = var.get_packager
  env         = { PYTHONPATH = null }
  inputs      = []
  network     = true
  cache       = true
  caches_only = true
}

# Only the fetches, the stages before them and "lock" have network.
# A project with nothing to install runs on the Python of PATH.
stage "fetch" {
  enabled          = var.environment != ""
  needs            = [stage.manager]
  command          = concat(["sh", "-ec", var.script, "install", var.environment], var.install)
  env              = { PYTHONPATH = null }
  inputs           = var.manifests
  outputs          = concat(var.generated, ["${var.environment}/**"])
  caches           = var.uses_uv ? ["~/.local/share/uv/python"] : []
  network          = true
  cache            = true
  tracks_deletions = true

  discard_new_files = true
}

# Where CI gives the tests fewer packages than the other checks have. Those wait too, since an install
# writes beside the sources.
stage "fetch-tests" {
  enabled          = var.test_environment != ""
  needs            = [stage.fetch]
  command          = concat(["sh", "-ec", var.script, "install", var.test_environment], var.test_install)
  env              = { PYTHONPATH = null, BORROW_SCRIPT = var.borrowed && !var.uses_uv ? file("borrow.py") : null }
  inputs           = var.manifests
  outputs          = concat(var.generated, ["${var.test_environment}/**"])
  caches           = var.uses_uv ? ["~/.local/share/uv/python"] : []
  network          = true
  cache            = true
  tracks_deletions = true

  discard_new_files = true
}

stage "lock" {
  checks  = var.locks
  needs   = [stage.fetch, stage.fetch-tests]
  env     = { PYTHONPATH = null, UV_PYTHON = var.environment }
  inputs  = var.manifests
  network = true
  cache   = true

  discard_new_files = true
}

stage "package" {
  checks = var.packages
  needs  = [stage.packager, stage.fetch, stage.fetch-tests] # An install writes beside the sources that it copies.
  env    = { PYTHONPATH = null }
}

stage "build" {
  checks = var.builds
  needs  = [stage.fetch, stage.fetch-tests]
  parser = each.value.parser

  discard_new_files = true
}

stage "lint" {
  checks  = var.lints
  needs   = [stage.fetch, stage.fetch-tests]
  parser  = each.value.parser
  outputs = [".ruff_cache/**"]

  discard_new_files = true
}

stage "types" {
  checks           = var.types
  needs            = [stage.fetch, stage.fetch-tests]
  parser           = each.value.parser
  outputs          = ["**/.mypy_cache/**"]
  tracks_deletions = true

  discard_new_files = true
}

stage "format" {
  checks  = var.formats
  needs   = [stage.fetch, stage.fetch-tests]
  parser  = each.value.parser
  outputs = [".ruff_cache/**"]

  discard_new_files = true
}

stage "check" {
  checks   = var.others
  needs    = [stage.fetch, stage.fetch-tests]
  parser   = each.value.parser
  loopback = true

  discard_new_files = true
}

stage "test" {
  checks    = var.tests
  needs     = [stage.fetch, stage.fetch-tests]
  parser    = each.value.parser
  reports   = { for parser in compact([each.value.report_parser]) : parser => each.value.report }
  min_tests = each.value.min_tests
  loopback  = true
  outputs = [
    "**/.pytest_cache/**", "**/.hypothesis/**", "**/.coverage{,.*}", "**/.coverage/**", "**/coverage.xml",
    "**/htmlcov/**", "**/__pycache__/**", ".tox/**",
  ]

  discard_new_files = true
}

# Where CI tests the package as it is installed. After a pass on the sources, a failure here is one of the packaging.
stage "installed" {
  checks   = var.installed_tests
  needs    = [stage.packager, stage.test]
  loopback = true
  env = {
    PYTHONPATH     = null
    PACKAGE_SCRIPT = file("package.sh")
    BORROW_SCRIPT  = file("borrow.py")
    WHEEL_SCRIPT   = file("wheel.py")
  }

  discard_new_files = true
}

integrity {
  dependencies = var.borrowed ? [var.environment] : []
}
