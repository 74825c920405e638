// Package toolneeds says what a build tool needs of the machine: its toolchain, its
// settings and its caches. Each stack declares a [Tool], and the sandbox provides
// for them all without knowing any by name.
//
// Paths use / and start from the user's home folder, unless a field says otherwise.
package toolneeds

import (
	"io/fs"
	"slices"

	"example.com/verify/result"
)

// A Tool is a build tool or a family of them. Every field may be empty.
type Tool struct {
	// Programs are the names by which a command runs it, and Manifests the files that
	// mark a project of its. They decide which commands get its credentials.
	Programs, Manifests []string
	// Walkers are its programs that ask for the size and time of every file that they come upon,
	// and whose results do not depend on those.
	Walkers []string

	// Toolchains are where its version managers keep it. Every command may read them.
	Toolchains []string
	// InstallMarks are files by which a folder above a program is known to hold one installation and nothing else.
	InstallMarks []string
	// PackageFolders are the names of folders of packages. A program inside one needs all of it.
	PackageFolders []string
	// Interpreters are links to the program that an environment borrows, from the
	// project's folder or from an installation.
	Interpreters []string

	Variables Variables
	Settings  []Settings
	Folders   []Folder
	// Files are settings of our own, by their paths, that a command finds in its home. For a tool
	// that has a private folder, they lie in that.
	Files map[string]string
	// Adapt returns the variables that tell it how the sandbox differs from the machine.
	Adapt func(Sandbox) []Variable
	Hints []Hint
	// OptionalWrites are the starts of absolute paths that it tries to write, and does as well without.
	OptionalWrites []string
	// Unreachable and TooOld are its own words, in lower case, for a registry that does not
	// answer and for a project that needs a newer toolchain. One "…" in them stands for any text.
	Unreachable, TooOld []string
	// FindTooOld returns such a part of its output where words alone cannot tell, or "".
	FindTooOld func(output string) string
	// Locked are its words for taking every version from a lock file. NotFound, its words for a package
	// that the registry lacks, then blame the registry. So they do if no edit of a manifest concerns it.
	// Otherwise they may tell of a misspelt name.
	Locked, NotFound []string
	// Offline are its words for a download that it was told not to make, and for what follows from that.
	Offline []string
	// Harmless are its words for a warning that reads like those, after which it goes on.
	Harmless []string
	// Downloaders are the first two words of its commands that ask a registry, as in "npm view".
	Downloaders []string
	// Absent are its words, in an error, for a library or kit that this machine does not have.
	Absent []string
	// Preinstalled are programs that CI's machines have unasked. Code that cannot find one has not misspelt it.
	Preinstalled []string
}

// Variables name those of the caller's that commands are given. None may select or skip tests.
type Variables struct {
	// Always are given to every command, and so are Toolchains, whose folders are shown too.
	Always, Toolchains []string
	// The rest are given with network, in any letter case. Mirrors may hold a password
	// in a URL. Files name a file or a folder, which is shown.
	Mirrors, Files []string
	// Proxies give way to the sandbox's own proxy.
	Proxies []string
	// Options hold flags. Only those that start with one of NetworkOptions are kept.
	Options, NetworkOptions []string
	// FileOptions are the starts of flags whose rest names a file, which is shown.
	FileOptions []string
}

// Settings is a file of the user's settings, or a folder of them. Only a command that
// has network and runs the tool sees it whole, since a mirror may want a password.
type Settings struct {
	Path string
	// Variable may name another file in its place.
	Variable string
	// Scrub returns the text without its credentials, for every other command. If Scrub is
	// nil or returns nil, they do without the file.
	Scrub func(text []byte) []byte
	// Online says that a command without network has no use for it, and Hidden that none has.
	Online, Hidden bool
}

// A Folder is one that the tool writes in, and that the user may have moved. A path in a
// command's reads or caches follows it.
type Folder struct {
	// Usual is where it is by default.
	Usual string
	// Variable moves it.
	Variable string
	// Setting is the name that moves it in the tool's settings. If they have that, the
	// command Ask prints the place; without one, the setting's value is the place.
	Setting string
	Ask     []string
	// Keyed is a path in it, if compilers key their caches by the folder's path. Where that is
	// shown and the home folder is not in its usual place, Variable names the real folder.
	Keyed string
	// Private is the name of a lasting folder in the sandbox's ~/.cache that stands in for
	// it, with links to the settings.
	Private string
	// Seed lets the folder that stands in for it in the sandbox's ~/.cache start from the user's.
	// Downloads says that only a command which has network and runs the tool may gain so.
	Seed      Seed
	Downloads bool
}

// A Seed chooses the files of the user's cache to copy, in order, when a command is about to miss one in its own.
// It must choose nothing that could stand in for a verdict, or that may be stale.
type Seed func(Missing) []string

// Missing is a file that a command seeks in a tool's cache.
type Missing struct {
	// Name is its path in the tool's folder, and Cache is the user's own such folder.
	Name  string
	Cache fs.FS
}

// IfPresent returns those of the names that are files in the user's cache.
func (m Missing) IfPresent(names ...string) []string {
	return slices.DeleteFunc(names, func(name string) bool {
		info, err := fs.Lstat(m.Cache, name)
		return err != nil || !info.Mode().IsRegular()
	})
}

// Below returns the files below a folder of the user's cache, or nil if it holds anything but files and folders.
func (m Missing) Below(folder string) []string {
	var names []string
	err := fs.WalkDir(m.Cache, folder, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.IsDir():
			return err
		case !entry.Type().IsRegular():
			return fs.ErrInvalid
		}
		names = append(names, name)
		return nil
	})
	if err != nil {
		return nil
	}
	return names
}

// Sandbox is how a command's surroundings differ from the machine's.
type Sandbox struct {
	Level result.Level
	// AsRoot says that the command's user is root, which has no more rights there than any other.
	AsRoot bool
	// Home and Temp are absolute, and set where they are not in their usual places.
	Home, Temp string
	// MayWrite reports whether the command may write in a folder of the user's.
	MayWrite func(path string) bool
	// HasNetwork says that the command may reach some host.
	HasNetwork bool
	// ProxyHost and ProxyPort are set if the network is reached through a proxy.
	ProxyHost, ProxyPort string

	// Argv is the command. Program and Dir are where verify finds its program and its folder.
	Argv         []string
	Program, Dir string
	// Getenv reads its variables, and IsConfigured says whether the project has set one.
	Getenv       func(name string) string
	IsConfigured func(name string) bool
	// Cached returns the command's path to a file that lasts in its ~/.cache, or "" if it has no such folder. If the
	// file is not made yet, what the command writes at that path becomes it, unless the command is killed.
	Cached func(name string) (path string, isMade bool)
	// Install puts a file of our own in its ~/.cache, and returns the command's path to it, or "" if it cannot.
	Install func(name, text string) (path string)
	// Probe reports whether a program of the machine's succeeds.
	// It runs unconfined, so it refuses one of the project's.
	Probe func(program string, args ...string) bool
}

// NoProxy lists the hosts that are reached directly, for the servers that tests start.
const NoProxy = "localhost,127.0.0.1,::1"

// Proxied sets each of the variables to the proxy's URL, if there is a proxy.
func (s Sandbox) Proxied(names ...string) []Variable {
	var vars []Variable
	for _, name := range names {
		if s.ProxyHost != "" {
			vars = append(vars, Variable{name, "http://" + s.ProxyHost + ":" + s.ProxyPort})
		}
	}
	return vars
}

// A Variable is set unless the configuration sets it. One of [Variables.Options] is added to.
type Variable struct{ Name, Value string }

// A Hint is the advice for a failure that the sandbox causes in a way peculiar to the tool.
type Hint struct {
	Level result.Level
	// Words are in lower case. One of them stands in a line of the output.
	Words []string
	// Cache is the entry of caches that Advice asks for. A command that has it is not advised.
	Cache, Advice string
}
