package node

import (
	"slices"
	"strings"

	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
)

// operandsOf returns the verb of an install, and any packages that it names.
func operandsOf(install *declared.Check) []string {
	const valued = `--filter -F -w --workspace --omit --include --prefix --cwd -C --dir --network-timeout --cache
		--loglevel --reporter --registry --mode --install-strategy --network-concurrency --store-dir --cache-folder`
	return kit.ParseArgs(install.Tool[1:], valued).Operands()
}

// undeclaredAddedBy returns the packages that an install names and the manifest lacks.
// It leaves out those with a version, since no stage runs the checks after such an install.
func (p pkg) undeclaredAddedBy(install *declared.Check) []string {
	operands := operandsOf(install)
	if len(operands) == 0 || !kit.IsAmong("install i add", operands[0]) {
		return nil
	}
	return slices.DeleteFunc(operands[1:], func(name string) bool {
		return p.DependsOn(name) || !packageName().MatchString(name) || strings.HasSuffix(name, ".tgz")
	})
}

var packageName = kit.LazyRegexp(`^(@[\w.-]+/)?\w[\w.-]*$`)

// addedForAll returns the packages that npm adds in every job which installs, so that all stages may have them.
func (p pkg) addedForAll() (shared []string) {
	installs := p.installsWith("npm")
	byJob := map[string][]string{}
	for _, install := range installs {
		added := p.undeclaredAddedBy(install)
		byJob[install.Job], shared = append(byJob[install.Job], added...), kit.Union(shared, added)
	}
	return slices.DeleteFunc(shared, func(name string) bool {
		lacksIt := func(c *declared.Check) bool { return !slices.Contains(byJob[c.Job], name) }
		return slices.ContainsFunc(installs, lacksIt)
	})
}

// nameAddedPackages names the other packages that an install adds for the checks of its job.
func (w *workspace) nameAddedPackages(install *declared.Check) {
	shared := w.root.addedForAll()
	lacking := slices.DeleteFunc(w.root.undeclaredAddedBy(install), func(name string) bool {
		return slices.Contains(shared, name)
	})
	if len(lacking) > 0 {
		w.build.Note(install, "its job's checks run without %s, which package.json lacks", strings.Join(lacking, ", "))
	}
}
