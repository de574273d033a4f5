package negotiation

import (
	"maps"
	"sync"
	"time"

	"github.com/dgraph-io/ristretto/v2"
)

// A shelf keeps records by their keys.
type shelf interface {
	// load returns the empty record for a key that is not known.
	load(key string) *record
	save(key string, known *record)
}

// boundedShelf drops the least wanted records to stay within its size.
type boundedShelf struct {
	// closing keeps close from a fetch that is ending, which ristretto forbids.
	closing sync.RWMutex
	records *ristretto.Cache[string, *record]
}

func newBoundedShelf(bytes int) (*boundedShelf, error) {
	records, err := ristretto.NewCache(&ristretto.Config[string, *record]{
		NumCounters: int64(bytes / 200), // ten for each profile that fits
		MaxCost:     int64(bytes),
		BufferItems: 64,
	})
	return &boundedShelf{records: records}, err
}

func (s *boundedShelf) load(key string) *record {
	s.closing.RLock()
	defer s.closing.RUnlock()
	if known, found := s.records.Get(key); found {
		return known
	}
	return &record{}
}

func (s *boundedShelf) save(key string, known *record) {
	s.closing.RLock()
	defer s.closing.RUnlock()
	// Ristretto makes room for a new key only, not for a value that has grown.
	// Whoever misses the record meanwhile joins the flight that is saving it.
	if old, found := s.records.Get(key); found && known.footprint() > old.footprint() {
		s.records.Del(key)
	}
	s.records.Set(key, known, int64(len(key)+known.footprint()))
	s.records.Wait()
}

func (s *boundedShelf) close() {
	s.closing.Lock()
	defer s.closing.Unlock()
	s.records.Close()
}

// keptShelf drops a record only once it is of no more use.
type keptShelf struct {
	now     func() time.Time
	mu      sync.RWMutex
	records map[string]*record
}

func (s *keptShelf) load(key string) *record {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if known, found := s.records[key]; found {
		return known
	}
	return &record{}
}

func (s *keptShelf) save(key string, known *record) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.now()
	maps.DeleteFunc(s.records, func(_ string, other *record) bool { return other.spent(now) })
	s.records[key] = known
}
