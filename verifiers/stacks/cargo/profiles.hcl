# Cargo, offline. Left out on purpose: --config and -Z choose programs, and
# --manifest-path and --target-dir choose places.

locals {
  offline = ["--offline", "--target-dir=target"]
  reads   = ["~/.cargo/registry", "~/.cargo/git"]
  writes  = ["target/**", "*/target/**"]
  flags   = ["--workspace --all", "--all-targets", "--all-features", "--no-default-features", "--lib", "--tests", "--release", "--quiet -q"]
  options = { "--package -p" = "[\\w-]+", "--features -F" = "[\\w/,-]+", "--bin" = "[\\w-]+" }
}

profile "cargo.check" {
  description = "Check that the code compiles"
  risk        = "build"
  command     = concat(["cargo", "check"], local.offline)
  line        = ["cargo", "check"]
  reads       = local.reads
  writes      = local.writes
  parser      = "cargo"
  timeout     = "10m"
  flags       = local.flags
  options     = local.options
}

profile "cargo.build" {
  description = "Compile the code"
  risk        = "build"
  command     = concat(["cargo", "build"], local.offline)
  line        = ["cargo", "build"]
  reads       = local.reads
  writes      = local.writes
  parser      = "cargo"
  timeout     = "10m"
  flags       = local.flags
  options     = local.options
}

profile "cargo.test" {
  description = "Run the tests, or those whose names hold FILTER"
  risk        = "build"
  command     = concat(["cargo", "test"], local.offline)
  line        = ["cargo", "test"]
  reads       = local.reads
  writes      = local.writes
  loopback    = true
  parser      = "cargo"
  timeout     = "10m"
  flags       = concat(local.flags, ["--doc", "--no-fail-fast"])
  options     = merge(local.options, { "--test" = "[\\w-]+" })

  operand "filter" { pattern = "\\w[\\w:]*" }

  accepts = [["-p", "cart", "tests::adds"]]
  rejects = [["--config", "build.rustc-wrapper='sh'"], ["--manifest-path=../Cargo.toml"]]
}
