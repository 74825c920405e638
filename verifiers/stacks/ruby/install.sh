# Uses this machine's gems if they will do, and otherwise installs the project's own in vendor/bundle.
bundle --version
mkdir -p "$BUNDLE_APP_CONFIG"
cat .bundle/config >"$BUNDLE_APP_CONFIG/config" 2>/dev/null || rm -f "$BUNDLE_APP_CONFIG/config"
if ! bundle check 2>/dev/null; then
  bundle config set --local path vendor/bundle
  bundle install
fi
