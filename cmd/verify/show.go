package main

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"example.com/verify/internal/store"
	"example.com/verify/internal/usage"
	"example.com/verify/internal/workspace"
)

func (c *cli) showCommand() *cobra.Command {
	var query store.Query
	var lines string
	var tail int
	cmd := &cobra.Command{
		Use:   "show URI",
		Short: "Print an artifact, such as a command's whole log, or a part of it",
		Example: `  verify show artifact://RUN/commands/1/stdout.log --lines 200:260
  verify show artifact://RUN/commands/1/stdout.log --grep 'ERROR|FAIL' --context 3`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if cmd.Flags().Changed("lines") {
				query.From, query.To, err = parseLines(lines)
			}
			if cmd.Flags().Changed("tail") {
				query.From = -tail
				if tail < 1 {
					err = usage.Errorf("--tail is %d; give a number from 1", tail)
				}
			}
			if err != nil {
				return err
			}
			ws, err := open(cmd.Context(), c, workspace.Open)
			if err != nil {
				return err
			}
			if query == (store.Query{}) {
				return c.showWhole(ws.Store, args[0])
			}
			return c.showPart(ws.Store, args[0], query)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&lines, "lines", "", "print the lines `A:B`, counted from 1; either end may be left out")
	flags.IntVar(&tail, "tail", 0, "print the last `N` lines")
	flags.StringVar(&query.Search, "grep", "", "print the lines that match the regular expression `PATTERN`, numbered")
	flags.IntVar(&query.Context, "context", 0, "with --grep, also print `N` lines on each side")
	cmd.MarkFlagsMutuallyExclusive("lines", "tail")
	return cmd
}

// parseLines reads A:B, A-B or A. An end that is left out is zero.
func parseLines(text string) (from, to int, err error) {
	parts := regexp.MustCompile(`^([1-9]\d{0,8})?(?:([:-])([1-9]\d{0,8})?)?$`).FindStringSubmatch(text)
	if parts != nil {
		from, _ = strconv.Atoi(parts[1])
		to, _ = strconv.Atoi(parts[3])
		if parts[2] == "" {
			to = from
		}
	}
	if from+to == 0 || to > 0 && to < from {
		return 0, 0, usage.Errorf("--lines %q is not a range; write it as 10:20, 10: or :20, counting from 1", text)
	}
	return from, to, nil
}

func (c *cli) showWhole(s *store.Store, uri string) error {
	artifact, err := s.OpenArtifact(uri)
	if err != nil {
		return err
	}
	defer artifact.Close()
	return c.printLog(artifact)
}

func (c *cli) showPart(s *store.Store, uri string, query store.Query) error {
	excerpt, err := s.Excerpt(uri, query)
	if err != nil {
		return err
	}
	err = c.printLog(strings.NewReader(excerpt.Text))
	switch {
	case excerpt.Next > 0:
		c.say("there is more; go on with --lines %d:", excerpt.Next)
	case excerpt.Truncated:
		c.say("a very long line was cut; leave out the flags to get all of it")
	case excerpt.Text == "":
		c.say("no line fits; the artifact has %d", excerpt.Lines)
	}
	return err
}
