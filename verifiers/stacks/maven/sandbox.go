package maven

import (
	"encoding/xml"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"example.com/verify/internal/toolneeds"
	"example.com/verify/verifiers/stacks/jvm"
)

const repository = ".m2/repository"

func sandboxNeeds() toolneeds.Tool {
	return toolneeds.Tool{
		Programs: []string{"mvn", "mvnw", "mvnd"},
		TooOld: []string{
			"requires maven version", "detected maven version", "detected jdk version",
			// A project may give these rules of Enforcer a message of its own.
			"requiremavenversion failed", "requirejavaversion failed", "requirejavavendor failed",
			// Only Maven 3.8 and earlier choose this Surefire for a project, whose parent POM may hide that.
			"org.apache.maven.surefire:surefire-…:jar:2.12.4",
		},
		Unreachable: []string{
			// The wrapper says these when it cannot get Maven, or its own archive.
			"wget: failed to fetch", "curl: failed to fetch", "wrapper.mavenwrappermain",
			// Maven 3.9 hides why a plugin's POM did not arrive. One that does not exist has other words.
			"\tfailed to read artifact descriptor",
		},
		NotFound: []string{"could not find artifact … in ", " was not found in http"},
		Offline: []string{
			"in offline mode and the artifact", "goal requires online mode", "skin cannot be null",
			// A test began a download into the local repository, which only the fetch may write.
			".part.lock (no such file", ".part.lock (read-only", "maven-metadata-local.xml (read-only",
		},
		Toolchains:   []string{".m2/toolchains.xml"},
		InstallMarks: []string{"bin/m2.conf"},
		Variables: jvm.WithOptions("MAVEN_OPTS", toolneeds.Variables{
			Toolchains: []string{"MAVEN_HOME", "M2_HOME"},
			Mirrors:    []string{"MVNW_REPOURL"},
		}),
		Settings: []toolneeds.Settings{
			// Offline, Maven still needs the mirrors: it files what it fetched under their names.
			{Path: ".m2/settings.xml", Scrub: repositoriesOnly},
			{Path: ".m2/settings-security.xml"},
			{Path: ".m2/settings-security4.xml"},
		},
		Folders: []toolneeds.Folder{{Usual: repository, Setting: "localRepository"}},
		Adapt:   adapt,
	}
}

func adapt(s toolneeds.Sandbox) []toolneeds.Variable {
	var vars []toolneeds.Variable
	if s.ProxyHost != "" {
		// From Maven 3.9 the resolver ignores the JVM's proxy unless told: https://github.com/apache/maven/issues/9260
		vars = jvm.Options("-Daether.connector.http.useSystemProperties=true",
			"-Daether.transport.apache.useSystemProperties=true")
	}
	if !s.MayWrite(repository) {
		// Maven 4 would make lock files there, even to read. These are the defaults of Maven 3.
		vars = append(vars, toolneeds.Variable{
			Name:  "MAVEN_OPTS",
			Value: "-Daether.syncContext.named.factory=rwlock-local -Daether.syncContext.named.nameMapper=gav",
		})
	}
	// CI sets JAVA_HOME, and Javadoc's plugin fails without it. A version manager's shim lies in no JDK.
	if slices.ContainsFunc(s.Argv, isMaven) && s.Getenv("JAVA_HOME") == "" {
		if home := javaHome(s); home != "" && exists(filepath.Join(home, "release")) {
			vars = append(vars, toolneeds.Variable{Name: "JAVA_HOME", Value: home})
		}
	}
	if options := quickStartOptions(s); len(options) > 0 {
		vars = append(vars, toolneeds.Variable{Name: "MAVEN_OPTS", Value: strings.Join(options, " ")})
	}
	return vars
}

// publicSettings is the part of a settings.xml that names repositories.
type publicSettings struct {
	XMLName         struct{}           `xml:"settings"`
	LocalRepository string             `xml:"localRepository,omitempty"`
	Mirrors         []publicRepository `xml:"mirrors>mirror"`
	Profiles        []struct {
		ID         string `xml:"id,omitempty"`
		Activation *struct {
			Rules string `xml:",innerxml"`
		} `xml:"activation"`
		Repositories []publicRepository `xml:"repositories>repository"`
		Plugins      []publicRepository `xml:"pluginRepositories>pluginRepository"`
	} `xml:"profiles>profile"`
	ActiveProfiles []string `xml:"activeProfiles>activeProfile"`
	PluginGroups   []string `xml:"pluginGroups>pluginGroup"`
}

type publicRepository struct {
	ID       string    `xml:"id,omitempty"`
	MirrorOf string    `xml:"mirrorOf,omitempty"`
	URL      publicURL `xml:"url,omitempty"`
	Releases *struct {
		Enabled string `xml:"enabled,omitempty"`
	} `xml:"releases"`
	Snapshots *struct {
		Enabled string `xml:"enabled,omitempty"`
	} `xml:"snapshots"`
}

// A publicURL is written without its user, password and query.
type publicURL string

func (p publicURL) MarshalText() ([]byte, error) {
	u, err := url.Parse(strings.TrimSpace(string(p)))
	if err != nil || u.Scheme == "" {
		return []byte("https://repository.invalid/"), nil //nolint:nilerr // Offline, only its id matters.
	}
	u.User, u.RawQuery = nil, ""
	return []byte(u.String()), nil
}

// repositoriesOnly scrubs a settings.xml.
func repositoriesOnly(data []byte) []byte {
	decoder := xml.NewDecoder(strings.NewReader(strings.ToValidUTF8(string(data), "?")))
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	decoder.Entity = xml.HTMLEntity
	var settings publicSettings
	if decoder.Decode(&settings) != nil {
		return nil
	}
	clean, _ := xml.MarshalIndent(settings, "", "  ")
	return clean
}
