# Installs the project's gems in vendor/bundle. This machine's own serve if they are the locked
# versions. With the argument or-machine, they also serve if they fit the Gemfile and the install fails.
bundle --version
mkdir -p "$BUNDLE_APP_CONFIG"

machine_has_them() {
  cat .bundle/config >"$BUNDLE_APP_CONFIG/config" 2>/dev/null || rm -f "$BUNDLE_APP_CONFIG/config"
  bundle check >/dev/null 2>&1
}

if [ -e Gemfile.lock ] && machine_has_them; then exit 0; fi
bundle config set --local path vendor/bundle
bundle install || { [ "$1" = or-machine ] && machine_has_them; }
