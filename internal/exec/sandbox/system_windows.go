package sandbox

import (
	"errors"
	"io/fs"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"example.com/verify/result"
)

func levels() []result.Level { return nil }

func (s *Sandbox) isolate(result.Level, *job) error { return errors.ErrUnsupported }

func remedy(result.Level) string { return "run verify in WSL 2" }

func machineMemory() int64 {
	var kilobytes uint64
	installed := windows.NewLazySystemDLL("kernel32.dll").NewProc("GetPhysicallyInstalledSystemMemory")
	_, _, _ = installed.Call(uintptr(unsafe.Pointer(&kilobytes))) // Zero, on failure, is no limit.
	return int64(kilobytes) * 1024
}

func footprint(info fs.FileInfo) (int64, time.Time) { return info.Size(), info.ModTime() }

func eachMode(string, func(string, fs.FileMode)) {}

func freeSpace(dir string) int64 {
	var free uint64
	if name, err := windows.UTF16PtrFromString(dir); err == nil {
		_ = windows.GetDiskFreeSpaceEx(name, &free, nil, nil)
	}
	return int64(free)
}
