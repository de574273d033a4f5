package main

import (
	"bytes"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/prometheus/procfs"

	"github.com/caddybcp/caddy-bcp/internal/demo/backends"
)

// server is one Caddy process.
type server struct {
	url, admin string
	// file is its Caddyfile, and with ".log" its log.
	file    string
	process *exec.Cmd
	beside  []io.Closer
}

func (l *lab) start(caddyfile func(*server) (string, error)) (*server, error) {
	port, portErr := backends.FreePort()
	admin, adminErr := backends.FreePort()
	s := &server{url: fmt.Sprint("http://127.0.0.1:", port), admin: fmt.Sprint("127.0.0.1:", admin), file: filepath.Join(l.dir, fmt.Sprint("Caddyfile.", port))}
	text, err := caddyfile(s)
	if err := errors.Join(portErr, adminErr, err, os.WriteFile(s.file, []byte(text), 0o600)); err != nil {
		return nil, err
	}
	l.servers = append(l.servers, s)
	return s, l.launch(s)
}

func (l *lab) launch(s *server) error {
	log, err := os.Create(s.file + ".log")
	if err != nil {
		return err
	}
	defer log.Close()
	process := exec.Command(l.caddy, "run", "--config", s.file, "--adapter", "caddyfile")
	process.Stderr, process.Env = log, append(os.Environ(), "XDG_DATA_HOME="+l.dir, "XDG_CONFIG_HOME="+l.dir)
	if err := process.Start(); err != nil {
		return err
	}
	s.process = process
	for giveUp := time.Now().Add(time.Minute); time.Now().Before(giveUp) && l.ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		if written, _ := os.ReadFile(log.Name()); bytes.Contains(written, []byte("serving initial configuration")) {
			return nil
		} else if bytes.Contains(written, []byte("\nError: ")) {
			return fmt.Errorf("caddy did not start: %s", written)
		}
	}
	return errors.New("caddy did not start in a minute")
}

func (s *server) halt() {
	if s.process != nil {
		_ = s.process.Process.Signal(os.Interrupt)
		_ = s.process.Wait()
		s.process = nil
	}
}

func (s *server) stop() {
	s.halt()
	for _, closer := range s.beside {
		_ = closer.Close()
	}
}

// cpuOf is the user and system time that processes have had.
func cpuOf(pids ...int) (spent time.Duration, _ error) {
	for _, pid := range pids {
		process, err := procfs.NewProc(pid)
		if err != nil {
			return 0, err
		}
		stat, err := process.Stat()
		if err != nil {
			return 0, err
		}
		spent += time.Duration(stat.CPUTime() * float64(time.Second))
	}
	return spent, nil
}

// memory is in bytes. Resident includes the binary's own pages, and Private does not.
type memory struct{ resident, peak, private uint64 }

func (s *server) memory() (memory, error) {
	process, err := procfs.NewProc(s.process.Process.Pid)
	if err != nil {
		return memory{}, err
	}
	status, err := process.NewStatus()
	return memory{status.VmRSS, status.VmHWM, status.RssAnon}, err
}

// allocated is all the bytes that Go's runtime has ever given out.
func (s *server) allocated() (uint64, error) {
	var vars struct {
		Memory struct{ TotalAlloc uint64 } `json:"memstats"`
	}
	body, err := fetch("http://"+s.admin+"/debug/vars", nil)
	if err == nil {
		err = json.Unmarshal(body, &vars)
	}
	return vars.Memory.TotalAlloc, err
}

// liveHeap collects the garbage first, twice for what pools hold. The profile's own figure is read
// before the profile is written, which leaves more garbage the longer the process has run.
func (s *server) liveHeap() (live uint64, err error) {
	var profile []byte
	for range 2 {
		if profile, err = fetch("http://"+s.admin+"/debug/pprof/heap?gc=1&debug=1", nil); err != nil {
			return 0, err
		}
	}
	_, figure, _ := bytes.Cut(profile, []byte("\n# HeapAlloc = "))
	_, err = fmt.Sscan(string(figure), &live)
	return live, err
}

// fetch is a GET or, with a payload, a POST of JSON.
func fetch(address string, payload any) (body []byte, err error) {
	var response *http.Response
	if payload == nil {
		response, err = http.Get(address)
	} else if body, err = json.Marshal(payload); err == nil {
		response, err = http.Post(address, "application/json", bytes.NewReader(body))
	}
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(response.Body); err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s: %.500s", address, response.Status, body)
	}
	return body, err
}
