//go:build !unix

package store

import (
	"io/fs"
	"os"
)

// mayWrite sees only the read-only attribute, and no access list.
func mayWrite(path string) error {
	info, err := os.Stat(path)
	if err == nil && !info.IsDir() && info.Mode()&0o200 == 0 {
		return &fs.PathError{Op: "write", Path: path, Err: fs.ErrPermission}
	}
	return err
}
