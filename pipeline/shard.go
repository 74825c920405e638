package pipeline

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"example.com/verify/internal/engine/plan"
	"example.com/verify/internal/usage"
	"example.com/verify/result"
)

const (
	// maxShards is the size of the largest matrix that GitHub runs.
	maxShards = 256
	// maxReportsRead is how many of the project's stored reports are searched for durations.
	maxReportsRead = 50
)

// A Shard is group Index of Count, from 1. The zero value is the whole run.
type Shard struct {
	Index, Count int
	// Split says which stage is in which group, as [Pipeline.BalancedShards] chose. Machines have recorded
	// different durations, so one of them chooses for all. If it is empty, the groups follow from the HCL.
	Split string
}

// ParseShard is the reverse of [Shard.String].
func ParseShard(text string) (Shard, error) {
	numbers, split, _ := strings.Cut(text, ":")
	index, count, _ := strings.Cut(numbers, "/")
	s := Shard{Split: split}
	s.Index, _ = strconv.Atoi(index)
	s.Count, _ = strconv.Atoi(count)
	if s.Count == 0 {
		return s, usage.Errorf("--shard %q is not of the form I/N, such as 2/3", text)
	}
	return s, nil
}

// String returns I/N, or I/N:SPLIT. The whole run gives "".
func (s Shard) String() string {
	if s.Count == 0 {
		return ""
	}
	return strings.TrimSuffix(fmt.Sprintf("%d/%d:%s", s.Index, s.Count, s.Split), ":")
}

// Shards splits the stages into count groups that each hold all that they need,
// by the HCL alone, so that every machine finds the same groups. There is no
// empty group: with too few stages, the later groups repeat the earlier.
func (p *Pipeline) Shards(ctx context.Context, opts Options, count int) ([][]string, error) {
	v, err := p.prepareShards(ctx, opts, count)
	if err != nil {
		return nil, err
	}
	return v.namesOfGroups(v.graph.Split(v.chosen, count), count), nil
}

// BalancedShards is [Pipeline.Shards] by how long the stages took: in the given reports, or else in this
// project's latest runs. Each shard must be given split, which is empty if the groups are those of the HCL.
func (p *Pipeline) BalancedShards(
	ctx context.Context, opts Options, count int, reports []*result.Run,
) (groups [][]string, split string, err error) {
	v, err := p.prepareShards(ctx, opts, count)
	if err != nil {
		return nil, "", err
	}
	if balanced, isBetter := v.graph.SplitByTime(v.chosen, count, v.durations(reports)); isBetter {
		return v.namesOfGroups(balanced, count), balanced.String(), nil
	}
	return v.namesOfGroups(v.graph.Split(v.chosen, count), count), "", nil
}

func (p *Pipeline) prepareShards(ctx context.Context, opts Options, count int) (*verification, error) {
	opts.Shard = Shard{}
	if err := (Shard{Index: 1, Count: count}).check(); err != nil {
		return nil, err
	}
	return p.prepare(ctx, opts)
}

func (v *verification) namesOfGroups(split plan.Split, count int) [][]string {
	groups, distinct := make([][]string, count), v.graph.Groups(v.chosen, split)
	for i := range groups {
		groups[i] = []string{}
		if len(distinct) > 0 {
			groups[i] = plan.Names(v.graph.InOrder(distinct[i%len(distinct)]))
		}
	}
	return groups
}

// durations returns how long each chosen stage took in the first report where it ran and passed.
func (v *verification) durations(reports []*result.Run) map[string]time.Duration {
	durations := map[string]time.Duration{}
	take := func(run *result.Run) {
		for _, stage := range run.Stages {
			_, isKnown := durations[stage.Name]
			if v.chosen[stage.Name] && !isKnown && stage.Status == result.StatusPassed && !stage.Cached {
				durations[stage.Name] = time.Duration(max(stage.DurationMs, 1)) * time.Millisecond
			}
		}
	}
	for _, run := range reports {
		take(run)
	}
	for data := range v.ws.Store.LatestArtifacts(reportArtifact, maxReportsRead) {
		if len(durations) == len(v.chosen) {
			break
		}
		var run result.Run
		if json.Unmarshal(data, &run) == nil {
			take(&run)
		}
	}
	return durations
}

// takeShard narrows the run to its group. With fewer groups than shards, a shard that repeats an earlier
// one takes its index too, because shard 1 also reports the stages that only the base has.
func (v *verification) takeShard() error {
	shard := &v.opts.Shard
	split := v.graph.Split(v.chosen, shard.Count)
	if shard.Split != "" {
		var fits bool
		split, fits = v.graph.ParseSplit(shard.Split, v.chosen, shard.Count)
		if !fits {
			return usage.Errorf("--shard %q was planned for other stages; "+
				"give verify plan the same stages, --base, --allow and --var", shard)
		}
	}
	groups := v.graph.Groups(v.chosen, split)
	shard.Index = (shard.Index-1)%len(groups) + 1
	v.chosen = groups[shard.Index-1]
	return nil
}

func (s Shard) check() error {
	if s != (Shard{}) && (s.Count > maxShards || s.Index < 1 || s.Index > s.Count) {
		return usage.Errorf("there is no shard %d/%d; give I/N with 1 <= I <= N <= %d", s.Index, s.Count, maxShards)
	}
	return nil
}

// splitsDiffer reports whether some of the runs are shards that did not divide the stages alike.
func splitsDiffer(runs []*result.Run) bool {
	splits := map[string]bool{}
	for _, run := range runs {
		if _, split, isShard := strings.Cut(run.Shard, "/"); isShard {
			splits[split] = true
		}
	}
	return len(splits) > 1
}
