package woocommerce

import (
	"sync/atomic"
	"time"
)

// memo keeps something that the shop seldom changes. Callers that miss together
// each ask the shop, so that none waits on another's deadline.
type memo[T any] struct {
	kept atomic.Pointer[dated[T]]
}

type dated[T any] struct {
	value T
	until time.Time
}

func (m *memo[T]) get(now time.Time, lifetime time.Duration, load func() (T, error)) (T, error) {
	if kept := m.kept.Load(); kept != nil && now.Before(kept.until) {
		return kept.value, nil
	}
	value, err := load()
	if err == nil {
		m.kept.Store(&dated[T]{value, now.Add(lifetime)})
	}
	return value, err
}

// last is the value however old it is, or zero.
func (m *memo[T]) last() (value T) {
	if kept := m.kept.Load(); kept != nil {
		return kept.value
	}
	return value
}

func (m *memo[T]) forget() { m.kept.Store(nil) }
