package pipeline

import (
	"context"

	"example.com/verify/internal/engine/cache/remote"
	"example.com/verify/internal/workspace"
)

// sharedCache says how the run reaches the shared cache, and whose results it believes.
func (p *policy) sharedCache(ctx context.Context) remote.Options {
	opts := remote.Options{Cache: p.config.Cache, Key: p.ws.CacheKey, Token: p.ws.CacheToken, Env: p.ws.Env}
	if opts.URL != "" && p.base != nil && !p.base.sameHCL {
		opts.Trust = p.trustedAtBase(ctx)
	}
	return opts
}

// trustedAtBase returns the keys that the base's own HCL names, or none if that does not load.
// Even a change whose HCL has been accepted must not bring its own key, and so its own results.
func (p *policy) trustedAtBase(ctx context.Context) []string {
	hcl, err := p.ws.HCLAt(ctx, p.base.Sources)
	if err != nil {
		return nil
	}
	config, err := p.ws.Load(hcl, workspace.Fixed(p.base.Sources))
	if err != nil {
		return nil
	}
	return config.Cache.Trust
}

// publish ends the run's use of the shared cache, and notes what went wrong with it.
func (v *verification) publish(ctx context.Context) {
	for _, note := range v.session.Publish(ctx) {
		v.notes = append(v.notes, v.runner.Redact(note))
	}
}
