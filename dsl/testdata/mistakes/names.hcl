variable "jdk" { default = "17" }
secret "npm" { env = "NPM_TOKEN" }
catalog "gti" {} # want «"gti"» Did you mean "git"?

locals {
  maven = ["mvn"]
  a     = local.mavne # want «mavne» No local is named "mavne". Did you mean "maven"?
  b     = ["é👩‍💻", var.jkd] # want «jkd» Did you mean "jdk"?
  c     = conact([], []) # want «conact» Did you mean "concat"?
  d     = locals.maven # want «locals» Did you mean "local"?
  e     = true ? 1 : local.never # want «never» Unknown local
  f     = try(var.absent, 1) # want «absent» Unknown variable
  g     = each.key # want «each.key» only in a block that has for_each
  h     = local # want «local» Incomplete reference
  i     = [for module in ["a"] : modlue] # want «modlue» Did you mean "module"?
}

stage "build" {
  command = [make] # want «make» A string needs quotes.
  parser  = "mavn" # want «"mavn"» Did you mean "maven"?
  reports = { junti = "a.xml" } # want «junti» Did you mean "junit"?
  secrets = [secret.nmp] # want «nmp» Did you mean "npm"?
  fail_on = "warn" # want «"warn"» Did you mean "warning"?
}

stage "test" {
  command = ["make"]
  parser  = parser.maven # want «parser» with a string: "maven"
  secrets = ["npm"] # want «"npm"» no quotes: secret.npm
  needs = [
    stage.biuld, # want «biuld» Unknown stage. No stage is named "biuld". Did you mean "build"?
    "build", # want «"build"» no quotes: stage.build
    build, # want «build» Did you mean stage.build?
    secret.npm, # want «secret.npm» a reference such as stage.name
    stage.build["x"], # want «["x"]» has no for_each
  ]
}
