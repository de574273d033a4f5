package postgres

import (
	"regexp"
	"testing"
)

// localLines are pg_dump's comments, psql's commands, and timeouts, which not every server knows.
var localLines = regexp.MustCompile(`(?m)^(--.*|\\.*|SET \w+_timeout .*|)\n`)

// Dump writes the database at one of the server's URLs as SQL that any client can run.
func (s *Server) Dump(t testing.TB, url string) string {
	t.Helper()
	command, err := s.command("pg_dump", "--inserts", "--no-owner", "--no-privileges", url)
	var dump []byte
	if err == nil {
		dump, err = command.Output()
	}
	if err != nil {
		t.Fatal("pg_dump: ", err)
	}
	return localLines.ReplaceAllString(string(dump), "")
}
