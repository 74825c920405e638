# Runs Gradle with the init script whose text is in INIT_SCRIPT.
printenv INIT_SCRIPT >"$TMPDIR/verify.gradle"
set -- "$@" --init-script "$TMPDIR/verify.gradle"
[ -n "$VERIFY_WORKER_DIR" ] || exec "$@" --no-daemon
# The daemon is suspended between runs, so it must look at the files again and not wait to be told of changes.
exec "$@" --daemon -Dorg.gradle.vfs.watch=false -Dorg.gradle.daemon.registry.base="$VERIFY_WORKER_DIR"
