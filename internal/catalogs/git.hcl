# Reading the repository. Left out on purpose: --output writes a file, --ext-diff and
# --textconv start programs, and --no-index, --contents and -O read any file.

locals {
  git = ["git", "-c", "core.fsmonitor=false", "--no-optional-locks", "--no-pager"]

  # --relative keeps to the working folder, where the repository holds more than the project.
  plain = ["--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty", "--relative"]

  # Outside a repository git diff compares any two folders, but then fails on --no-notes.
  diff = concat(local.git, ["diff", "--no-notes"], local.plain)

  diff_flags = [
    "--stat", "--numstat", "--shortstat", "--name-only", "--name-status", "--summary", "--patch -p", "--no-patch -s",
    "--ignore-all-space -w", "--word-diff", "--find-renames -M", "--no-color",
  ]
  diff_options = {
    "--unified -U"  = "\\d+"
    "--diff-filter" = "[A-Za-z]+"
  }
  commit_options = {
    "--pretty --format" = "(?:[^%]|%[^G])+" # %G checks a signature
    "--date"            = ".+"
  }
}

profile "git.status" {
  description = "List the changed and untracked files"
  risk        = "read"
  command     = concat(local.git, ["status", "--ignore-submodules=dirty"])
  line        = ["git", "status"]
  flags       = ["--short -s", "--branch -b", "--porcelain", "--ignored", "-u", "-uno", "-uall"]

  option "--porcelain=" { value = "v1|v2" }
  option "--untracked-files=" { value = "no|normal|all" }

  operand "path" {
    path     = true
    pathspec = true
    repeated = true
    default  = ["."]
  }

  accepts = [["-sb"], ["--porcelain=v1", "--", "src"]]
  rejects = [["-v"], ["--", ":/"]]
}

profile "git.diff.stat" {
  description = "Count the changed lines of each file"
  risk        = "read"
  command     = concat(local.diff, ["--stat"])
  line        = ["git", "diff", "--stat"]
  flags       = ["--cached --staged", "--summary", "--ignore-all-space -w", "--no-color"]

  operand "revision" {
    revision = true
    repeated = true
  }
  operand "path" {
    path     = true
    pathspec = true
    repeated = true
  }
}

profile "git.diff.full" {
  description = "Show the changes as a patch"
  risk        = "read"
  command     = local.diff
  line        = ["git", "diff"]
  flags       = concat(["--cached --staged", "--merge-base", "--check"], local.diff_flags)
  options     = local.diff_options

  operand "revision" {
    revision = true
    repeated = true
  }
  operand "path" {
    path     = true
    pathspec = true
    repeated = true
  }

  accepts = [["HEAD~1", "--", "src"], ["-U0", "origin/main...HEAD"], ["--cached", "--name-only"]]
  rejects = [["--output=x"], ["--no-index", "a", "b"], ["--ext-diff"], ["/etc/passwd", "/etc/hosts"], ["a/../../x"], ["--", ".env"]]
}

profile "git.log" {
  description = "List commits"
  risk        = "read"
  command     = concat(local.git, ["log"], local.plain)
  line        = ["git", "log"]
  flags = concat([
    "--oneline", "--graph", "--all", "--decorate", "--reverse", "--follow", "--merges", "--no-merges", "--first-parent", "--abbrev-commit", "-i",
  ], local.diff_flags)
  options = merge(local.diff_options, local.commit_options, {
    "--max-count -n"   = "\\d+"
    "--skip"           = "\\d+"
    "--since --after"  = ".+"
    "--until --before" = ".+"
    "--author"         = ".+"
    "--grep"           = ".+"
    "-S"               = ".+"
    "-G"               = ".+"
  })

  operand "revision" {
    revision = true
    repeated = true
  }
  operand "path" {
    path     = true
    pathspec = true
    repeated = true
  }

  accepts = [["--oneline", "-20"], ["-n", "5", "--format=%h %s"], ["-p", "--follow", "--", "deleted.txt"]]
  rejects = [["--output=x"], ["--show-signature"], ["--format=%G?"]]
}

profile "git.show" {
  description = "Show a commit, or a file as it was with REVISION:PATH"
  risk        = "read"
  command     = concat(local.git, ["show"], local.plain)
  line        = ["git", "show"]
  flags       = concat(["--oneline"], local.diff_flags)
  options     = merge(local.diff_options, local.commit_options)

  operand "revision" {
    revision = true
    repeated = true
  }
  operand "path" {
    path     = true
    pathspec = true
    repeated = true
  }

  accepts = [["--stat", "HEAD^"], ["HEAD:src/main.go"], ["stash@{0}"]]
  rejects = [["HEAD:../other"], ["HEAD:.env"], ["--textconv"]]
}

profile "git.blame" {
  description = "Show the commit that last changed each line"
  risk        = "read"
  command     = concat(local.git, ["blame", "--no-textconv"])
  line        = ["git", "blame"]
  flags       = ["-w", "-s", "-e", "-M", "-C", "--porcelain"]
  options     = { "-L" = ".+", "--date" = ".+" }

  operand "revision" { revision = true }
  operand "file" {
    path     = true
    pathspec = true
    required = true
  }

  accepts = [["-L", "10,20", "--", "main.go"]]
  rejects = [["--contents", ".env", "main.go"], ["-S", "revs", "main.go"]]
}

profile "git.ls-files" {
  description = "List the files that git tracks"
  risk        = "read"
  command     = concat(local.git, ["ls-files"])
  line        = ["git", "ls-files"]
  flags       = ["--cached -c", "--modified -m", "--deleted -d", "--others -o", "--ignored -i", "--stage -s", "--exclude-standard"]

  operand "path" {
    path     = true
    pathspec = true
    repeated = true
  }

  rejects = [["--exclude-from=.env"]]
}
