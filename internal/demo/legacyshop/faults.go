package legacyshop

import "net/http"

// operation names an API call that can be made to fail.
type operation string

const (
	opCatalog  operation = "catalog"
	opQuote    operation = "quote"
	opPlace    operation = "place"
	opFind     operation = "find"
	opOrder    operation = "order"
	opMarkPaid operation = "mark_paid"
	opCancel   operation = "cancel"
)

type faultMode string

const (
	noFault        faultMode = ""
	faultError     faultMode = "error"
	faultDropReply faultMode = "drop_reply"
	faultHang      faultMode = "hang"
)

var (
	operations = []operation{opQuote, opPlace, opFind, opOrder, opMarkPaid, opCancel, opCatalog}
	faultModes = []faultMode{faultError, faultDropReply, faultHang}
)

// fault makes the next calls of an operation fail.
type fault struct {
	Operation operation `json:"operation"`
	Mode      faultMode `json:"mode"`
	Times     int       `json:"times"`
}

func (s *Shop) nextFault(op operation) faultMode {
	s.mu.Lock()
	defer s.mu.Unlock()
	armed := s.faults[op]
	if armed.Times == 0 {
		return noFault
	}
	armed.Times--
	s.faults[op] = armed
	return armed.Mode
}

// answer runs a call and sends its reply, as far as the fault lets it.
func (s *Shop) answer(w http.ResponseWriter, r *http.Request, mode faultMode, run func() any) {
	if mode == faultError {
		writeJSON(w, http.StatusServiceUnavailable, refuse(errUnavailable))
		return
	}
	reply := run()
	if mode == noFault {
		writeJSON(w, http.StatusOK, reply)
		return
	}
	if mode == faultHang {
		select {
		case <-r.Context().Done():
		case <-s.open.Done():
		}
	}
	// Returning would send an empty 200; this closes the connection in silence.
	panic(http.ErrAbortHandler)
}
