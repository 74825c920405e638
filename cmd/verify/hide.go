package main

import (
	"bytes"
	"os"
	"slices"
	"strconv"
	"strings"
)

// hideVariables takes variables out of this process's environment, as children and other processes see it.
func hideVariables(names ...string) {
	isSet := func(name string) bool { return os.Getenv(name) != "" }
	if !slices.ContainsFunc(names, isSet) {
		return
	}
	for _, name := range names {
		_ = os.Unsetenv(name)
	}
	_ = eraseFromProc(names) // where there is no /proc, it shows nothing
}

// eraseFromProc overwrites variables in /proc/self/environ, which keeps those that the process began with.
// A command that runs with no sandbox could read them there.
func eraseFromProc(names []string) error {
	block, err := os.ReadFile("/proc/self/environ")
	if err != nil {
		return err
	}
	address, err := environmentAddress()
	if err != nil {
		return err
	}
	memory, err := os.OpenFile("/proc/self/mem", os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer memory.Close()
	for entry := range bytes.SplitSeq(block, []byte{0}) {
		if name, _, _ := bytes.Cut(entry, []byte("=")); slices.Contains(names, string(name)) {
			if _, err := memory.WriteAt(make([]byte, len(entry)), address); err != nil {
				return err
			}
		}
		address += int64(len(entry)) + 1
	}
	return nil
}

// environmentAddress returns env_start, as proc_pid_stat(5) describes it.
func environmentAddress() (int64, error) {
	const envStartField, firstFieldAfterName = 50, 3
	stat, err := os.ReadFile("/proc/self/stat")
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if err != nil || len(fields) <= envStartField-firstFieldAfterName {
		return 0, os.ErrNotExist
	}
	return strconv.ParseInt(fields[envStartField-firstFieldAfterName], 10, 64)
}
