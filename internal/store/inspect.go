package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Inspected is a database as it lies, for reading alone. It has no job queue.
type Inspected struct {
	*DB
	// path is empty for PostgreSQL.
	path string
}

// ErrNotCreated is returned for a SQLite file that Connect has yet to make, and could.
var ErrNotCreated = errors.New("it does not exist yet")

// Inspect opens a database without creating, migrating or locking it. A SQLite file must
// not be one that this process has open.
func Inspect(ctx context.Context, database string) (*Inspected, error) {
	if IsPostgres(database) {
		opened, err := openPostgres(ctx, database)
		if err != nil {
			return nil, err
		}
		return &Inspected{DB: &DB{backend: opened, now: time.Now}}, nil
	}
	path, err := filepath.EvalSymlinks(database)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, whyAbsent(database)
	}
	if err == nil {
		err = refuseMoved(path)
	}
	if err != nil {
		return nil, err
	}
	// Even a reader would make the -wal and -shm files. With no -wal, all is in the file itself.
	mode := "&mode=ro"
	if _, err := os.Stat(path + "-wal"); errors.Is(err, fs.ErrNotExist) {
		mode += "&immutable=1"
	}
	pool := sql.OpenDB(connector(fileURL(path) + mode))
	return &Inspected{&DB{backend: &backend{writer: pool, readers: pool, release: func() error { return nil }}, now: time.Now}, path}, nil
}

func whyAbsent(path string) error {
	folder := filepath.Dir(path)
	for _, err := os.Stat(folder); errors.Is(err, fs.ErrNotExist) && folder != filepath.Dir(folder); _, err = os.Stat(folder) {
		folder = filepath.Dir(folder)
	}
	if err := mayWrite(folder); err != nil {
		return fmt.Errorf("it does not exist, and cannot be made: %w", err)
	}
	return ErrNotCreated
}

// Health goes by a file's permissions, since it cannot try a write.
func (i *Inspected) Health(ctx context.Context) (Health, error) {
	if i.path == "" {
		return i.DB.Health(ctx)
	}
	health, err := i.readHealth(ctx)
	if health.Unwritable = mayWrite(i.path); health.Unwritable == nil {
		health.Unwritable = mayWrite(filepath.Dir(i.path))
	}
	lock := flock.New(i.path+".lock", flock.SetFlag(os.O_RDONLY))
	free, lockErr := lock.TryRLock()
	health.Locked = lockErr == nil && !free
	return health, errors.Join(err, lock.Close())
}
