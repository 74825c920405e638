// Package agentcmds is what a model may ask for. It turns a request into a
// refusal, a question for a person, or a command for the runner that stages use.
// Start at [Open] and [Catalog.Exec].
//
// No shell ever reads a request, and no stage can be reached through one.
// Confining, capturing and parsing are left to the runner.
package agentcmds

import (
	"context"

	"example.com/verify/dsl"
	"example.com/verify/internal/workspace"
	"example.com/verify/project"
	"example.com/verify/result"
)

// A Catalog holds the profiles of one project. It reads the HCL anew for each
// call, and is safe for concurrent use.
type Catalog struct {
	ws *workspace.Workspace
}

// Options say where the profiles and the policy come from.
type Options struct {
	// Base is a revision or a frozen worktree, as for pipeline.Options. The HCL is
	// read there, so that a model cannot grant itself a profile. Empty is the worktree.
	Base string
}

// A Profile is what a model is told of one command that it may request.
type Profile struct {
	Name        string      `json:"name"`
	Description string      `json:"description"`
	Risk        result.Risk `json:"risk"`
	// Usage is one compact line: how to type it, its options and its operands.
	Usage string `json:"usage"`
	// Decision is the policy's, for a request that adds nothing.
	Decision dsl.Decision `json:"decision"`
}

// Open finds the project.
func Open(ctx context.Context, settings project.Settings) (*Catalog, error) {
	ws, err := workspace.Open(ctx, settings)
	if err != nil {
		return nil, err
	}
	return &Catalog{ws: ws}, nil
}

// Profiles lists the profiles, by name.
func (c *Catalog) Profiles(ctx context.Context, opts Options) ([]Profile, error) {
	tree := c.ws.LazySnapshot(ctx)
	config, err := c.load(ctx, opts, tree)
	if err != nil {
		return nil, err
	}
	profiles := make([]Profile, len(config.Profiles))
	for i, p := range config.Profiles {
		evaluation, err := evaluatePolicy(config.Policy, newInvocation(p), tree)
		if err != nil {
			return nil, err
		}
		profiles[i] = Profile{
			Name: p.Name, Description: p.Description, Usage: usageOf(p),
			Risk: evaluation.risk, Decision: evaluation.decision,
		}
	}
	return profiles, nil
}

// load returns the configuration by which a request is judged. Unlike a verification, it
// never falls back from a base to the worktree: no policy there means no profiles.
func (c *Catalog) load(ctx context.Context, opts Options, tree workspace.Tree) (*dsl.Config, error) {
	if opts.Base == "" {
		config, _, err := c.ws.LoadConfig(ctx, tree)
		return config, err
	}
	_, base, err := c.ws.FindBase(ctx, opts.Base)
	if err != nil {
		return nil, err
	}
	hcl, err := c.ws.HCLAt(ctx, base)
	if err != nil {
		return nil, err
	}
	return c.ws.Load(hcl, workspace.Fixed(base))
}
