package runner

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/verify/dsl"
	"example.com/verify/internal/environ"
	"example.com/verify/internal/exec/capture"
	"example.com/verify/internal/glob"
	"example.com/verify/internal/repo/snapshot"
	"example.com/verify/internal/secretfile"
	"example.com/verify/internal/store"
	"example.com/verify/result"
)

// minPassedSecret keeps a setting such as USE_TOKEN=true from being redacted everywhere.
const minPassedSecret = 8

func commandsOf(config *dsl.Config) []dsl.Command {
	var commands []dsl.Command
	for _, stage := range config.Stages {
		commands = append(commands, stage.Command)
	}
	for _, profile := range config.Profiles {
		commands = append(commands, profile.Command)
	}
	return commands
}

// secretValues returns what to redact from every command, since one may print
// what another wrote down.
func (o *Options) secretValues() []string {
	values := slices.Concat(o.Sandbox.Credentials(), o.OwnSecrets)
	for _, secret := range o.Config.Secrets {
		values = append(values, environ.Get(o.Env, secret.Env))
	}
	var reads []string
	for _, cmd := range commandsOf(o.Config) {
		reads = append(reads, o.Locate(cmd.Reads)...)
		for _, name := range cmd.PassEnv {
			value := environ.Get(o.Env, name)
			if len(value) >= minPassedSecret && looksSecret(name+"="+value) {
				values = append(values, value)
			}
		}
	}
	slices.Sort(reads)
	for _, path := range slices.Compact(reads) {
		_, inProject := inside(o.Worktree.Root, path)
		values = append(values, secretfile.InRead(path, !inProject)...)
	}
	return values
}

// Secrets returns the values that are redacted from every command's output.
func (r *Runner) Secrets() []string { return r.secrets }

func looksSecret(assignment string) bool {
	return capture.NewRedactor(nil).Text(assignment) != assignment
}

// leaseSecrets returns the variables that hold the command's secrets, and notes their names.
func leaseSecrets(job *Job, callers []string) ([]string, error) {
	var env []string
	for _, secret := range job.Secrets {
		value := environ.Get(callers, secret.Env)
		if value == "" {
			const format = "the secret %q needs %s, which is not set; ask a person to set it where verify runs"
			return nil, faultf(result.CodeSecretUnavailable, format, secret.Name, secret.Env)
		}
		env = append(env, secret.Env+"="+value)
		job.Record.Leases = append(job.Record.Leases, secret.Name)
	}
	return env, nil
}

// withDeadline ends ctx at the command's timeout, or when its first lease runs out.
func withDeadline(ctx context.Context, cmd dsl.Command, by store.Selector) (context.Context, context.CancelFunc) {
	limit, remedy := cmd.Timeout, "raise the stage's `timeout` in verify.hcl"
	if by == store.ByModel {
		remedy = "ask for more time"
	}
	cause := fmt.Sprintf("it ran past its timeout of %s and was ended; narrow the command, or %s", limit, remedy)
	for _, secret := range cmd.Secrets {
		if secret.TTL > 0 && secret.TTL < limit {
			limit = secret.TTL
			cause = fmt.Sprintf("it was ended when the lease of the secret %q ran out, after %s; "+
				"narrow the command, or ask for a longer ttl", secret.Name, limit)
		}
	}
	return context.WithTimeoutCause(ctx, limit, Deadline(cause))
}

// findSecretFiles notes the files that the command may not read, and has their values redacted.
func (c *command) findSecretFiles() (err error) {
	if c.job.Tree == nil {
		c.hidden, err = c.Hidden(c.job.Command, c.sources)
	} else {
		c.hidden = slices.DeleteFunc(slices.Clone(c.job.Tree.Contents().Secrets), func(name string) bool {
			return slices.Contains(c.job.Stage.Secrets, name)
		})
	}
	var given []string
	if c.job.Tree != nil {
		given = c.job.Tree.Contents().NamedSecrets()
	} else {
		given = slices.DeleteFunc(slices.Clone(c.secretFiles()), func(name string) bool { return !c.reads(name) })
	}
	var values []string
	for _, name := range given {
		values = append(values, secretfile.Values(c.Worktree.Root, name)...)
	}
	for _, name := range c.hidden { // not every level can keep these from it
		values = append(values, secretfile.StrongPasswords(c.Worktree.Root, name)...)
	}
	c.redactor = c.redactorWith(values)
	return err
}

// reads reports whether the command's reads hold a file of the project.
func (c *command) reads(name string) bool {
	return slices.ContainsFunc(c.Locate(c.job.Reads), func(read string) bool {
		return glob.Within(read, filepath.Join(c.Worktree.Root, name))
	})
}

// redactorWith returns a redactor for the run's secrets and some more.
func (r *Runner) redactorWith(values []string) *capture.Redactor {
	if len(values) == 0 {
		return r.redactor
	}
	key := strings.Join(values, "\x00")
	redactor, ok := r.redactors.Load(key)
	if !ok {
		redactor, _ = r.redactors.LoadOrStore(key, capture.NewRedactor(slices.Concat(r.secrets, values)))
	}
	return redactor.(*capture.Redactor)
}

func (c *command) isHidden(name string) bool {
	_, hidden := slices.BinarySearch(c.hidden, name)
	return hidden || c.job.Stage.Hide.Match(name)
}

// showsSecret reports whether a patch is of a hidden file, or holds a secret's value.
func (c *command) showsSecret(name, patch string) bool {
	return c.isHidden(name) || strings.Count(c.redactor.Name(patch), "[REDACTED") > strings.Count(patch, "[REDACTED")
}

// Hidden lists the files that a command in the project itself may not read: those that hide names
// and the secret files that git does not track, less its reads. It asks for the worktree only if
// the project has a secret file.
func (r *Runner) Hidden(cmd dsl.Command, worktree func() (*snapshot.Snapshot, error)) ([]string, error) {
	root := r.Worktree.Root
	var hidden []string
	if secrets := r.secretFiles(); len(secrets) > 0 {
		tree, err := worktree()
		if err != nil {
			return nil, err
		}
		isPublic := func(name string) bool { return isPublished(root, tree, name) }
		hidden = slices.DeleteFunc(slices.Clone(secrets), isPublic)
	}
	glob.Set(cmd.Hide).Walk(root, func(name string, _ fs.DirEntry) { hidden = append(hidden, name) })

	var readable glob.Set
	for _, read := range r.Locate(cmd.Reads) {
		// A folder above the project, read for the sake of its neighbours, shows no secret.
		if rel, ok := inside(root, read); ok && rel != "." {
			readable = append(readable, glob.Clean(filepath.ToSlash(rel)))
		}
	}
	slices.Sort(hidden)
	return slices.DeleteFunc(slices.Compact(hidden), func(name string) bool {
		_, err := os.Lstat(filepath.Join(root, name))
		return err != nil || readable.Match(name)
	}), nil
}

// isPublished reports whether git tracks a file, or the file is a build's copy of
// one that it tracks, as target/test-classes holds of a test's key.
func isPublished(root string, tree *snapshot.Snapshot, name string) bool {
	if file, ok := tree.Lookup(name); ok && file.Tracked {
		return true
	}
	project := os.DirFS(root)
	return slices.ContainsFunc(tree.Files(), func(file snapshot.File) bool {
		if !file.Tracked || !file.Mode.IsRegular() || !strings.HasSuffix("/"+file.Path, "/"+path.Base(name)) {
			return false
		}
		if info, err := fs.Lstat(project, name); err != nil || !info.Mode().IsRegular() {
			return false
		}
		original, _ := fs.ReadFile(project, file.Path)
		content, _ := fs.ReadFile(project, name)
		return bytes.Equal(original, content)
	})
}
