//go:build linux

package trace

import "path"

// maxScanners bounds the threads that are followed at once.
const maxScanners = 4096

// scans tells a thread that goes through the entries of a folder from one that asks for a file by
// name. It holds, for each thread, the folders that it has opened since it last opened a file.
type scans map[int]map[string]bool

// opened is told of each folder and file that a thread opens.
func (s scans) opened(tid int, name string, isFolder bool) {
	if !isFolder {
		delete(s, tid)
		return
	}
	if s[tid] == nil {
		if len(s) >= maxScanners {
			clear(s)
		}
		s[tid] = map[string]bool{}
	}
	s[tid][path.Clean(name)] = true
}

// covers reports whether a thread is going through the folder that holds a path.
func (s scans) covers(tid int, name string) bool {
	return len(s[tid]) > 0 && s[tid][path.Dir(name)]
}
