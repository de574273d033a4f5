package backends

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"sync"
)

var portsGiven sync.Map

// FreePort finds a loopback port for a server that starts later. It is below the
// range from which systems give out ports, where an outgoing connection could
// take it in the meantime.
func FreePort() (int, error) {
	for range 100 {
		port := 15000 + rand.N(17000)
		if _, given := portsGiven.LoadOrStore(port, true); given {
			continue
		}
		if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			return port, listener.Close()
		}
	}
	return 0, errors.New("found no free port on 127.0.0.1")
}
