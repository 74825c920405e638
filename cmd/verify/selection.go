package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/verify/internal/usage"
	"example.com/verify/pipeline"
	"example.com/verify/result"
)

// selection holds the flags that say what to verify, which run and plan share.
type selection struct {
	pipeline.Options
	shard string
	allow []string
}

func (s *selection) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&s.Base, "base", "",
		"compare with the merge base of `REV` and HEAD, and take the HCL from there; auto finds it in CI")
	flags.BoolVar(&s.Affected, "affected", false, "skip the stages whose inputs and needs are as at the base")
	flags.StringSliceVar(&s.allow, "allow", nil,
		"accept the finding with this `ID`, those of a kind such as TEST_REMOVED, or all (repeatable)")
	flags.BoolVar(&s.NoCache, "no-cache", false, "run every stage, whatever is known of it")
	flags.StringVar(&s.shard, "shard", "", "take group `I/N` of the stages, or one as plan --shards prints it")
}

func (s *selection) options(cmd *cobra.Command, stages []string) (pipeline.Options, error) {
	opts := s.Options
	opts.Stages = stages
	if err := checkBase(cmd); err != nil {
		return opts, err
	}
	for _, text := range s.allow {
		text = strings.TrimSpace(text)
		switch kind := result.Kind(strings.ToUpper(text)); {
		case kind == "ALL":
			opts.Allow = result.AcceptableKinds()
		case strings.Contains(text, ":"):
			opts.Accepted = append(opts.Accepted, strings.ToLower(text))
		case slices.Contains(result.AcceptableKinds(), kind):
			opts.Allow = append(opts.Allow, kind)
		default: // the pipeline refuses it, as it was typed
			opts.Allow = append(opts.Allow, result.Kind(text))
		}
	}
	if cmd.Flags().Changed("shard") {
		var err error
		opts.Shard, err = pipeline.ParseShard(s.shard)
		return opts, err
	}
	return opts, nil
}

// checkBase refuses an empty --base, so that an unset variable in a script cannot turn the comparison off.
func checkBase(cmd *cobra.Command) error {
	if base := cmd.Flag("base"); base.Changed && base.Value.String() == "" {
		return usage.Errorf("--base is empty; give a revision, or leave the flag out")
	}
	return nil
}
