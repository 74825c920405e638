# Runs `meson setup FOLDER ...`. Without --reconfigure, Meson would not look at the project
# again, and before version 1.1 it refuses that option for a new folder.
[ ! -f "$2/meson-private/coredata.dat" ] || set -- "$@" --reconfigure
exec meson "$@"
