package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"
)

// movedNote is the file whose presence keeps a database that was moved from being used
// beside the new one. The database itself is left as it was.
func movedNote(path string) string { return path + ".moved" }

func refuseMoved(path string) error {
	if _, err := os.Lstat(movedNote(path)); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return Refusal(fmt.Sprintf("it was moved to PostgreSQL, so give Caddy that URL as its database; %s says where it went, and how to go back", movedNote(path)))
}

func writeMovedNote(path, target string) error {
	note := fmt.Sprintf(`%s was moved to %s at %s.
The gateway refuses the file while this note is beside it.

To go back, stop every node that uses that database, and delete this note.
The file knows nothing of what was sold, paid or refunded since the move.
`, filepath.Base(path), target, time.Now().Format(time.RFC3339))
	if err := os.WriteFile(movedNote(path), []byte(note), 0o644); err != nil {
		return err
	}
	return errors.Join(syncFile(movedNote(path)), syncFolderOf(path))
}

func syncFile(path string) error { return syncOpened(os.OpenFile(path, os.O_RDWR, 0)) }

// syncFolderOf makes a file's name outlast a loss of power.
func syncFolderOf(path string) error {
	if runtime.GOOS == "windows" {
		return nil // it has no such call
	}
	return syncOpened(os.Open(filepath.Dir(path)))
}

func syncOpened(file *os.File, err error) error {
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
