# Searching the project. Left out on purpose: rg's --pre and -z start programs, -f reads
# any file, -L follows links out of the project, and --iglob would outrank an exclusion.

locals {
  rg       = ["rg", "--no-config"]
  no_match = { 1 = "nothing matched" }

  shared_flags = [
    "--line-number -n", "--ignore-case -i", "--word-regexp -w", "--line-regexp -x", "--invert-match -v", "--count -c",
    "--files-with-matches -l", "--only-matching -o", "--with-filename -H", "--fixed-strings -F",
  ]
  shared_options = {
    "--regexp -e"         = ".*"
    "--after-context -A"  = "\\d+"
    "--before-context -B" = "\\d+"
    "--context -C"        = "\\d+"
    "--max-count -m"      = "\\d+"
    "--color"             = "never"
  }

  walk_flags = ["--hidden", "--no-ignore", "-u"]
  walk_options = {
    "--glob -g"     = ".+"
    "--type -t"     = "\\w+"
    "--type-not -T" = "\\w+"
    "--max-depth"   = "\\d+"
    "--sort"        = "path"
  }

  rg_flags = concat(local.shared_flags, local.walk_flags, [
    "--smart-case -S", "--case-sensitive -s", "--multiline -U", "--no-line-number -N", "--no-heading",
  ])
  rg_options = merge(local.shared_options, local.walk_options)
}

profile "rg.literal" {
  description = "Search the files for an exact text"
  risk        = "read"
  command     = concat(local.rg, ["--line-number", "--fixed-strings"])
  line        = ["rg", "-F"]
  flags       = local.rg_flags
  options     = local.rg_options
  answers     = local.no_match

  operand "text" {
    option   = "--regexp"
    required = true
  }
  operand "path" {
    path     = true
    repeated = true
    exclude  = "--glob=!"
  }

  accepts = [["@Test", "src"], ["--", "--force"]]
}

profile "rg.regex" {
  description = "Search the files for a regular expression"
  risk        = "read"
  command     = concat(local.rg, ["--line-number"])
  line        = ["rg"]
  flags       = concat(local.rg_flags, ["--pcre2 -P"])
  options     = local.rg_options
  answers     = local.no_match

  operand "pattern" {
    option   = "--regexp"
    required = true
  }
  operand "path" {
    path     = true
    repeated = true
    exclude  = "--glob=!"
  }

  accepts = [["-n", "-g", "*.go", "a|b", "."], ["-e", "a", "-e", "b", "src"]]
  rejects = [["--pre=sh", "x"], ["-z", "x"], ["-f", "patterns"], ["-L", "x"], ["-e", "x", ".env"], ["x", "/etc"]]
}

profile "rg.files" {
  description = "List the files that are not ignored"
  risk        = "read"
  command     = concat(local.rg, ["--files", "--glob=!.git"])
  line        = ["rg", "--files"]
  flags       = local.walk_flags
  options     = local.walk_options
  answers     = local.no_match

  operand "path" {
    path     = true
    repeated = true
  }
}

profile "grep" {
  description = "Search the files where there is no rg"
  risk        = "read"
  command     = ["grep", "--exclude-dir=.git", "-r"]
  line        = ["grep"]
  options     = merge(local.shared_options, { "--include" = ".+", "--exclude" = ".+", "--exclude-dir" = ".+" })
  answers     = local.no_match

  # -R becomes -r, which follows no link.
  flags = concat(local.shared_flags, [
    "-r -R --recursive", "--extended-regexp -E", "--perl-regexp -P", "--files-without-match -L", "--no-filename -h", "-I", "-s",
  ])

  operand "pattern" {
    option   = "--regexp"
    required = true
  }
  operand "path" {
    path     = true
    repeated = true
    exclude  = "--exclude="
  }

  accepts = [["-rn", "foo", "src"], ["-rniE", "-A3", "a|b", "--include=*.go", "."]]
  rejects = [["-f", ".env", "x"], ["--dereference-recursive", "x"], ["x", ".."]]
}
