//go:build !linux

package staging

import (
	"errors"
	"time"
)

// Only Linux has overlays. Elsewhere a layer is a plain folder, and is kept by copying.

func isOpaque(string) (bool, error) { return false, nil }
func wasCopiedUp(string) bool       { return false }
func (placement) move() error       { return errors.ErrUnsupported }
func (placement) copyUnseen() error { return errors.ErrUnsupported }

// Now returns a moment that parts the changes made to files before the call from those made after it.
func Now(string) (time.Time, error) {
	now := time.Now()
	time.Sleep(clockLag)
	return now, nil
}
