package meson

import (
	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
	"example.com/verify/verifiers/stacks/native"
)

const valued = `-C -D -j --prefix --libdir --buildtype --backend --default-library --warnlevel --wrap-mode
	--optimization --auto-features --force-fallback-for --cross-file --native-file --unity
	--suite --no-suite --setup -t --timeout-multiplier --num-processes --wrapper --wrap --destdir
	--test-args --repeat`

func (p *project) claim(c *declared.Check) bool {
	args := kit.ParseArgs(c.Tool[1:], valued)
	operands := args.Operands()
	if len(operands) == 0 {
		return false
	}
	use := func(change func(*native.Configuration)) bool {
		return p.configurations.Use(c, args.Value("-C"), change)
	}
	switch subcommand, rest := operands[0], operands[1:]; subcommand {
	case "setup":
		return p.claimSetup(c, args, rest)
	case "compile":
		return use(func(config *native.Configuration) { config.BuildTargets(c, rest) })
	case "test":
		if args.Has("--wrap --wrapper") {
			p.Note(c, "its tests run here without %s", args.Value("--wrap --wrapper"))
		}
		return use(func(config *native.Configuration) {
			config.Test(c, args.Only("--suite --no-suite --setup -t --timeout-multiplier --test-args --repeat").Words())
		})
	case "install":
		return use(func(config *native.Configuration) { config.BuildTargets(c, operands[:1]) })
	case "dist":
		return use(func(*native.Configuration) { p.Skip(c, "it checks the last commit, and not the working tree") })
	case "configure", "devenv":
		return false
	}
	return p.claimSetup(c, args, operands)
}

// claimSetup takes the folders in either order, as Meson does. One alone may be either, and the other is then ".".
func (p *project) claimSetup(c *declared.Check, args kit.Args, folders []string) bool {
	folders = append(folders, ".", ".")
	for i, source := range folders[:2] {
		if dir, ok := p.folder.Reach(c, source); !ok || dir != "." {
			continue
		}
		obstacle := ""
		if args.Has("--cross-file") {
			obstacle = "it builds for another machine"
		}
		options := args.Options().Without("--prefix --backend --wipe --reconfigure")
		return p.configurations.Setup(c, folders[1-i], options.Words(), obstacle)
	}
	return false
}
