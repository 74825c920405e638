version = 1

variable "jdk" {
  description = "The release to compile for"
  default     = "17"
}

budget {
  timeout  = "20m"
  parallel = 2
  attempts = 3
}

stage "plain" { command = ["make"] }

stage "full" {
  command  = concat(local.mvn, [4])
  dir      = "./shop/api/"
  env      = { TZ = "UTC", DEBUG = true }
  pass_env = ["LICENSE"]
  secrets  = [secret.npm]
  timeout  = "90s"
  writes   = ["target/"]
  reads    = ["~/.m2/", "../sdk"]
  caches   = ["~/.npm"]
  network  = ["*.Example.COM", "localhost:5432", "192.0.2.1", "[2001:DB8:0::1]:443", "[::1]", "*.example.com."]
  loopback = true
  sockets  = ["/run/app.sock"]
  staging  = false
  hide     = ["*.key"]
  parser   = "todo"
  reports  = { todo = "todo.txt", junit = ["a/*.xml", "./b.xml"] }

  limits {
    memory        = "2GiB"
    disk          = "1.5 GB"
    output        = 4096
    egress        = "1mib"
    processes     = 64
    cpus          = 2
    changed_files = 0
    changed_lines = 200
  }

  needs       = [stage.plain]
  inputs      = ["./pom.xml", "src/"]
  advisory    = true
  fail_on     = "warning"
  min_tests   = 3
  max_skipped = 0
  retries     = 2
  pass_files  = true
  fixes       = true
  cache       = true
  pinned      = ["src/test/**"]
}

locals {
  mvn  = ["mvn", local.flag]
  flag = "-Djdk=${var.jdk}"
}

parser "todo" {
  patterns = ["TODO (?P<message>.+)"]
  category = "build"
  severity = "note"
}

integrity {
  protect           = [".mvn/"]
  dependencies      = ["node_modules/"]
  suppression_added = "error"
  assertion_removed = "off"
}

cache {
  url   = "https://cache.example.com/verify/"
  trust = ["ci+256981f3+AUiJk3i/8JRpM3ERngooZHi9utqV4jc7HKbxqyiGmb2U"]
}
