package store

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"
	"log/slog"

	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/rivermigrate"
)

//go:embed migrations/*.sql
var migrations embed.FS

// migrate brings our tables and River's up to date. It changes neither if a
// newer build has been at either.
func migrate(ctx context.Context, db *sql.DB, driver riverdriver.Driver[*sql.Tx], logger *slog.Logger) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	ours, err := goose.NewProvider(goose.DialectSQLite3, db, files, goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	rivers, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: logger})
	if err != nil {
		return err
	}
	stored, known, err := ours.GetVersions(ctx)
	if err != nil {
		return err
	}
	if stored > known {
		return fmt.Errorf("it has schema version %d and this build knows only %d: run the newer build", stored, known)
	}
	// Migrate passes over a version that it does not know; this call does not.
	if _, err := rivers.ExistingVersions(ctx); err != nil {
		return fmt.Errorf("its job queue cannot be read (%w): if a newer build has used it, run the newer build", err)
	}
	if _, err := ours.Up(ctx); err != nil {
		return err
	}
	_, err = rivers.Migrate(ctx, rivermigrate.DirectionUp, nil)
	return err
}
