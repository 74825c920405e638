package gradle

import (
	"strings"
	"testing"
	"testing/fstest"

	"example.com/verify/internal/toolneeds"
)

func TestOnlyDownloadsAreTakenFromTheUsersHome(t *testing.T) {
	const jar, whole, cut = "caches/modules-2/files-2.1/a/b.jar", "wrapper/dists/g-9-bin/x/", "wrapper/dists/g-8-bin/y/"
	cases := map[string]string{
		jar:                               jar,
		"caches/modules-2/modules-2.lock": "",
		"caches/build-cache-1/0a":         "",
		"gradle.properties":               "",
		whole + "g-9-bin.zip.ok":          whole + "g-9/bin/gradle " + whole + "g-9-bin.zip.ok",
		whole + "g-9/bin/gradle":          "",
		cut + "g-8-bin.zip.ok":            "",
	}
	home := fstest.MapFS{}
	for name := range cases {
		home[name] = &fstest.MapFile{}
	}
	for name, want := range cases {
		if got := strings.Join(seedHome(toolneeds.Missing{Name: name, Cache: home}), " "); got != want {
			t.Errorf("for %s, got %q, want %q", name, got, want)
		}
	}
}

func TestADownloadInATaskIsBlamedOnTheNetwork(t *testing.T) {
	for message, want := range map[string]bool{
		"java.lang.IllegalStateException: Unable to download file 'https://a.example/a.pom' in offline mode.": true,

		"Process 'command 'curl'' finished with non-zero exit value 6":  true,
		"Process 'command 'curl'' finished with non-zero exit value 65": false,
		"Process 'command 'make'' finished with non-zero exit value 6":  false,
	} {
		if got := toolneeds.Denied([]toolneeds.Tool{sandboxNeeds()}, message) != ""; got != want {
			t.Errorf("%q is blamed on the network: %v, want %v", message, got, want)
		}
	}
}
