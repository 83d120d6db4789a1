// Package service stands in for Pulumi Cloud, for one stack. It has the calls that the CLI makes for that, keeps the state
// in memory, takes any token, and leaves secrets as the CLI has encoded them.
//
// What sets the real service apart from a file is what an export shows in the middle of an update:
//
//   - If the CLI offers to journal, as it does by default, the state from before the update.
//   - Otherwise the latest checkpoint, less its pending operations.
//
// In both cases it asks the CLI for whole checkpoints. It replays no journal.
package service

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
)

// Organization is the user's own, and the only one.
const Organization = "organization"

type object = map[string]any

// A Service is safe for concurrent use.
type Service struct {
	*httptest.Server
	project, stack string

	mu      sync.Mutex
	state   json.RawMessage
	history []apitype.UpdateInfo
	updates []*update
	// running is the update that has the stack to itself.
	running *update
}

type update struct {
	apitype.UpdateProgramRequest
	kind       apitype.UpdateKind
	journaling bool
	checkpoint json.RawMessage
}

// Start serves an empty stack on loopback until the test ends.
func Start(t testing.TB, project, stack string) *Service {
	s := &Service{project: project, stack: stack, state: json.RawMessage(`{"version": 3, "deployment": {}}`)}
	mux, own := http.NewServeMux(), "/api/stacks/"+Organization+"/"+project+"/"+stack
	nothing := func(*http.Request, []byte) (any, error) { return object{}, nil }
	for pattern, handle := range map[string]handler{
		"GET /api/capabilities": nothing,
		"GET /api/user": func(*http.Request, []byte) (any, error) {
			return object{"githubLogin": Organization, "organizations": []any{}}, nil
		},
		"GET /api/user/stacks": func(*http.Request, []byte) (any, error) { return object{"stacks": []any{s.summary()}}, nil },

		"GET " + own:                                func(*http.Request, []byte) (any, error) { return s.summary(), nil },
		"GET " + own + "/export":                    func(*http.Request, []byte) (any, error) { return s.state, nil },
		"GET " + own + "/updates":                   func(*http.Request, []byte) (any, error) { return object{"updates": s.history}, nil },
		"PATCH " + own + "/tags":                    nothing,
		"POST " + own + "/import":                   s.replaceState,
		"POST " + own + "/encrypt":                  echo("plaintext", "ciphertext"),
		"POST " + own + "/decrypt":                  echo("ciphertext", "plaintext"),
		"POST " + own + "/batch-decrypt":            decryptAll,
		"POST " + own + "/{kind}":                   s.create,
		"POST " + own + "/{kind}/{id}":              s.onUpdate(s.begin),
		"GET " + own + "/{kind}/{id}":               func(*http.Request, []byte) (any, error) { return object{"status": "succeeded"}, nil },
		"PATCH " + own + "/{kind}/{id}/checkpoint":  s.onUpdate(s.save),
		"POST " + own + "/{kind}/{id}/complete":     s.onUpdate(s.end),
		"POST " + own + "/{kind}/{id}/cancel":       s.onUpdate(s.end),
		"POST " + own + "/{kind}/{id}/events/batch": nothing,
	} {
		mux.HandleFunc(pattern, s.serve(handle))
	}
	mux.HandleFunc("/", s.serve(func(*http.Request, []byte) (any, error) { return nil, errNotFound }))
	s.Server = httptest.NewServer(mux)
	t.Cleanup(s.Close)
	return s
}

// State returns what an export would.
func (s *Service) State() []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state
}

var (
	errNotFound = &apitype.ErrorResponse{Code: http.StatusNotFound, Message: "not found"}
	errBusy     = &apitype.ErrorResponse{Code: http.StatusConflict, Message: "Another update is currently in progress."}
)

type handler func(req *http.Request, body []byte) (answer any, _ error)

func (s *Service) serve(handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, req *http.Request) {
		var answer any
		body, err := read(req)
		s.mu.Lock()
		defer s.mu.Unlock()
		if err == nil {
			answer, err = handle(req, body)
		}
		if err != nil {
			failure := &apitype.ErrorResponse{Code: http.StatusBadRequest, Message: err.Error()}
			errors.As(err, &failure)
			w.WriteHeader(failure.Code)
			answer = failure
		}
		_ = json.NewEncoder(w).Encode(answer) // The CLI may have been killed.
	}
}

func read(req *http.Request) ([]byte, error) {
	if req.Header.Get("Content-Encoding") != "gzip" {
		return io.ReadAll(req.Body)
	}
	unzipped, err := gzip.NewReader(req.Body)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(unzipped)
}

func (s *Service) summary() object {
	active := ""
	if s.running != nil {
		active = strconv.Itoa(slices.Index(s.updates, s.running))
	}
	return object{"orgName": Organization, "projectName": s.project, "stackName": s.stack, "activeUpdate": active, "version": len(s.history)}
}

func echo(from, to string) handler {
	return func(_ *http.Request, body []byte) (any, error) {
		var fields object
		err := json.Unmarshal(body, &fields)
		return object{to: fields[from]}, err
	}
}

func decryptAll(_ *http.Request, body []byte) (any, error) {
	var asked struct{ Ciphertexts []string }
	err := json.Unmarshal(body, &asked)
	plain := object{}
	for _, text := range asked.Ciphertexts {
		plain[text] = text
	}
	return object{"plaintexts": plain}, err
}

func (s *Service) replaceState(_ *http.Request, body []byte) (any, error) {
	if s.running != nil {
		return nil, errBusy
	}
	s.state = body
	return object{"updateId": "import"}, nil
}

func (s *Service) create(req *http.Request, body []byte) (any, error) {
	u := &update{kind: apitype.UpdateKind(req.PathValue("kind"))}
	if !slices.Contains([]apitype.UpdateKind{apitype.UpdateUpdate, apitype.PreviewUpdate, apitype.RefreshUpdate, apitype.DestroyUpdate}, u.kind) {
		return nil, errNotFound
	}
	s.updates = append(s.updates, u)
	return object{"updateID": strconv.Itoa(len(s.updates) - 1)}, json.Unmarshal(body, &u.UpdateProgramRequest)
}

func (s *Service) onUpdate(handle func(*update, []byte) (any, error)) handler {
	return func(req *http.Request, body []byte) (any, error) {
		if req.PathValue("kind") == "decrypt" {
			return object{}, nil // The CLI logs that it has shown a secret.
		}
		at, err := strconv.Atoi(req.PathValue("id"))
		if err != nil || at >= len(s.updates) {
			return nil, errNotFound
		}
		return handle(s.updates[at], body)
	}
}

func (s *Service) begin(u *update, body []byte) (any, error) {
	var offer apitype.StartUpdateRequest
	err := json.Unmarshal(body, &offer)
	if u.kind != apitype.PreviewUpdate && !u.Options.DryRun {
		if s.running != nil {
			return nil, errBusy
		}
		s.running, u.journaling = u, offer.JournalVersion > 0
	}
	return apitype.StartUpdateResponse{Version: len(s.history) + 1, Token: "token", TokenExpiration: time.Now().Add(time.Hour).Unix()}, err
}

func (s *Service) save(u *update, body []byte) (any, error) {
	var checkpoint struct {
		Version    int                        `json:"version"`
		Features   []string                   `json:"features,omitempty"`
		Deployment map[string]json.RawMessage `json:"deployment"`
	}
	err := json.Unmarshal(body, &checkpoint)
	if err == nil {
		u.checkpoint, err = json.Marshal(checkpoint)
	}
	if err == nil && !u.journaling {
		delete(checkpoint.Deployment, "pending_operations")
		s.state, err = json.Marshal(checkpoint)
	}
	return object{}, err
}

func (s *Service) end(u *update, _ []byte) (any, error) {
	if s.running != u {
		return object{}, nil
	}
	if u.checkpoint != nil {
		s.state = u.checkpoint
	}
	s.running = nil
	s.history = slices.Insert(s.history, 0, apitype.UpdateInfo{Kind: u.kind, Message: u.Metadata.Message, Version: len(s.history) + 1})
	return object{}, nil
}
