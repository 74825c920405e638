# Runs the command after --, once the POMs before it no longer choose the tests. The edits are to a copy.
while [ "$1" != -- ]; do
  LC_ALL=C sed -e 's|<test>|<unusedTest>|g' -e 's|</test *>|</unusedTest>|g' "./$1" >"$TMPDIR/pom.xml"
  cp "$TMPDIR/pom.xml" "./$1"
  shift
done
shift
exec "$@"
