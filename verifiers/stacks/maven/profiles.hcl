# Maven, offline. A request sets no other property: -DargLine and -Djvm choose what
# runs, and -DskipTests fakes a pass.

locals {
  mvn     = ["mvn", "--batch-mode", "--offline"]
  reads   = ["~/.m2/repository"]
  writes  = ["target/**", "*/target/**", "*/*/target/**"]
  flags   = ["-am --also-make", "-q --quiet", "-e --errors", "-B --batch-mode", "-o --offline"]
  modules = "[\\w:][\\w.:,-]*(/\\w[\\w.:,-]*)*"
}

profile "maven.compile" {
  description = "Compile the main sources"
  risk        = "build"
  command     = concat(local.mvn, ["compile"])
  line        = ["mvn", "compile"]
  reads       = local.reads
  writes      = local.writes
  parser      = "maven"
  timeout     = "5m"
  flags       = local.flags

  option "-pl" { value = local.modules }
}

profile "maven.test" {
  description = "Run the unit tests, or some with -Dtest=CartTest#adds"
  risk        = "build"
  command     = concat(local.mvn, ["test"])
  line        = ["mvn", "test"]
  reads       = local.reads
  writes      = local.writes
  loopback    = true
  parser      = "maven"
  timeout     = "10m"
  flags       = local.flags

  option "-pl" { value = local.modules }
  option "-Dtest=" { value = "[\\w.#*,+$]+" }
  option "-Dsurefire.failIfNoSpecifiedTests=" { value = "false" }

  accepts = [["-Dtest=CartTest#adds"], ["-pl", "api", "-am"]]
  rejects = [["-DargLine=-javaagent:x.jar"], ["-DskipTests"], ["-f", "other.xml"], ["exec:exec"]]
}
