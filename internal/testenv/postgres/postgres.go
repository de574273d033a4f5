// Package postgres runs a PostgreSQL server of a test's own, on loopback.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/caddybcp/caddy-bcp/internal/testenv"
)

// Need is what a test lacks where Installed is false.
const Need = "PostgreSQL's server, such as Debian's package postgresql"

// Hasty are the settings of a server whose files need not outlast the machine.
var Hasty = []string{"fsync=off", "full_page_writes=off", "autovacuum=off", "shared_buffers=16MB", "wal_level=minimal", "max_wal_senders=0"}

// Server is a cluster in a temporary folder, which trusts whoever connects, except the
// users of NewOwner.
type Server struct {
	dir       string
	port      int
	settings  []string
	process   *exec.Cmd
	databases atomic.Int64
}

func binaries() string {
	if initdb, err := exec.LookPath("initdb"); err == nil {
		// The other programs are beside the file, and not always beside a link to it.
		if initdb, err = filepath.EvalSymlinks(initdb); err == nil {
			return filepath.Dir(initdb)
		}
	}
	debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if len(debian) == 0 {
		return ""
	}
	return filepath.Dir(slices.Max(debian))
}

// Installed reports whether a server can be started.
func Installed() bool { return binaries() != "" }

// For starts a server that lasts as long as a test, or skips the test.
func For(t testing.TB, settings ...string) *Server {
	t.Helper()
	if !Installed() {
		testenv.Missing(t, Need)
	}
	s, err := New(settings...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	return s
}

// New makes a cluster and starts it. Each setting is as in "fsync=off".
func New(settings ...string) (_ *Server, err error) {
	s := &Server{settings: settings}
	if s.dir, err = os.MkdirTemp("", "bcp-postgres"); err != nil {
		return nil, err
	}
	if err := s.initialise(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Server) initialise() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	s.port = listener.Addr().(*net.TCPAddr).Port
	initdb, err := s.command("initdb", "--auth=trust", "--username=bcp", "--encoding=UTF8", "--locale=C", "--no-sync", s.dir)
	if err == nil {
		var output []byte
		if output, err = initdb.CombinedOutput(); err != nil {
			err = fmt.Errorf("initdb: %w: %s", err, output)
		}
	}
	if err == nil {
		const access = "host all +owners 127.0.0.1/32 scram-sha-256\nhost all all 127.0.0.1/32 trust\n"
		err = os.WriteFile(filepath.Join(s.dir, "pg_hba.conf"), []byte(access), 0o600)
	}
	if err := errors.Join(err, listener.Close()); err != nil {
		return err
	}
	return s.Start()
}

func (s *Server) command(name string, args ...string) (*exec.Cmd, error) {
	command := exec.Command(filepath.Join(binaries(), name), args...)
	command.Dir = s.dir
	return command, unprivileged(command, s.dir)
}

// Start waits until the server answers, on the port that it had before.
func (s *Server) Start() error {
	args := []string{"-D", s.dir, "-h", "127.0.0.1", "-p", fmt.Sprint(s.port), "-k", ""}
	for _, setting := range s.settings {
		args = append(args, "-c", setting)
	}
	process, err := s.command("postgres", args...)
	if err == nil {
		err = process.Start()
	}
	if err != nil {
		return err
	}
	s.process = process
	for giveUp := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		if err := s.Exec("postgres", "SELECT 1"); err == nil || time.Now().After(giveUp) {
			return err
		}
	}
}

// Crash ends the server with no checkpoint and no word to its clients.
func (s *Server) Crash() error {
	if s.process == nil {
		return nil
	}
	process := s.process
	s.process = nil
	return errors.Join(quit(process.Process), process.Wait())
}

// Close ends the server and deletes its files.
func (s *Server) Close() error { return errors.Join(s.Crash(), os.RemoveAll(s.dir)) }

// URL is that of one of its databases.
func (s *Server) URL(database string) string {
	return fmt.Sprintf("postgres://bcp@127.0.0.1:%d/%s?sslmode=disable", s.port, database)
}

// NewDatabase makes an empty one, and returns its URL.
func (s *Server) NewDatabase(t testing.TB) string {
	t.Helper()
	return s.URL(s.createDatabase(t, "template0"))
}

// NewOwner makes an empty database and its owner, who has a password and no other
// privilege. It returns their URL.
func (s *Server) NewOwner(t testing.TB, password string) string {
	t.Helper()
	name := s.createDatabase(t, "template0")
	if err := s.Exec("postgres", fmt.Sprintf(`
		DO $$ BEGIN CREATE ROLE owners; EXCEPTION WHEN duplicate_object THEN END $$;
		CREATE USER %[1]s PASSWORD $password$%[2]s$password$ IN ROLE owners;
		ALTER DATABASE %[1]s OWNER TO %[1]s`, name, password)); err != nil {
		t.Fatal(err)
	}
	return strings.Replace(s.URL(name), "//bcp@", "//"+url.UserPassword(name, password).String()+"@", 1)
}

// CopyDatabase makes a copy that lasts as long as a test, and returns its URL.
func (s *Server) CopyDatabase(t testing.TB, original string) string {
	t.Helper()
	name := s.createDatabase(t, original)
	t.Cleanup(func() {
		if err := s.Exec("postgres", "DROP DATABASE "+name+" WITH (FORCE)"); err != nil {
			t.Error(err)
		}
	})
	return s.URL(name)
}

func (s *Server) createDatabase(t testing.TB, template string) (name string) {
	t.Helper()
	name = fmt.Sprint("test", s.databases.Add(1))
	if err := s.Exec("postgres", "CREATE DATABASE "+name+" TEMPLATE "+template); err != nil {
		t.Fatal(err)
	}
	return name
}

// Exec runs statements in one of its databases.
func (s *Server) Exec(database, statements string) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	conn, err := pgx.Connect(ctx, s.URL(database))
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, statements)
	return errors.Join(err, conn.Close(ctx))
}
