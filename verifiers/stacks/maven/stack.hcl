# Maven. The variables are the fields of facts, in detect.go.
variable "mvn" {}
variable "wrapper" {}
variable "get_maven" {}
variable "lacks_wrapper_jar" {}
variable "modules" {}
variable "old_provider" {}
variable "javadoc_downloads" {}
variable "poms_with_test" {}
variable "may_reformat" {}
variable "quick_start" {}
variable "opens" {}
variable "jdk" {}
variable "fetches" {}
variable "tests" {}
variable "builds" {}
variable "lints" {}

locals {
  mvn     = concat(var.mvn, ["--batch-mode"])
  caches  = concat(["~/.m2/repository"], var.wrapper ? ["~/.m2/wrapper"] : [])
  offline = concat(local.mvn, ["--offline"], var.modules == "" ? [] : ["--fail-at-end"])
  outputs = formatlist("${var.modules}%s", ["target/**", ".flattened-pom.xml", "dependency-reduced-pom.xml"])

  edits_poms = length(var.poms_with_test) > 0

  # These classes of the test frameworks are no tests.
  no_tests = {
    "junit:junit"                         = "org/junit/Ignore,junit/framework/Protectable"
    "org.junit.jupiter:junit-jupiter-api" = "org/junit/jupiter/api/Disabled"
    "org.testng:testng"                   = "org/testng/IClass"
    "org.spockframework:spock-core"       = "spock/lang/Ignore"
  }
}

defaults {
  env = merge(var.jdk, {
    VERIFY_MAVEN_QUICK_START = var.quick_start ? "1" : null
    JDK_JAVA_OPTIONS         = var.opens == "" ? null : var.opens
  })
  parser = "maven"
}

# A later Maven, if this machine's is too old for the project.
stage "manager" {
  enabled     = length(var.get_maven) > 0
  command     = var.get_maven
  env         = { VERIFY_MAVEN_QUICK_START = null }
  inputs      = []
  caches      = local.caches
  network     = true
  cache       = true
  caches_only = true
}

# The wrapper keeps its own download in the project, where a fetch would not leave it.
stage "wrapper" {
  enabled = var.lacks_wrapper_jar
  command = concat(local.mvn, ["--version"])
  inputs  = ["mvnw", ".mvn/wrapper/*.{properties,java}"]
  outputs = [".mvn/wrapper/*.{jar,class}"]
  caches  = ["~/.m2/wrapper"]
  network = true
  cache   = true
}

# Only those stages and these have network. Plugins download as they go, so each rehearses one of the calls below.
stage "fetch" {
  checks = var.fetches
  needs  = [stage.manager, stage.wrapper]
  command = concat(
    local.edits_poms ? concat(["sh", "-ec", file("fetch.sh"), "mvn"], var.poms_with_test, ["--"]) : [],
    # Maven would otherwise repeat for a day that a download has failed, without trying it again.
    each.value.start, local.mvn, ["--quiet", "--update-snapshots"], each.value.command,
    # Faults in the code are for the later stages to report.
    # Past the tests, a plugin would stumble on the missing classes.
    each.value.phase != "test" ? [] : [
      "-Dmaven.compiler.failOnError=false", "-Dorg.slf4j.simpleLogger.log.org.apache.maven.plugin.compiler=off",
    ],
    ["-Drat.skip", "-Djacoco.skip"],
    # A plugin that writes a report fetches the skin of its pages, so it must run.
    ["-Dpmd.failOnViolation=false", "-Dcpd.failOnViolation=false"],
    contains(each.value.command, "checkstyle:checkstyle") ? [] : ["-Dcheckstyle.skip"],
    # Online, Javadoc would visit every site that it links to.
    [var.javadoc_downloads ? "-Dmaven.javadoc.failOnError=false" : "-Dmaven.javadoc.skip"],
    # No test runs, yet Surefire and Failsafe find a class to look at, and so fetch their providers.
    ["-DdependenciesToScan=${join(",", keys(local.no_tests))}"],
    ["-DfailIfNoTests=false", "-Dit.failIfNoSpecifiedTests=false"],
    flatten([for plugin, property in { surefire = "test", failsafe = "it.test" } : [
      "-D${property}=${join(",", values(local.no_tests))}",
      "-D${plugin}.failIfNoSpecifiedTests=false", "-D${plugin}.useModulePath=false",
    ]]),
    # The Surefire of Maven 3.8 does not.
    var.old_provider == "" ? [] : [
      "dependency:get", "-Dartifact=org.apache.maven.surefire:surefire-${var.old_provider}:2.12.4",
    ],
  )
  inputs       = ["/**/pom.xml", ".mvn/*.{config,xml}", ".mvn/wrapper/*.properties"]
  caches       = local.caches
  network      = true
  cache        = true
  caches_only  = true
  own_checkout = local.edits_poms || length(each.value.start) > 0
}

stage "test" {
  checks   = var.tests
  needs    = [stage.wrapper, stage.fetch]
  command  = concat(each.value.start, local.offline, each.value.command)
  reads    = local.caches
  outputs  = local.outputs
  reports  = { junit = each.value.reports ? "${var.modules}target/{surefire,failsafe}-reports/TEST-*.xml" : null }
  loopback = true

  discard_edits     = var.may_reformat ? ["**"] : null
  discard_new_files = true
  own_checkout      = length(each.value.start) > 0
}

stage "build" {
  checks   = var.builds
  needs    = [stage.wrapper, stage.fetch]
  command  = concat(each.value.start, local.offline, each.value.command)
  reads    = local.caches
  outputs  = local.outputs
  loopback = true

  discard_new_files = true
  own_checkout      = length(each.value.start) > 0
}

stage "lint" {
  checks     = var.lints
  needs      = [stage.wrapper, stage.fetch]
  command    = concat(each.value.start, local.offline, each.value.command)
  merge_args = each.value.linters
  reads      = local.caches
  outputs    = local.outputs

  discard_new_files = true
  own_checkout      = length(each.value.start) > 0
}
