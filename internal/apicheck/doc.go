// Package apicheck has only tests. They hold the Go API to testdata/api.txt, which lists all
// that docs/architecture.md promises. To promise more:
//
//	go test ./internal/apicheck -promise
package apicheck
