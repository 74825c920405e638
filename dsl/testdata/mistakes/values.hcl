budget {
  timeout  = "0s" # want «"0s"» longer than zero
  parallel = 0 # want «0» 1 or more
  attempts = 1.5 # want «1.5» whole number
}

stage "line" { command = "go test ./..." } # want «"go test ./..."» command = ["go", "test", "./..."]
stage "pipe" { command = "ls | wc" } # want «"ls | wc"» ["sh", "-c", "ls | wc"]
stage "empty" { command = [] } # want «[]» Empty command
stage "blank" { command = ["", "x"] } # want «["", "x"]» Empty command
stage "null" { command = ["make", null] } # want «null» but found null
stage "nested" { command = [["make"], "x"] } # want «["make"]» but found a list

stage "a" {
  command  = ["echo", "a\u0000b"] # want «"a\u0000b"» NUL
  timeout  = 30 # want «30» a number and a unit
  dir      = "a/../.." # want «"a/../.."» must stay inside the project
  advisory = "yes" # want «"yes"» true or false
  retries  = 1000 # want «1000» 100 or less
  inputs   = "src/**" # want «"src/**"» Write ["src/**"].
  pass_env = ["AWS_*"] # want «"AWS_*"» Invalid environment variable
  env = {
    "A=B" = "1" # want «"A=B"» Invalid environment variable
    NUL   = "\u0000" # want «"\u0000"» NUL
  }
  writes = [
    "src/[a", # want «"src/[a"» not closed
    "../out", # want «"../out"» inside the project
    "!keep", # want «"!keep"» negated
  ]
  reads = [
    "$HOME/.m2", # want «"$HOME/.m2"» write "~/"
    "~dev/x", # want «"~dev/x"» your own home
    "~/../x", # want «"~/../x"» your own home
    ".env.*", # want «".env.*"» it is a glob
  ]
  network = [
    "https://Example.com/x", # want «"https://Example.com/x"» Name the host alone: "example.com".
    "*", # want «"*"» network = true
    "a.*.example", # want «"a.*.example"» a wildcard comes first
    "localhost:99999", # want «"localhost:99999"» from 1 to 65535
    "192.0.2.0/24", # want «"192.0.2.0/24"» ranges
    "192.0.2", # want «"192.0.2"» a name or an address
    "a b.example", # want «"a b.example"» a name or an address
    "bücher.example", # want «"bücher.example"» xn--
  ]
  limits {
    memory = "lots" # want «"lots"» Invalid size
    disk   = "1,5GB" # want «"1,5GB"» Invalid size
    output = 0 # want «0» above zero
  }
}

stage "b" {
  command = ["make"]
  dir     = "C:\\src" # want «"C:\\src"» relative to the project root
  network = "example.com" # want «"example.com"» Write ["example.com"].
  inputs  = fileset("../*") # want «"../*"» inside the project
}

locals { a = indent(-1, "a") } # want «indent(» a value is out of range.
