//go:build linux

package sandbox

import (
	"os"
	"testing"
)

func traced(s *Spec) { s.Trace = true }

func TestTheUsersDownloadsAreCopiedOnlyForTheirTool(t *testing.T) {
	eachLevel(t, confined, func(t *testing.T, m *machine) {
		original := m.write(m.home+"/.cache/pip/http-v2/a/entry", "wheel")
		m.write(m.home+"/.cache/pip/wheels/built", "built")
		const read = "cat ~/.cache/pip/http-v2/a/entry"
		m.denies(": pip; "+read, traced)
		m.denies(": npm; "+read, traced, online)
		m.denies(": pip; cat ~/.cache/pip/wheels/built", traced, online)

		contains(t, m.passes(": pip; "+read, traced, online).output, "wheel")
		m.passes(": pip; echo spoilt > ~/.cache/pip/http-v2/a/entry", traced, online)
		if text, _ := os.ReadFile(original); string(text) != "wheel" {
			t.Errorf("the user's file is now %q", text)
		}
	})
}

func TestACopyIsNotLedOutOfTheCache(t *testing.T) {
	eachLevel(t, confined, func(t *testing.T, m *machine) {
		m.write(m.home+"/.cache/pip/http-v2/entry", "wheel")
		must(t, makeFolders(m.home+"/elsewhere", m.state+"/cache/pip"))
		must(t, os.Symlink(m.home+"/elsewhere", m.state+"/cache/pip/http-v2"))
		if m.run(": pip; cat ~/.cache/pip/http-v2/entry", traced, online); exists(m.home + "/elsewhere/entry") {
			t.Error("the copy followed a link")
		}
	})
}
