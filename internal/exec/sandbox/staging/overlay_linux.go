package staging

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// overlayAttributes prefixes the extended attributes that overlayfs keeps under userxattr.
const overlayAttributes = "user.overlay."

// isOpaque reports whether a staged folder hides the project's folder of that name.
func isOpaque(dir string) (bool, error) {
	var value [1]byte
	n, err := unix.Lgetxattr(dir, overlayAttributes+"opaque", value[:])
	if errors.Is(err, unix.ENODATA) || errors.Is(err, unix.ENOTSUP) {
		return false, nil
	} else if err != nil {
		return false, &fs.PathError{Op: "getxattr", Path: dir, Err: err}
	}
	return n == 1 && value[0] == 'y', nil
}

// wasCopiedUp reports whether a staged file or folder began as one of the project's.
func wasCopiedUp(name string) bool {
	_, err := unix.Lgetxattr(name, overlayAttributes+"origin", nil)
	return err == nil
}

// stripOverlayAttributes may leave a file that was not writable with another mode.
func stripOverlayAttributes(name string, mode fs.FileMode) error {
	size, err := unix.Llistxattr(name, nil)
	if size <= 0 || errors.Is(err, unix.ENOTSUP) {
		return nil
	}
	list := make([]byte, size)
	if size, err = unix.Llistxattr(name, list); err != nil {
		return err
	}
	for attribute := range strings.SplitSeq(string(list[:size]), "\x00") {
		if !strings.HasPrefix(attribute, overlayAttributes) {
			continue
		}
		if mode&0o200 == 0 {
			if err := os.Chmod(name, mode|0o600); err != nil {
				return err
			}
		}
		if err := unix.Lremovexattr(name, attribute); err != nil {
			return err
		}
	}
	return nil
}
