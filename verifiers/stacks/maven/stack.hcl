# Maven. The variables are the fields of mavenFacts.
variable "mvn" {}
variable "wrapper" {}
variable "modules" {}
variable "tested" {}
variable "checkstyle" {}
variable "old_provider" {}
variable "outputs" {}

locals {
  mvn    = concat(var.mvn, ["--batch-mode"])
  caches = concat(["~/.m2/repository"], var.wrapper ? ["~/.m2/wrapper"] : [])
}

defaults {
  outputs = concat(var.outputs, var.wrapper ? [".mvn/wrapper/*.{jar,class}"] : [])
  parser  = "maven"
}

# Only this stage has network. Plugins download as they go, so it rehearses the build.
stage "fetch" {
  command = concat(
    local.mvn, compact(["--quiet", "test", var.checkstyle]),
    # Faults in the code are for the later stages to report.
    ["-Dmaven.compiler.failOnError=false", "-Dorg.slf4j.simpleLogger.log.org.apache.maven.plugin.compiler=off"],
    ["-Dcheckstyle.skip", "-Dpmd.skip", "-Drat.skip"],
    # No test runs, yet Surefire goes far enough to fetch its provider.
    ["-Dtest=NoSuchTest", "-Dsurefire.suiteXmlFiles=pom.xml", "-DdependenciesToScan=none:none"],
    ["-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false"],
    # The Surefire of Maven 3.8 does not.
    var.old_provider == "" ? [] : ["dependency:get", "-Dartifact=org.apache.maven.surefire:surefire-${var.old_provider}:2.12.4"],
  )
  inputs      = ["/**/pom.xml", ".mvn/*.{config,xml}", ".mvn/wrapper/*.properties"]
  caches      = local.caches
  network     = true
  cache       = true
  caches_only = true
}

stage "test" {
  needs    = [stage.fetch]
  command  = concat(local.mvn, ["--offline"], var.modules == "" ? [] : ["--fail-at-end"], ["test"])
  reads    = local.caches
  reports  = { junit = var.tested ? "${var.modules}target/surefire-reports/TEST-*.xml" : null }
  loopback = true
}

stage "lint" {
  enabled = var.checkstyle != ""
  needs   = [stage.fetch]
  command = concat(local.mvn, ["--offline"], var.modules == "" ? [] : ["test-compile"], [var.checkstyle])
  reads   = local.caches
}

integrity {
  protect = [
    "**/junit-platform.properties", "**/checkstyle*.xml", "**/checkstyle/*.xml",
    "mvnw", ".mvn/*.{config,xml}", ".mvn/wrapper/*.properties",
  ]
}
