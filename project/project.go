// Package project says which project to work on, and on what terms. Its
// [Settings] are the one argument that pipeline.Open and agentcmds.Open share.
package project

import (
	"errors"
	"io/fs"
	"time"

	"example.com/verify/result"
)

// Settings hold all that verify takes from its caller.
type Settings struct {
	// Dir is the folder from which the project root is sought.
	Dir string
	// Root is the project root, for a caller that knows it. It is then not sought,
	// so it holds even if its verify.hcl is gone.
	Root string
	// Env is the caller's environment, as from os.Environ. Commands get only a few names of it.
	Env []string
	// Config is an HCL file to read in place of the root's verify.hcl.
	Config string
	// Vars set the configuration's variables.
	Vars map[string]string
	// Sandbox is the level to insist on. Empty takes the strongest that sets up, and never none.
	Sandbox result.Level
	// StateDir is empty for VERIFY_STATE_DIR, or else the user's state folder.
	StateDir string
	// BuildDir is empty for VERIFY_BUILD_DIR, or else the user's cache folder.
	BuildDir string
	// CacheKey signs what this machine uploads to a shared cache, and CacheToken is its credential for
	// that server. They are empty for VERIFY_CACHE_KEY and VERIFY_CACHE_TOKEN. No command is given either.
	CacheKey, CacheToken string
	// Logs are the files that the caller writes as a run goes, such as its
	// redirected stderr. Their changes are nobody's edit of the project. A pipe
	// stands for the files that its reader writes, as tee does.
	Logs []fs.FileInfo
	// Now is the clock. Nil is time.Now.
	Now func() time.Time
}

// ErrUsage marks an error in what the caller asked for or configured, as
// opposed to a machine that cannot verify.
var ErrUsage = errors.New("wrong usage")
