# Looks past pyenv's shims, which write to its folder after an install.
path_of() { "$1" -c 'import sys; print(sys.executable)'; }

# The usual Python. pyenv's shim fails in a folder that pins a version which it lacks.
usual=$(path_of python3 2>/dev/null || (cd / && path_of python3))
interpreter=

version_of() { "$1" -c 'import sys; print("%d.%d" % sys.version_info[:2])' 2>/dev/null; }

# Chooses a Python of one of these versions, the usual one first, unless an earlier call has.
prefer() {
  [ -z "$interpreter" ] || return 0
  case " $* " in *" $(version_of "$usual") "*) interpreter=$usual && return ;; esac
  for version; do
    for candidate in "python$version" "${usual%/versions/*}/versions/$version".*/bin/python; do
      if [ "$(version_of "$candidate")" = "$version" ]; then
        interpreter=$(path_of "$candidate") && return
      fi
    done
  done
}

