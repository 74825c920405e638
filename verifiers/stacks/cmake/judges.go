package cmake

import "example.com/verify/internal/judges"

func judgeRules() judges.Rules {
	return judges.Rules{
		Settings: []string{"**/CTestCustom.cmake{,.in}", "**/.clang-{tidy,format}"},
	}
}
