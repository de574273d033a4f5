package adapters

import "context"

// MemoryState is a State that is kept nowhere else. The zero value is empty.
type MemoryState struct {
	Data []byte
}

// Load implements State.
func (s *MemoryState) Load() []byte { return s.Data }

// Save implements State.
func (s *MemoryState) Save(_ context.Context, data []byte) error {
	s.Data = data
	return nil
}
