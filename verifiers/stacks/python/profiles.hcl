# Python, from the project's virtual environment if it has one. Left out on purpose: pytest's
# -p, -c and -o, which load plugins and settings.

locals {
  python = ["sh", "-c", <<-SH
    for dir in .venv-verify .venv venv env; do [ -x $dir/bin/python3 ] && PATH=$PWD/$dir/bin:$PATH && break; done
    export PYTHONPYCACHEPREFIX="$HOME/.cache/pycache"
    exec python3 "$@"
  SH
  , "sh"]
  env = { PYTHONPATH = "src" }
}

profile "python.compile" {
  description = "Check the syntax of files"
  risk        = "build"
  command     = concat(local.python, ["-m", "compileall", "-q"])
  line        = ["python", "-m", "compileall"]

  operand "path" {
    path     = true
    repeated = true
    required = true
  }
}

profile "python.pytest" {
  description = "Run the tests, or some, such as tests/test_cart.py::test_adds"
  risk        = "build"
  command     = concat(local.python, ["-m", "pytest", "-p", "no:cacheprovider"])
  line        = ["pytest"]
  env         = local.env
  loopback    = true
  parser      = "pytest"
  timeout     = "10m"
  flags       = ["-x --exitfirst", "-q --quiet", "-v --verbose", "-s", "--collect-only"]
  options     = { "-k" = ".+", "-m" = ".+", "--maxfail" = "\\d+", "--tb" = "short|long|line|native|no" }

  operand "test" {
    pattern  = "(\\.|[\\pL\\pN_][\\pL\\pN_.-]*)(/[\\pL\\pN_][\\pL\\pN_.-]*)*/?(::.+)?"
    repeated = true
  }

  accepts = [["-xvs", "tests/test_cart.py::test_adds[1-2]"], ["-k", "cart and not slow"]]
  rejects = [["-p", "plugin"], ["-c", "other.ini"], ["../other"], ["@arguments"]]
}

profile "python.unittest" {
  description = "Run the tests with unittest, or some, such as tests.test_cart.CartTest"
  risk        = "build"
  command     = concat(local.python, ["-m", "unittest"])
  line        = ["python", "-m", "unittest"]
  env         = local.env
  loopback    = true
  timeout     = "10m"
  flags       = ["-v --verbose", "-q --quiet", "-f --failfast", "-b --buffer"]
  options     = { "-k" = ".+" }

  operand "test" {
    pattern  = "\\w+([./]\\w+)*"
    repeated = true
  }
}
