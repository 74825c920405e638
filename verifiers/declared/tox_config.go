package declared

import (
	"cmp"
	"path"
	"strings"
)

// A toxConfig holds the lines of each setting, by section and then by key. Keys have no underscores.
type toxConfig map[string]map[string][]sourceLine

func (r *Reader) toxConfig(s scope, args []string) (config toxConfig, dir string) {
	given := OptionValues(args, "-c", "--conf")
	for _, name := range append(given, "tox.ini", "setup.cfg", "pyproject.toml", "tox.toml") {
		file := r.nearest(s.dir, name)
		switch path.Ext(file) {
		case "":
			continue
		case ".toml":
			config = r.toxFromTOML(file)
		default:
			config = parseINI(file, r.text(file), 0)
		}
		if config["testenv"] != nil || config["tox"] != nil || strings.HasPrefix(name, "tox.") && len(config) > 0 {
			return config, path.Dir(file)
		}
	}
	return nil, ""
}

func parseINI(file, text string, offset int) toxConfig {
	config := toxConfig{}
	var section, key string
	for _, line := range logicalLines(file, text) {
		line.at.Line += offset
		content, _, _ := strings.Cut(strings.TrimSpace(strings.ReplaceAll(line.text, "\\\n", " ")), " #")
		switch {
		case content == "" || content[0] == '#' || content[0] == ';':
			continue
		case line.text[0] == '[':
			section = strings.TrimPrefix(strings.Trim(content, "[]"), "tox:")
			continue
		case line.text[0] != ' ' && line.text[0] != '\t':
			end := strings.IndexAny(content+"=", "=:")
			key, content = content[:end], content[min(end+1, len(content)):]
		}
		config.add(section, key, sourceLine{strings.TrimSpace(content), line.at})
	}
	return config
}

// add gives a line to a setting of each section that a name such as testenv:{lint,docs} stands for.
func (c toxConfig) add(sections, key string, line sourceLine) {
	key = strings.ReplaceAll(strings.TrimSpace(key), "_", "")
	for _, section := range expandBraces(sections) {
		if c[section] == nil {
			c[section] = map[string][]sourceLine{}
		}
		c[section][key] = append(c[section][key], line)
	}
}

// toxFromTOML reads tox's TOML settings as the lines that tox.ini would have.
func (r *Reader) toxFromTOML(file string) toxConfig {
	root, text := r.toml(file), r.text(file)
	if path.Base(file) == "pyproject.toml" {
		root = root.get("tool", "tox")
	}
	if legacy := root.get("legacy_tox_ini").text(); legacy != "" {
		return parseINI(file, legacy, lineOf(text, "legacy_tox_ini"))
	}
	config := toxConfig{}
	add := func(section, header string, settings table) {
		line := sourceLine{}
		line.at.Path, line.at.Line = file, lineOf(text, header+"]")
		for _, key := range settings.keys() {
			for _, line.text = range toxLines(key, settings.get(key)) {
				config.add(section, key, line)
			}
		}
	}
	add("tox", "tox", root)
	for _, version := range root.get("gh", "python").keys() {
		config.add("gh", "python", sourceLine{text: strings.Join(root.get("gh", "python", version).texts(), ",")})
	}
	add("testenv", "env_run_base", root.get("env_run_base"))
	for _, name := range root.get("env").keys() {
		add("testenv:"+name, "env."+name, root.get("env", name))
	}
	return config
}

func toxLines(key string, value table) []string {
	var lines []string
	switch {
	case value.value == true:
		return []string{"true"}
	case value.value == false:
		return []string{"false"}
	case key == "set_env":
		for _, name := range value.keys() {
			setting := value.get(name) // A table reads a variable, which CI is taken not to set.
			lines = append(lines, name+"="+cmp.Or(setting.text(), setting.get("default").text(), unreadMark))
		}
	case strings.HasPrefix(key, "commands"):
		for _, command := range value.list() {
			var words []string
			for _, word := range command.list() {
				switch text := word.text(); {
				case word.get("replace").text() == "posargs":
					words = append(words, "{posargs:"+strings.Join(word.get("default").texts(), " ")+"}")
				case toxReference(word) != "":
					words = append(words, toxReference(word))
				case strings.Contains(text, "{") && !strings.ContainsAny(text, `("'`) || text == "":
					words = append(words, cmp.Or(text, unreadMark))
				default:
					words = append(words, ShellLine([]string{text}))
				}
			}
			lines = append(lines, strings.Join(words, " "))
		}
	default:
		lines = value.texts()
		for _, item := range value.list() {
			lines = append(lines, strings.Fields(toxReference(item))...)
		}
	}
	return lines
}

// toxReference spells as in tox.ini a table that stands for another setting. For any other value it returns "".
func toxReference(value table) string {
	if value.get("replace").text() != "ref" {
		return ""
	}
	section, key := "testenv:"+value.get("env").text(), value.get("key").text()
	if of := value.get("of").texts(); len(of) > 1 {
		section, key = "testenv:"+of[len(of)-2], of[len(of)-1]
	}
	return "{[" + strings.TrimSuffix(section, ":env_run_base") + "]" + key + "}"
}
