package store

import "context"

func (l listener) Alert(_ context.Context, job AlertJob) error { l <- job; return nil }
