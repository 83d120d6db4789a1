package journal

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
)

// A log has the steps of a run in one order. It is a file in the engine's private folder, to which every process appends
// its lines, and which outlasts them. Properties may hold secrets, so they stay in the memory of the process that saw
// them, which serves them on loopback.
type log struct {
	openFileOnce func() error
	file         *os.File

	mu sync.Mutex
	// unread is for a process on its own, and offset for the file.
	unread []entry
	offset int64
	held   map[string][]byte
}

type entry struct {
	stack.Step
	URL string `json:",omitempty"`

	properties []byte
}

// incompleteSuffix is what the file is renamed to when it lacks a step. That works on a full disk too.
const incompleteSuffix = ".incomplete"

var loopback = &http.Client{Transport: &http.Transport{}, Timeout: time.Minute}

func newLog(folder func() (string, error)) *log {
	l := &log{held: map[string][]byte{}}
	l.openFileOnce = sync.OnceValue(func() error {
		dir, err := folder()
		if dir != "" && err == nil {
			l.file, err = os.OpenFile(filepath.Join(dir, "steps"), os.O_CREATE|os.O_RDWR|os.O_APPEND, 0o600)
		}
		if err != nil {
			return fmt.Errorf("this run's plugins have no temporary folder to share their steps in: %w", err)
		}
		return nil
	})
	return l
}

func (l *log) append(step stack.Step, properties []byte) {
	if l.openFileOnce() != nil {
		return // Nor can any other process have joined, so none can read.
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	e := entry{Step: step, properties: properties}
	if l.file == nil {
		l.unread = append(l.unread, e)
		return
	}
	var err error
	if properties != nil {
		e.URL, err = l.serveProperties(properties)
	}
	if cmp.Or(err, json.NewEncoder(l.file).Encode(e)) != nil {
		_ = os.Rename(l.file.Name(), l.file.Name()+incompleteSuffix) // If it is gone, reading fails as well.
	}
}

var served = http.NewServeMux()

var listenOnce = sync.OnceValues(func() (net.Listener, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err == nil {
		server := &http.Server{Handler: served, ReadHeaderTimeout: time.Minute}
		go func() { _ = server.Serve(listener) }() // Whoever asks in vain reports that.
	}
	return listener, err
})

// serveProperties returns the address of the properties. Only those who can read the file know it.
func (l *log) serveProperties(properties []byte) (string, error) {
	listener, err := listenOnce()
	if err != nil {
		return "", err
	}
	path := "/" + rand.Text()
	served.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(properties) })
	url := "http://" + listener.Addr().String() + path
	l.held[url] = properties
	return url, nil
}

func (l *log) fetch(e *entry) error {
	l.mu.Lock()
	if own, ok := l.held[e.URL]; ok {
		e.properties = own
	}
	l.mu.Unlock()
	if e.URL == "" || e.properties != nil {
		return nil
	}
	resp, err := loopback.Get(e.URL)
	if err != nil {
		return err
	}
	defer func() { _ = resp.Body.Close() }()
	body, err := io.ReadAll(resp.Body)
	if err != nil || resp.StatusCode != http.StatusOK {
		return cmp.Or(err, errors.New(resp.Status))
	}
	e.properties = body
	return nil
}

func (l *log) read() (entries []entry, _ error) {
	if err := l.openFileOnce(); err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.file == nil {
		entries, l.unread = l.unread, nil
		return entries, nil
	}
	text, err := io.ReadAll(io.NewSectionReader(l.file, l.offset, math.MaxInt64-l.offset))
	text = text[:bytes.LastIndexByte(text, '\n')+1] // A line that is being written belongs to a call that has not returned.
	l.offset += int64(len(text))
	for line := range bytes.Lines(text) {
		var e entry
		err = cmp.Or(err, json.Unmarshal(line, &e))
		entries = append(entries, e)
	}
	if err != nil || !l.isWhole() {
		return nil, fmt.Errorf("some of this run's steps are missing from %s", l.file.Name())
	}
	return entries, nil
}

func (l *log) isWhole() bool {
	opened, openedErr := l.file.Stat()
	named, namedErr := os.Stat(l.file.Name())
	_, markerErr := os.Stat(l.file.Name() + incompleteSuffix)
	return openedErr == nil && namedErr == nil && os.SameFile(opened, named) && markerErr != nil
}
