package sandbox

import (
	"os"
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
	mounts, err := v.mounts(j)
	if err != nil {
		return err
	}
	j.root = &helper.Root{Mounts: j.showInPlace(mounts), Loopback: !j.Network.Open}
	j.restrictions = &helper.Restrictions{Capabilities: keptCapabilities(j)}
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
