// Package webroot writes documents into a folder that a web server serves.
package webroot

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Write saves bodies by their URL paths, and returns the file of each. A path below another,
// which no file system can hold, is joined to that one with dots: /a/b beside /a becomes a.b.
func Write(folder string, bodies map[string]string) (files map[string]string, _ error) {
	files = map[string]string{}
	for path := range bodies {
		name := path
		for other := range bodies {
			if rest, below := strings.CutPrefix(path, other+"/"); below {
				name = other + "." + strings.ReplaceAll(rest, "/", ".")
			}
		}
		local, err := filepath.Localize(strings.TrimPrefix(name, "/"))
		if err != nil {
			return nil, fmt.Errorf("%q cannot be a file in the folder", path)
		}
		files[path] = filepath.Join(folder, local)
	}
	for path, file := range files {
		if err := replace(file, bodies[path]); err != nil {
			return nil, fmt.Errorf("writing %s: %w", file, err)
		}
	}
	return files, nil
}

// replace lets no request see half a file.
func replace(file, body string) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	part, err := os.CreateTemp(filepath.Dir(file), ".part-*")
	if err != nil {
		return err
	}
	_, err = part.WriteString(body)
	if err = errors.Join(err, part.Chmod(0o644), part.Close()); err == nil {
		err = os.Rename(part.Name(), file)
	}
	if err != nil {
		return errors.Join(err, os.Remove(part.Name()))
	}
	return nil
}
