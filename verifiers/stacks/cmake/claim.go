package cmake

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
	"example.com/verify/verifiers/stacks/native"
)

const (
	cmakeValued = `-S -H -B -D -U -G -C -T -A --preset --toolchain --install-prefix --config --target -t --install`
	ctestValued = `--test-dir --preset -C --build-config -R --tests-regex -E --exclude-regex -L --label-regex
		-LE --label-exclude --timeout -T --test-action -D --repeat`
	// testChoices are the options of CTest that say which tests run, and how.
	testChoices = `-R --tests-regex -E --exclude-regex -L --label-regex -LE --label-exclude --timeout --repeat`
)

func (p *project) claim(c *declared.Check) bool {
	if c.Is("ctest") {
		return p.claimTest(c, kit.ParseArgs(c.Tool[1:], ctestValued))
	}
	args := kit.ParseArgs(c.Tool[1:], cmakeValued)
	switch operands := args.Operands(); {
	case args.Has("--install"):
		return p.configurations.Use(c, args.Value("--install"), func(config *native.Configuration) {
			config.BuildTargets(c, []string{"install"})
		})
	case args.Has("--workflow"):
		return p.claimWorkflow(c, cmp.Or(args.Value("--preset"), strings.Join(operands, "")))
	case args.Has("--build") && args.Has("--preset"):
		return p.claimBuildPreset(c, args.Value("--preset"), args.Values("--target -t"))
	case args.Has("--build") && len(operands) > 0:
		return p.configurations.Use(c, operands[0], func(config *native.Configuration) {
			config.BuildTargets(c, slices.Concat(args.Values("--target -t"), operands[1:]))
		})
	}
	return p.claimSetup(c, args)
}

func sourceOf(args kit.Args) string {
	return cmp.Or(args.Value("-S -H"), strings.Join(args.Operands(), ""))
}

func (p *project) claimSetup(c *declared.Check, args kit.Args) bool {
	if dir, ok := p.folder.Reach(c, sourceOf(args)); !ok || dir != "." {
		return false
	}
	folder, definitions := args.Value("-B"), args.Values("-D")
	options := args.Only("--preset -Werror").Words()
	obstacle := ""
	if name := args.Value("--preset"); name != "" {
		preset := readPresets(p.folder).configure(name)
		folder, obstacle = cmp.Or(folder, preset.folder()), p.obstacle(preset.definitions())
	}
	if strings.HasPrefix(args.Value("-G"), "Ninja") && p.folder.Installed("ninja") {
		options = append(options, "-GNinja")
	}
	if file, ok := p.folder.Reach(c, args.Value("-C")); ok && p.folder.Has(file) {
		options = append(options, "-C", file)
	}
	if file := args.Value("--toolchain"); file != "" {
		definitions = append(definitions, "CMAKE_TOOLCHAIN_FILE="+file)
	}
	for _, definition := range definitions {
		name, value, _ := strings.Cut(definition, "=")
		name, _, _ = strings.Cut(name, ":")
		if file, ok := p.folder.Reach(c, value); ok && name == "CMAKE_TOOLCHAIN_FILE" && p.folder.Has(file) {
			definition = name + "=" + file
		}
		if !strings.HasSuffix(name, "_LAUNCHER") && name != "CMAKE_INSTALL_PREFIX" {
			options = append(options, "-D"+definition)
			obstacle = cmp.Or(obstacle, p.obstacle([]string{definition}))
		}
	}
	return p.configurations.Setup(c, folder, options, obstacle)
}

// obstacle says which compiler or toolchain file of these definitions is missing here, or returns "".
func (p *project) obstacle(definitions []string) string {
	for _, definition := range definitions {
		name, value, _ := strings.Cut(definition, "=")
		switch name, _, _ = strings.Cut(name, ":"); {
		case value == "":
		case name == "CMAKE_TOOLCHAIN_FILE" && !p.folder.Has(path.Clean(value)):
			return "it needs the toolchain file " + value
		case strings.HasSuffix(name, "_COMPILER") && strings.HasPrefix(name, "CMAKE_"),
			kit.IsAmong("CMAKE_CXX_CLANG_TIDY CMAKE_C_CLANG_TIDY CMAKE_CXX_CPPCHECK", name):
			if program, _, _ := strings.Cut(value, ";"); !p.folder.Installed(program) {
				return native.Missing(program)
			}
		}
	}
	return ""
}

func (p *project) claimTest(c *declared.Check, args kit.Args) bool {
	folder, options := args.Value("--test-dir"), args.Only(testChoices).Words()
	if name := args.Value("--preset"); name != "" {
		all := readPresets(p.folder)
		preset := resolve(all.TestPresets, name)
		folder, options = all.configure(preset.ConfigurePreset).folder(), append(preset.testOptions(), options...)
	}
	return p.configurations.Use(c, folder, func(config *native.Configuration) {
		if action := strings.ToLower(args.Value("-T --test-action -D")); strings.Contains(action, "memcheck") {
			p.Note(c, "its tests run without the memory checker")
		}
		config.Test(c, options)
	})
}

func (p *project) claimBuildPreset(c *declared.Check, name string, targets []string) bool {
	all := readPresets(p.folder)
	preset := resolve(all.BuildPresets, name)
	return p.configurations.Use(c, all.configure(preset.ConfigurePreset).folder(), func(config *native.Configuration) {
		config.BuildTargets(c, slices.Concat(preset.Targets, targets))
	})
}

func (p *project) claimWorkflow(c *declared.Check, name string) bool {
	claimed := false
	for _, step := range resolve(readPresets(p.folder).WorkflowPresets, name).Steps {
		args := kit.ParseArgs([]string{"--preset", step.Name}, cmakeValued)
		switch step.Type {
		case "configure":
			claimed = p.claimSetup(c, args)
		case "build":
			p.claimBuildPreset(c, step.Name, nil)
		case "test":
			p.claimTest(c, args)
		}
	}
	return claimed
}
