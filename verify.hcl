# The quick checks of this repository. `bash .ci/run` also runs the tests that start
# sandboxes or real build tools, which cannot run inside a sandbox themselves.

locals {
  modules = ["~/go/pkg/mod", "~/go/pkg/sumdb"]
}

budget {
  timeout = "15m"
}

defaults {
  reads  = local.modules
  parser = "go"
}

stage "fetch" {
  command = ["go", "mod", "download"]
  inputs  = ["go.mod", "go.sum"]
  network = true
  caches  = local.modules
  cache   = true
}

stage "format" {
  command    = ["gofmt", "-w"]
  inputs     = ["{agentcmds,cmd,dsl,internal,parsers,pipeline,project,reports,result,schemas,verifiers}/**/*.go"]
  pass_files = true
  fixes      = true
}

stage "test" {
  needs     = [stage.fetch]
  command   = ["go", "test", "-json", "-short", "./dsl", "./parsers/...", "./reports", "./schemas", "./internal/exec/capture", "./internal/glob"]
  min_tests = 100
}

integrity {
  protect = [".ci/**", ".github/**", ".golangci.yml"]
}
