# Runs Gradle with the init script whose text is in INIT_SCRIPT.
printenv INIT_SCRIPT >"$TMPDIR/verify.gradle"
exec "$@" --init-script "$TMPDIR/verify.gradle"
