package node

import "strings"

// A nodeManager is a package manager.
type nodeManager struct {
	Manager string
	// Install brings node_modules up to the lock file, and writes none. The managers expand ~ themselves.
	Install []string
	// Settings are globs of its lock file and the like, and State of what it keeps outside node_modules.
	Settings, State []string
	// Caches are folders of the user's that it needs offline too.
	Caches []string
	// everywhere runs a script in each workspace, dependencies first.
	everywhere []string
}

func (p nodePackage) manager() nodeManager {
	named, version, _ := strings.Cut(p.PackageManager, "@")
	uses := func(manager string, files ...string) bool {
		return named == manager || named == "" && p.Has(files...)
	}
	frozen := func(lock string) string {
		if p.Has(lock) {
			return "--frozen-lockfile"
		}
		return "--no-lockfile"
	}
	berry := p.Has(".yarnrc.yml") || strings.Contains(p.Read("yarn.lock"), "\n__metadata:") || version != "" && !strings.HasPrefix(version, "1.")
	switch {
	case uses("pnpm", "pnpm-lock.yaml", "pnpm-workspace.yaml"):
		return nodeManager{
			Manager: "pnpm", Install: strings.Fields("pnpm install --store-dir ~/.local/share/pnpm/store " + frozen("pnpm-lock.yaml")),
			Settings:   []string{"pnpm-lock.yaml", "pnpm-workspace.yaml", ".pnpmfile.cjs", ".npmrc", "patches"},
			Caches:     []string{"~/.local/share/pnpm/store", "~/.local/share/pnpm/.tools"},
			everywhere: strings.Fields("pnpm --recursive run"),
		}
	case uses("yarn", "yarn.lock") && berry:
		return nodeManager{
			Manager: "yarn", Install: strings.Fields("yarn install --immutable"),
			Settings:   []string{"yarn.lock", ".yarnrc.yml", ".yarn/patches"},
			Caches:     []string{"~/.yarn/berry"},
			State:      []string{".pnp.*", ".yarn/{cache,unplugged}/**", ".yarn/install-state.gz"},
			everywhere: strings.Fields("yarn workspaces foreach --all --topological-dev run"),
		}
	case uses("yarn", "yarn.lock"):
		return nodeManager{
			Manager: "yarn", Install: strings.Fields("yarn install " + frozen("yarn.lock")),
			Settings:   []string{"yarn.lock", ".yarnrc", ".npmrc", "patches"},
			everywhere: strings.Fields("yarn workspaces run"),
		}
	}
	return nodeManager{
		Manager: "npm", Install: strings.Fields("npm install --no-save --no-audit --no-fund --cache ~/.cache/npm"),
		Settings:   []string{"package-lock.json", "npm-shrinkwrap.json", ".npmrc", "patches"},
		everywhere: strings.Fields("npm --workspaces --if-present run"),
	}
}

// exec returns the command that runs an installed tool.
func (m nodeManager) exec(tool string) []string {
	switch m.Manager {
	case "npm":
		return []string{"npm", "exec", "--no", "--", tool}
	case "pnpm":
		return []string{"pnpm", "exec", tool}
	}
	return []string{"yarn", "run", tool}
}
