# Runs ./configure, after making it anew from any configure.ac. Given a call of make, it then builds, and runs that.
run() { if [ -x "$1" ]; then "./$@"; else sh "$@"; fi; }

if [ -f configure.ac ] && { [ ! -f configure ] || command -v autoreconf >/dev/null; }; then
  export NOCONFIGURE=1
  for script in autogen.sh bootstrap bootstrap.sh buildconf ""; do [ ! -f "$script" ] || break; done
  if [ -n "$script" ]; then run "$script"; else autoreconf --force --install; fi
elif [ -f Makefile.am ]; then
  # A checkout's times are arbitrary, and make would call the missing Autotools for any file that looks old.
  find . -name aclocal.m4 -exec touch {} +
  find . \( -name configure -o -name Makefile.in -o -name '*.h.in' \) -exec touch {} +
fi
# Each build is from clean, and would only rewrite the lists of dependencies that this leaves.
if [ -f Makefile.am ]; then run configure --disable-dependency-tracking; else run configure; fi
[ $# -lt 2 ] || make
"$@"
