# Looking at files. Left out on purpose: find's -exec, -ok, -delete and -fprint, each -L that
# follows links, --files0-from, and tail's -f, which never ends.

profile "ls" {
  description = "List a folder"
  risk        = "read"
  command     = ["ls"]
  line        = ["ls"]
  flags       = ["-l", "-a", "-A", "-h", "-R", "-t", "-r", "-S", "-d", "-F", "-p", "-1"]

  operand "path" {
    path     = true
    repeated = true
  }

  accepts = [["-la"], ["-lh", "src"]]
  rejects = [["-L"], ["/"], [".git"]]
}

profile "cat" {
  description = "Print files"
  risk        = "read"
  command     = ["cat"]
  line        = ["cat"]
  flags       = ["-n", "-b", "-s", "-v", "-e", "-t", "-A"]

  operand "file" {
    path     = true
    repeated = true
    required = true
  }

  rejects = [[], ["-"], ["/etc/passwd"], [".env"], [".git/config"]]
}

profile "head" {
  description = "Print the first lines of files"
  risk        = "read"
  command     = ["head"]
  line        = ["head"]
  flags       = ["-q", "-v"]
  options     = { "-n --lines" = "-?\\d+", "-c --bytes" = "\\d+" }

  operand "file" {
    path     = true
    repeated = true
    required = true
  }

  accepts = [["-50", "main.py"], ["-n", "5", "a", "b"]]
}

profile "tail" {
  description = "Print the last lines of files, or with -n +N those from line N"
  risk        = "read"
  command     = ["tail"]
  line        = ["tail"]
  flags       = ["-q", "-v"]
  options     = { "-n --lines" = "[+-]?\\d+", "-c --bytes" = "\\d+" }

  operand "file" {
    path     = true
    repeated = true
    required = true
  }

  accepts = [["-n", "+20", "build.log"]]
  rejects = [["-f", "build.log"]]
}

profile "wc" {
  description = "Count lines, words and bytes"
  risk        = "read"
  command     = ["wc"]
  line        = ["wc"]
  flags       = ["-l --lines", "-w", "-c", "-m", "-L"]

  operand "file" {
    path     = true
    repeated = true
    required = true
  }

  rejects = [["--files0-from=list"]]
}

profile "find" {
  description    = "Find files by name, type, size or age"
  risk           = "read"
  command        = ["find"]
  line           = ["find"]
  operands_first = true
  flags          = ["-o -or", "-a -and", "! -not", "(", ")", "-prune", "-print", "-empty"]
  options = {
    "-name"     = ".+"
    "-iname"    = ".+"
    "-path"     = ".+"
    "-ipath"    = ".+"
    "-regex"    = ".+"
    "-type"     = "[fdl]"
    "-maxdepth" = "\\d+"
    "-mindepth" = "\\d+"
    "-size"     = "[+-]?\\d+[ckMG]?"
    "-mtime"    = "[+-]?\\d+"
    "-mmin"     = "[+-]?\\d+"
  }

  operand "path" {
    path     = true
    repeated = true
    default  = ["."]
  }

  accepts = [[".", "-name", "*.go", "-type", "f"], ["-mtime", "-1", "-not", "-path", "*/vendor/*"]]
  rejects = [[".", "-delete"], ["-exec", "sh", ";"], ["-ok", "sh", ";"], ["-fprint", "x"], ["-L", "."], ["/"]]
}

profile "stat" {
  description = "Show the size, mode and times of files"
  risk        = "read"
  command     = ["stat"]
  line        = ["stat"]
  options     = { "--format -c" = ".+" }

  operand "path" {
    path     = true
    repeated = true
    required = true
  }
}

profile "du" {
  description = "Show how much room folders take"
  risk        = "read"
  command     = ["du"]
  line        = ["du"]
  flags       = ["-s", "-h", "-a", "-c", "-k", "-m"]
  options     = { "-d --max-depth" = "\\d+" }

  operand "path" {
    path     = true
    repeated = true
  }
}

profile "diff" {
  description = "Compare two files or folders"
  risk        = "read"
  command     = ["diff", "--no-dereference"]
  line        = ["diff"]
  flags       = ["-u --unified", "-r --recursive", "-q --brief", "-N", "-w", "-b", "-B", "-i", "-y"]
  options     = { "-U" = "\\d+" }
  answers     = { 1 = "they differ" }

  operand "old" {
    path     = true
    required = true
    searched = true
  }
  operand "new" {
    path     = true
    required = true
    searched = true
  }

  accepts = [["-ru", "a", "b"]]
  rejects = [["--from-file=.env", "a"], ["-l", "a", "b"], ["a"]]
}
