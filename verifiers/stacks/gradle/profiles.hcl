# Gradle, offline, with what the stages downloaded to FETCHED_GRADLE_HOME. Left out on
# purpose: -I, -D, -P and other tasks, which choose what runs.

locals {
  gradle = ["sh", "-c", <<-SH
    [ -e gradlew ] || exec gradle "$@"
    mkdir -p "$GRADLE_USER_HOME" && cp -Rn "$FETCHED_GRADLE_HOME/wrapper" "$GRADLE_USER_HOME" 2>/dev/null
    exec sh gradlew "$@"
  SH
  , "sh", "--offline", "--no-daemon", "--console=plain"]
  writes = ["{,*/,*/*/}{build,.gradle,.kotlin}/**"]
  flags  = ["--quiet -q", "--info -i", "--stacktrace -s", "--continue"]
}

profile "gradle.compile" {
  description = "Compile the sources and the tests"
  risk        = "build"
  command     = concat(local.gradle, ["testClasses"])
  line        = ["gradle", "testClasses"]
  writes      = local.writes
  loopback    = true
  parser      = "gradle"
  timeout     = "10m"
  flags       = local.flags
}

profile "gradle.test" {
  description = "Run the tests, or some with --tests CartTest.adds"
  risk        = "build"
  command     = concat(local.gradle, ["cleanTest", "test"])
  line        = ["gradle", "test"]
  writes      = local.writes
  loopback    = true
  parser      = "gradle"
  timeout     = "10m"
  flags       = local.flags
  options     = { "--tests" = ".+" }

  accepts = [["--tests", "*CartTest.adds"]]
  rejects = [["-I", "init.gradle"], ["-Dorg.gradle.java.home=x"], ["publish"]]
}
