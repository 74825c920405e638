# Go, offline. Left out on purpose: -exec, -toolexec and -vettool start programs, -o and
# -coverprofile write files, and -overlay, -modfile and -C change what is built.

locals {
  env      = { VERIFY_GO_OFFLINE = "1" }
  reads    = ["~/go/pkg/mod", "~/go/pkg/sumdb"]
  packages = "(\\.|\\w[\\w.-]*)(/(\\w[\\w.-]*|\\.\\.\\.))*/?"
  tags     = { "-tags" = "[\\w,.]+" }
}

profile "go.build" {
  description = "Compile packages, and keep no program"
  risk        = "build"
  command     = ["go", "build", "-o", "/dev/null"]
  line        = ["go", "build"]
  env         = local.env
  reads       = local.reads
  parser      = "go"
  timeout     = "5m"
  flags       = ["-v"]
  options     = local.tags

  operand "package" {
    pattern  = local.packages
    repeated = true
    default  = ["./..."]
  }
}

profile "go.vet" {
  description = "Report suspicious code"
  risk        = "build"
  command     = ["go", "vet"]
  line        = ["go", "vet"]
  env         = local.env
  reads       = local.reads
  parser      = "go"
  timeout     = "5m"
  options     = local.tags

  operand "package" {
    pattern  = local.packages
    repeated = true
    default  = ["./..."]
  }
}

profile "go.test" {
  description = "Run the tests, or some with -run TestName"
  risk        = "build"
  command     = ["go", "test"]
  line        = ["go", "test"]
  env         = local.env
  reads       = local.reads
  loopback    = true
  parser      = "go"
  timeout     = "10m"
  flags       = ["-v", "-short", "-race", "-failfast", "-cover"]
  options     = merge(local.tags, { "-run" = ".+", "-skip" = ".+", "-count" = "\\d+", "-timeout" = "\\d+[smh]" })

  operand "package" {
    pattern  = local.packages
    repeated = true
    default  = ["./..."]
  }

  accepts = [["./cart", "-run", "^TestAdd$", "-count=1"]]
  rejects = [["-exec=sh"], ["-toolexec", "sh"], ["-coverprofile=x"], ["../other"]]
}
