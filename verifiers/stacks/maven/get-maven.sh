# Has this machine's Maven download a later one, once.
# Arguments: the folder, from the home folder, and the version.
folder=$HOME/$1
[ ! -e "$folder/installed" ] || exit 0
rm -rf "$folder"
mkdir -p "$folder"
cd "$folder"
mvn --batch-mode --quiet --update-snapshots dependency:copy -DoutputDirectory=. \
  "-Dartifact=org.apache.maven:apache-maven:$2:tar.gz:bin"
tar -xzf apache-maven-*.tar.gz --strip-components=1 --no-same-owner
rm apache-maven-*.tar.gz
touch installed
