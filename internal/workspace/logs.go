package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// IsLog reports whether a project file is one of those that the caller is writing.
func (w *Workspace) IsLog(name string) bool {
	logs := w.logFiles()
	if len(logs) == 0 {
		return false
	}
	info, err := os.Lstat(filepath.Join(w.Root, name))
	return err == nil && isAmong(logs, info)
}

func isAmong(all []fs.FileInfo, one fs.FileInfo) bool {
	return slices.ContainsFunc(all, func(other fs.FileInfo) bool { return os.SameFile(other, one) })
}

// followPipes replaces each pipe by the files that are open for writing in a process whose
// standard input it is. Without /proc it finds none.
func followPipes(logs []fs.FileInfo) []fs.FileInfo {
	files := slices.DeleteFunc(slices.Clone(logs), func(log fs.FileInfo) bool { return !log.Mode().IsRegular() })
	if len(files) == len(logs) {
		return files
	}
	processes, _ := os.ReadDir("/proc")
	for _, process := range processes {
		folder := filepath.Join("/proc", process.Name(), "fd")
		// To ask first for the kind keeps us from waiting on another's file on a network.
		if kind, _ := os.Readlink(filepath.Join(folder, "0")); !strings.HasPrefix(kind, "pipe:") {
			continue
		}
		if input, err := os.Stat(filepath.Join(folder, "0")); err != nil || !isAmong(logs, input) {
			continue
		}
		descriptors, _ := os.ReadDir(folder)
		for _, descriptor := range descriptors {
			const openForWriting = 0o200
			link, linkErr := descriptor.Info()
			file, err := os.Stat(filepath.Join(folder, descriptor.Name()))
			if linkErr == nil && err == nil && link.Mode()&openForWriting != 0 && file.Mode().IsRegular() {
				files = append(files, file)
			}
		}
	}
	return files
}
