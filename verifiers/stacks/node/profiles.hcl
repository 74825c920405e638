# Node. A script of package.json can be any command, so it needs approval unless the policy
# allows scripts. Left out on purpose: --require, --import, --config and -u, which rewrites snapshots.

profile "npm.build" {
  description = "Run the build script of package.json"
  risk        = "script"
  command     = ["npm", "run", "build"]
  line        = ["npm", "run", "build"]
  writes      = ["dist/**", "build/**", ".next/**", "*.tsbuildinfo"]
  timeout     = "10m"
}

profile "npm.test" {
  description = "Run the test script of package.json, on all tests or some files"
  risk        = "script"
  command     = ["npm", "test", "--"]
  line        = ["npm", "test"]
  loopback    = true
  timeout     = "10m"

  operand "file" {
    path     = true
    repeated = true
  }
}

profile "node.tsc" {
  description = "Check the types"
  risk        = "build"
  command     = ["npx", "--offline", "--no", "--", "tsc", "--noEmit"]
  line        = ["npx", "tsc"]
  parser      = "tsc"
  timeout     = "5m"
  flags       = ["--noEmit"]
}

profile "node.test" {
  description = "Run tests with Node's own runner"
  risk        = "build"
  command     = ["node", "--test"]
  line        = ["node", "--test"]
  loopback    = true
  parser      = "node-test"
  timeout     = "10m"
  options     = { "--test-name-pattern" = ".+" }

  operand "file" {
    path     = true
    repeated = true
  }

  rejects = [["--require", "x.js"], ["-e", "1"]]
}

profile "node.jest" {
  description = "Run tests with Jest, or some with -t NAME"
  risk        = "build"
  command     = ["npx", "--offline", "--no", "--", "jest", "--ci"]
  line        = ["npx", "jest"]
  loopback    = true
  parser      = "jest"
  timeout     = "10m"
  flags       = ["--verbose", "--runInBand -i"]
  options     = { "--testNamePattern -t" = ".+" }

  operand "file" {
    path     = true
    repeated = true
  }
}

profile "node.vitest" {
  description = "Run tests with Vitest, or some with -t NAME"
  risk        = "build"
  command     = ["npx", "--offline", "--no", "--", "vitest", "run"]
  line        = ["npx", "vitest", "run"]
  loopback    = true
  parser      = "vitest"
  timeout     = "10m"
  options     = { "--testNamePattern -t" = ".+" }

  operand "file" {
    path     = true
    repeated = true
  }
}

profile "node.mocha" {
  description = "Run tests with Mocha, or some with -g NAME"
  risk        = "build"
  command     = ["npx", "--offline", "--no", "--", "mocha"]
  line        = ["npx", "mocha"]
  loopback    = true
  parser      = "mocha"
  timeout     = "10m"
  options     = { "--grep -g" = ".+" }

  operand "file" {
    path     = true
    repeated = true
  }
}
