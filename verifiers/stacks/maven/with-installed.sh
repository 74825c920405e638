# Runs Maven on one reactor of several projects. Its POM is written to a copy.
# Arguments: the modules to build, the folders of the projects, --, and the command.
modules=$1
shift
{
  echo '<project><modelVersion>4.0.0</modelVersion><packaging>pom</packaging>'
  echo '<groupId>verify</groupId><artifactId>reactor</artifactId><version>1</version><modules>'
  while [ "$1" != -- ]; do
    printf '<module>%s/pom.xml</module>\n' "$(printf %s "$1" | sed 's/&/\&amp;/g; s/</\&lt;/g')"
    shift
  done
  echo '</modules></project>'
} >.verify-reactor.xml
shift
exec "$@" --file .verify-reactor.xml --projects "$modules" --also-make
