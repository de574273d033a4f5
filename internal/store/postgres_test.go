package store

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/testenv/testdb"
)

func connectError(t *testing.T, database string) error {
	db, err := Connect(t.Context(), database, time.Now, slog.New(slog.DiscardHandler))
	if err != nil {
		return err
	}
	return db.Close()
}

func TestASilentServerGivesErrorsAndIsUsedAgainOnceItAnswers(t *testing.T) {
	testdb.OnlyPostgres(t)
	line := newRelay(t, testdb.New(t))
	r := rigAt(t, line.url+"&pool_max_conns=2&connect_timeout=2")
	r.create("chk")
	usual := statementTimeout
	defer func() { statementTimeout = usual }()
	statementTimeout = 300 * time.Millisecond

	line.silent.Store(true)
	// There are more callers than connections, and none has a deadline.
	ctx, ended := context.Background(), make(chan error, 40)
	for range cap(ended) / 2 {
		go func() { ended <- r.Commit(ctx, &Checkout{ID: "lost"}, Commit{}) }()
		go func() { _, err := r.Checkout(ctx, "chk"); ended <- err }()
	}
	waitUntil(t, "every caller's error", func() bool { return len(ended) == cap(ended) })
	for range cap(ended) {
		if err := <-ended; !IsOutage(err) {
			t.Errorf("%v is not taken for an outage", err)
		}
	}

	statementTimeout = usual
	line.silent.Store(false)
	waitUntil(t, "the server to be used again", func() bool { _, err := r.Checkout(ctx, "chk"); return err == nil })
	_, err := r.Checkout(ctx, "lost")
	wantError(t, err, ErrNotFound)
}

func TestAnOutageIsToldFromAMistakeAndNeitherShowsThePassword(t *testing.T) {
	const password = "hunter2"
	server := testdb.OnlyPostgres(t)
	good := server.NewOwner(t, password)
	edited := func(edit func(*url.URL)) string {
		address, err := url.Parse(good)
		check(t, err)
		edit(address)
		return address.String()
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	hangingUp, silent := newRelay(t, good), newRelay(t, good)
	hangingUp.hangingUp.Store(true)
	silent.silent.Store(true)
	full := server.NewOwner(t, password)
	parsed, err := url.Parse(full)
	check(t, errors.Join(err, server.Exec("postgres", `ALTER USER `+parsed.User.Username()+` CONNECTION LIMIT 0`), listener.Close()))

	for _, test := range []struct {
		url, cause string
		outage     bool
	}{
		{edited(func(u *url.URL) { u.Host = listener.Addr().String() }), "refused", true},
		{hangingUp.url, "failed to connect", true},
		{silent.url + "&connect_timeout=1", "timeout", true},
		{full, "too many connections", true},
		{good + "&default_transaction_read_only=on", "read-only", true},
		{good + "&default_transaction_read_only=on&target_session_attrs=read-write", "read only", true},
		{strings.Replace(good, password, password+"x", 1), "password authentication failed", false},
		{edited(func(u *url.URL) { u.Path = "/missing" }), `"missing" does not exist`, false},
		{edited(func(u *url.URL) { u.Path = "/postgres" }), "permission denied", false},
		{edited(func(u *url.URL) { u.RawQuery = "sslmode=require" }), "refused TLS", false},
		{good + "&sslmod=require", "sslmod", false},
	} {
		err := connectError(t, test.url)
		if err == nil || IsOutage(err) != test.outage || !strings.Contains(err.Error(), test.cause) || strings.Contains(err.Error(), password) {
			t.Errorf("%s gives %v, and IsOutage is %t; want %q", test.url, err, IsOutage(err), test.cause)
		}
	}
}

func TestAMalformedURLIsRefusedWithoutItsPassword(t *testing.T) {
	for _, database := range []string{
		"postgres://bcp:hunter@hunter@127.0.0.1/bcp",
		"postgres://bcp:hunter/hunter@127.0.0.1/bcp",
		"postgres://bcp:12/hunter@127.0.0.1/bcp",
		"postgres://bcp:12?hunter=@127.0.0.1/bcp",
		"postgres://bcp:12#hunter@127.0.0.1/bcp",
		"postgres://bcp:hunter%@127.0.0.1/bcp",
		"postgres://bcp:hunter@127.0.0.1:port/bcp",
		"postgres://bcp:hunter@127.0.0.1/bcp?sslmode=yes",
		"postgres://bcp:hunter@127.0.0.1/bcp?pool_max_conns=1",
		"postgres:/bcp:hunter@127.0.0.1/bcp",
		"mysql://bcp:hunter@127.0.0.1/bcp",
		"host=127.0.0.1 user=bcp password=hunter",
	} {
		err := Check(database)
		if err == nil || strings.Contains(err.Error(), "hunter") || IsPostgres(database) && strings.Contains(Describe(database), "hunter") {
			t.Errorf("%s gives %v, and is described as %s", database, err, Describe(database))
		}
	}
}

func TestAURLIsTakenAsPeopleSaveIt(t *testing.T) {
	for _, database := range []string{
		"postgres://bcp:p%40ss@db.example:5432/shop", "postgresql://bcp@db.example/shop?password=x", "\uFEFF POSTGRES://bcp:x@db.example/shop \r\n",
	} {
		check(t, Check(database))
		equal(t, Describe(database), "postgres://db.example:5432/shop")
	}
}

func TestTheServersDefaultsCannotWeakenAWrite(t *testing.T) {
	testdb.OnlyPostgres(t)
	r := rigAt(t, testdb.New(t)+"&synchronous_commit=off&default_transaction_isolation=serializable")
	var settings string
	check(t, r.db.writer.QueryRowContext(t.Context(), `SELECT concat_ws(', ', current_setting('synchronous_commit'),
		current_setting('transaction_isolation'), current_setting('idle_in_transaction_session_timeout'))`).Scan(&settings))
	equal(t, settings, "on, read committed, 30s")
}

func TestIdleConnectionsAreClosedAsTheURLAsks(t *testing.T) {
	testdb.OnlyPostgres(t)
	r := rigAt(t, testdb.New(t)+"&pool_max_conn_idle_time=1ms")
	r.create("chk")
	waitUntil(t, "an idle connection to be closed", func() bool { return r.db.writer.Stats().MaxIdleTimeClosed > 0 })
}

func TestAPoolSettingThatWouldDoNothingIsRefused(t *testing.T) {
	const heeded = "postgres://bcp@127.0.0.1/bcp?pool_max_conns=4&pool_max_conn_lifetime=5m&pool_max_conn_idle_time=1m"
	check(t, Check(heeded))
	for name, value := range map[string]string{
		"pool_size": "5", "pool_min_conns": "1", "pool_min_idle_conns": "1", "pool_max_conn_lifetime_jitter": "1s", "pool_health_check_period": "1s", "pool_ping_timeout": "1s",
	} {
		if err := Check(heeded + "&" + name + "=" + value); err == nil || !strings.HasPrefix(err.Error(), name+" would have no effect") {
			t.Errorf("%s gives %v", name, err)
		}
	}
}

func TestASchemaOfItsOwnIsADatabaseOfItsOwn(t *testing.T) {
	public, _ := twoNodes(t)
	public.exec(`CREATE SCHEMA shop`)
	apart := rigAt(t, public.path+"&search_path=shop")
	check(t, apart.Commit(t.Context(), &Checkout{ID: "chk"}, Commit{DueAt: epoch}))
	equal(t, public.number(`SELECT (SELECT COUNT(*) FROM checkouts) + (SELECT COUNT(*) FROM river_job)`), 0)
	apart.wantRun(ReconcileJob{"loja", "chk", epoch.UnixMilli()})
}

type sharedText struct {
	mu   sync.Mutex
	text string
}

func (s *sharedText) Write(line []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.text += string(line)
	return len(line), nil
}

func (s *sharedText) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text
}

func TestTheQueueLogsItsFaultsButNotAnOutage(t *testing.T) {
	direct, _ := twoNodes(t)
	line, log := newRelay(t, direct.path), new(sharedText)
	db, err := Connect(t.Context(), line.url+"&application_name=cut", time.Now, slog.New(slog.NewTextHandler(log, nil)))
	check(t, err)
	ran := make(listener, 1)
	check(t, db.StartJobs(ran))
	defer func() { check(t, errors.Join(db.StopJobs(context.Background()), db.Close())) }()

	line.hangingUp.Store(true)
	waitUntil(t, "the queue to fail some times", func() bool {
		direct.exec(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'cut'`)
		return line.hungUp.Load() >= 6
	})
	direct.queueFor("loja", 1)
	line.hangingUp.Store(false)
	waitUntil(t, "a job after the outage", func() bool { return len(ran) == 1 })
	equal(t, log.String(), "")

	direct.exec(`ALTER TABLE river_job RENAME TO mislaid`)
	waitUntil(t, "a fault in the log", func() bool { return strings.Contains(log.String(), "does not exist") })
	direct.exec(`ALTER TABLE mislaid RENAME TO river_job`)
}
