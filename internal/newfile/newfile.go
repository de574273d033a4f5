// Package newfile writes files without ever replacing one.
package newfile

import (
	"errors"
	"os"
)

// Write makes a file. If the name is taken, even by a link that leads nowhere,
// the error wraps os.ErrExist. A failure leaves no part of a file behind.
func Write(path string, content []byte, mode os.FileMode) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
