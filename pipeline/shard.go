package pipeline

import (
	"context"

	"example.com/verify/internal/engine/plan"
	"example.com/verify/internal/usage"
)

// maxShards is the size of the largest matrix that GitHub runs.
const maxShards = 256

// A Shard is group Index of Count, from 1. The zero value is the whole run.
type Shard struct {
	Index, Count int
}

// Shards splits the stages into count groups that each hold all that they need,
// by the HCL alone, so that every machine finds the same groups. There is no
// empty group: with too few stages, the later groups repeat the earlier.
func (p *Pipeline) Shards(ctx context.Context, opts Options, count int) ([][]string, error) {
	opts.Shard = Shard{}
	if err := (Shard{Index: 1, Count: count}).check(); err != nil {
		return nil, err
	}
	v, err := p.prepare(ctx, opts)
	if err != nil {
		return nil, err
	}
	var groups [][]string
	distinct := v.graph.Split(v.chosen, count)
	for i := range count {
		groups = append(groups, plan.Names(v.graph.InOrder(distinct[i%len(distinct)])))
	}
	return groups, nil
}

// takeShard narrows the run to its group. A shard that repeats an earlier one
// becomes that one, with the first's duty to the stages that the base alone has.
func (v *verification) takeShard() {
	shard := &v.opts.Shard
	groups := v.graph.Split(v.chosen, shard.Count)
	shard.Index = (shard.Index-1)%len(groups) + 1
	v.chosen = groups[shard.Index-1]
}

func (s Shard) check() error {
	if s != (Shard{}) && (s.Count > maxShards || s.Index < 1 || s.Index > s.Count) {
		return usage.Errorf("there is no shard %d/%d; give I/N with 1 <= I <= N <= %d", s.Index, s.Count, maxShards)
	}
	return nil
}
