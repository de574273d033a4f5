package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// BackedUp describes a backup.
type BackedUp struct {
	From  string `json:"from"`
	File  string `json:"file"`
	Bytes int64  `json:"bytes"`
	// Checkouts counts carts too.
	Checkouts int64 `json:"checkouts"`
	Orders    int64 `json:"orders"`
}

// Backup writes a SQLite database, as it is at one instant, to a new file that only its
// owner can read. It holds up no writer and changes nothing in the database, whatever
// build that is of. The file gets its name once it is whole and has been checked.
func Backup(ctx context.Context, database, file string) (made BackedUp, err error) {
	if made.From, err = existingFile(ctx, database); err != nil {
		return made, err
	}
	if err := refuseMoved(made.From); err != nil {
		return made, fmt.Errorf("%s: %w", made.From, err)
	}
	if made.File, err = filepath.Abs(file); err != nil {
		return made, err
	}
	if _, err := os.Lstat(made.File); err == nil {
		return made, nameTaken(made.File)
	}
	// SQLite would create it readable by all.
	draft, err := os.CreateTemp(filepath.Dir(made.File), ".bcp-backup-*")
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return made, fmt.Errorf("writing in %s: %w", filepath.Dir(made.File), failure.Err)
	} else if err != nil {
		return made, err
	}
	defer os.Remove(draft.Name())
	if err := draft.Close(); err != nil {
		return made, err
	}
	if err := peek(made.From, func(source *sql.DB) error {
		_, err := source.ExecContext(ctx, `VACUUM INTO $1`, draft.Name())
		return err
	}); err != nil {
		return made, fmt.Errorf("copying %s: %w", made.From, err)
	}
	if err := peek(draft.Name(), func(copied *sql.DB) error { return made.check(ctx, copied) }); err != nil {
		return made, fmt.Errorf("checking the copy: %w", err)
	}
	return made, publish(draft.Name(), made.File)
}

func nameTaken(file string) error {
	return Refusal(file + " exists, and a backup replaces nothing; name a new file")
}

func (b *BackedUp) check(ctx context.Context, copied *sql.DB) error {
	var (
		verdict string
		orphans int
	)
	err := copied.QueryRowContext(ctx, `
		SELECT (SELECT * FROM pragma_integrity_check LIMIT 1), (SELECT COUNT(*) FROM pragma_foreign_key_check),
			(SELECT page_count * page_size FROM pragma_page_count, pragma_page_size), COUNT(*), COUNT(order_id)
		FROM checkouts`).Scan(&verdict, &orphans, &b.Bytes, &b.Checkouts, &b.Orders)
	switch {
	case err != nil:
		return err
	case verdict != "ok":
		return Refusal("it is damaged, and the database may be too: " + verdict)
	case orphans > 0:
		return Refusal(fmt.Sprintf("%d of its rows refer to rows that are missing, as they do in the database", orphans))
	}
	return nil
}

// publish takes the name before it renames, since a rename would replace a file that
// has come meanwhile. Not every disk that backups go to has hard links.
func publish(draft, file string) error {
	if err := syncFile(draft); err != nil {
		return err
	}
	taken, err := os.OpenFile(file, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nameTaken(file)
	} else if err != nil {
		return err
	}
	if err := errors.Join(taken.Close(), os.Rename(draft, file)); err != nil {
		return errors.Join(err, os.Remove(file))
	}
	return syncFolderOf(file)
}
