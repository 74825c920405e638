package scripted

import (
	"slices"
	"strings"

	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
)

// TestsNeedServices reports whether CI runs tests in a container, or beside a service and with variables or a
// project of their own. Without those, a sound project fails in words that do not blame the machine.
// The function isOwn picks a stack's commands.
func TestsNeedServices(f kit.Folder, isOwn func(*declared.Check) bool) bool {
	hasService := map[string]bool{}
	var jobs []string
	for _, c := range f.Outermost() {
		for _, leaf := range c.Leaves() {
			job := leaf.CIJob()
			inContainer := leaf.Is("docker") || leaf.Is("docker-compose")
			hasService[job] = hasService[job] || strings.Contains(leaf.Obstacle, "needs the service")
			_, inside := f.Rel(leaf.Dir)
			switch {
			case inContainer && f.Dir == "." && testsInContainer(leaf):
				hasService[job], jobs = true, append(jobs, job)
			case inside && leaf.Role == declared.RoleTest && leaf.Tool != nil && isOwn(leaf) &&
				(len(leaf.Env) > 0 || strings.Contains(f.Dir, "test")):
				jobs = append(jobs, job)
			}
		}
	}
	return slices.ContainsFunc(jobs, func(job string) bool { return hasService[job] })
}

func testsInContainer(c *declared.Check) bool {
	return (slices.Contains(c.Tool, "compose") || c.Is("docker-compose")) &&
		slices.ContainsFunc(c.Tool, func(word string) bool { return kit.IsAmong("pytest test jest vitest", word) })
}
