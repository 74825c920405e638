package parsers

import (
	"path"
	"strings"

	"example.com/verify/parsers/internal/kit"
)

// scriptBanner matches "> @shop/api@1.0.0 test", to which pnpm adds the package's folder.
var scriptBanner = kit.LazyRegexp(`^> (?:@[\w.-]+/)?([\w.-]+)@[\w.+-]* \S+(?: (.+))?$`)

// workspace notes which package of a workspace is running its script. Tools
// print paths from there, and several packages may have a src/index.ts.
type workspace struct{ project *kit.Locator }

func (w workspace) Line(text string) bool {
	if strings.HasPrefix(text, "> ") && strings.Contains(text, "@") {
		if m := scriptBanner().FindStringSubmatch(text); m != nil {
			if w.project.Near = m[1]; m[2] != "" {
				w.project.Near = path.Base(kit.Slashed(m[2]))
			}
		}
	}
	return false
}

func (workspace) End() {}
