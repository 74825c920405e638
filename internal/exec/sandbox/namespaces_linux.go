package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"

	"example.com/verify/internal/exec/sandbox/helper"
)

// firstProxyPort lies above those that the kernel hands out and that tests favour.
const firstProxyPort = 61128

func confineInNamespaces(j *job, abi int) error {
	v := newView(j)
	if j.Spares != "" {
		name := j.takeSpare(v)
		j.recycle = func() { j.leaveSpare(name, j.root.Mounts) }
	}
	if j.Access == Staged {
		if err := prepareOverlay(j); err != nil {
			return err
		}
	}
	mounts, err := v.mounts(j)
	if err != nil {
		return err
	}
	j.root = &helper.Root{Mounts: j.showElsewhere(mounts), Loopback: !j.Network.Open}
	j.restrictions = &helper.Restrictions{Capabilities: keptCapabilities(j)}
	j.lackIf(j.Access == Direct, "staging")
	// The host's network comes with its abstract sockets, and a folder that is
	// shown with the sockets in it. Landlock shuts both, if it is new enough.
	j.lackIf(j.Network.Open && abi < abiScopes, "sockets")
	if abi >= abiScopes {
		j.restrictions.Scoped = unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET
	}
	if abi >= abiUnixSockets {
		j.restrictions.Handled = unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX | unix.LANDLOCK_ACCESS_FS_REFER
		j.restrictions.Rules = append(socketRules(j), helper.Rule{Path: "/", Access: unix.LANDLOCK_ACCESS_FS_REFER})
	}
	if j.proxy != nil {
		port, forwarded := firstProxyPort, j.proxy.LocalPorts()
		for slices.Contains(forwarded, port) {
			port++
		}
		j.root.Ports = append([]int{port}, forwarded...)
		j.useProxy("127.0.0.1:" + strconv.Itoa(port))
	}
	return nil
}

// prepareOverlay makes the upper folder, which gives the staged project its owner and mode.
func prepareOverlay(j *job) error {
	var root unix.Stat_t
	if err := unix.Stat(j.Root, &root); err != nil {
		return fmt.Errorf("%w: %w", ErrNoStaging, err)
	}
	if path := unmappable(j.Root); path != "" {
		return fmt.Errorf("%w: %s belongs to another user or group", ErrNoStaging, path)
	}
	j.upper = filepath.Join(j.Scratch, "upper")
	if err := makeFolders(j.upper, j.overlayWork()); err != nil {
		return err
	}
	if err := errors.Join(os.Chown(j.upper, int(root.Uid), int(root.Gid)), unix.Chmod(j.upper, root.Mode&0o7777)); err != nil {
		return fmt.Errorf("%w: %w", ErrNoStaging, err)
	}
	return nil
}

// unmappable returns a path at the top of the project that an ordinary user can
// write and an overlay cannot: only one user and one group exist in the namespace.
func unmappable(root string) string {
	uid, gid := uint32(os.Geteuid()), uint32(os.Getegid())
	if uid == 0 {
		return ""
	}
	paths := []string{root}
	entries, _ := os.ReadDir(root)
	for _, entry := range entries {
		if entry.Type()&os.ModeSymlink == 0 && entry.Name() != ".git" {
			paths = append(paths, filepath.Join(root, entry.Name()))
		}
	}
	for _, path := range paths {
		var stat unix.Stat_t
		if unix.Lstat(path, &stat) == nil && (stat.Uid != uid || stat.Gid != gid) && unix.Access(path, unix.W_OK) == nil {
			return path
		}
	}
	return ""
}

// keptCapabilities lets root work in another user's checkout, as it does in many containers.
func keptCapabilities(j *job) uint32 {
	foreign := func(path string) bool {
		var stat unix.Stat_t
		return unix.Stat(path, &stat) == nil && stat.Uid != 0
	}
	if os.Geteuid() != 0 || !slices.ContainsFunc(append(j.caches(), j.Root), foreign) {
		return 0
	}
	j.unenforced = append(j.unenforced, "capabilities")
	return 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_FOWNER | 1<<unix.CAP_CHOWN
}
