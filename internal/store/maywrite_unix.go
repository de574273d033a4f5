//go:build unix

package store

import (
	"io/fs"
	"syscall"
)

func mayWrite(path string) error {
	const writeOK = 2
	if err := syscall.Access(path, writeOK); err != nil {
		return &fs.PathError{Op: "write", Path: path, Err: err}
	}
	return nil
}
