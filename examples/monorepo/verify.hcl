locals {
  # A new folder with one of these files is verified with no change here.
  services = [for file in fileset("services/*/go.mod") : dirname(file)]
  packages = [for file in fileset("packages/*/package.json") : dirname(file)]
  tools    = [for file in fileset("tools/*/pyproject.toml") : dirname(file)]

  # Every part's tests read the catalogue, so a change to it affects them all.
  shared = ["catalogue.json"]
}

integrity {
  protect = ["packages/*/tsconfig.json"]
}

stage "go-vet" {
  for_each = local.services
  dir      = each.key
  command  = ["go", "vet", "./..."]
  inputs   = [each.key]
  parser   = "go"
}

stage "go-test" {
  for_each  = local.services
  needs     = [stage.go-vet[each.key]]
  dir       = each.key
  command   = ["go", "test", "-json", "./..."]
  inputs    = concat(local.shared, [each.key])
  parser    = "go"
  min_tests = 1
}

stage "npm-install" {
  for_each = local.packages
  dir      = each.key
  command  = ["npm", "install", "--no-package-lock", "--ignore-scripts", "--no-audit"]
  inputs   = ["${each.key}/package.json"]
  outputs  = ["${each.key}/node_modules"]
  reads    = ["~/.npmrc"]
  caches   = ["~/.npm"]
  network  = true
  cache    = true
}

stage "tsc" {
  for_each = local.packages
  needs    = [stage.npm-install[each.key]]
  dir      = each.key
  command  = ["node", "node_modules/typescript/bin/tsc"]
  inputs   = [each.key]
  outputs  = ["${each.key}/dist"]
  parser   = "tsc"
}

stage "node-test" {
  for_each  = local.packages
  needs     = [stage.tsc[each.key]]
  dir       = each.key
  command   = ["node", "--test", "--test-reporter=tap"]
  inputs    = concat(local.shared, [each.key])
  parser    = "node-test"
  min_tests = 1
}

stage "pytest" {
  for_each  = local.tools
  dir       = each.key
  command   = ["python3", "-m", "pytest", "-v"]
  inputs    = concat(local.shared, [each.key])
  parser    = "pytest"
  min_tests = 1
}
