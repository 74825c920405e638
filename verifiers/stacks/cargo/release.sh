# Runs Clippy or rustdoc for a check that CI runs with another release of Rust, which is the first argument.
# Later releases have more lints, so their findings are only warnings.
wanted=$(echo "$1" | cut -d. -f2)
shift
if [ "$(rustc --version | cut -d. -f2)" -gt "$wanted" ]; then
  case $2 in
  clippy) set -- "$@" --cap-lints=warn ;;
  *) export RUSTDOCFLAGS="$RUSTDOCFLAGS --cap-lints=warn" ;;
  esac
fi
exec "$@"
