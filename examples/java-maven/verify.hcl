# What the system checks. A model can ask for all of it, and cannot choose among it.

locals {
  mvn     = ["mvn", "--batch-mode", "--no-transfer-progress"]
  offline = concat(local.mvn, ["--offline"])
}

budget {
  timeout = "15m"
}

defaults {
  reads = ["~/.m2/repository"]
}

# The only stage with network. It names the goals of the others and skips their
# work, so Maven downloads what they need and runs none of the project's code.
stage "fetch" {
  command = concat(local.mvn, [
    "test", "checkstyle:check",
    "-Dmaven.resources.skip", "-Dmaven.main.skip", "-Dmaven.test.skip", "-Dcheckstyle.skip",
  ])
  inputs      = ["pom.xml"]
  network     = true
  caches      = ["~/.m2/repository"]
  caches_only = true
  cache       = true
  parser      = "maven"
}

stage "compile" {
  needs   = [stage.fetch]
  command = concat(local.offline, ["compile"])
  inputs  = ["pom.xml", "src/main/**"]
  outputs = ["target/classes/**", "target/generated-sources/**", "target/maven-status/**"]
  parser  = "maven"
}

stage "lint" {
  needs   = [stage.fetch]
  command = concat(local.offline, ["checkstyle:check"])
  inputs  = ["pom.xml", "checkstyle.xml", "src/**"]
  outputs = ["target/checkstyle-*"]
  parser  = "maven"
  reports = { checkstyle-xml = "target/checkstyle-result.xml" }
}

stage "test" {
  needs     = [stage.compile]
  command   = concat(local.offline, ["test"])
  inputs    = ["pom.xml", "src/**"]
  outputs   = ["target/{test-classes,generated-test-sources,maven-status,surefire-reports}/**"]
  parser    = "maven"
  reports   = { junit = "target/surefire-reports/TEST-*.xml" }
  min_tests = 1
}

integrity {
  protect = ["checkstyle.xml", ".mvn/**"]
}
