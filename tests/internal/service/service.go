// Package service stands in for Pulumi Cloud, for one project. It has the calls that the CLI makes for that, keeps the state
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
	project string

	mu     sync.Mutex
	stacks map[string]*stack
}

type stack struct {
	project, name string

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

// Start serves a project with one empty stack on loopback until the test ends.
func Start(t testing.TB, project, name string) *Service {
	s := &Service{project: project, stacks: map[string]*stack{}}
	s.add(name)
	mux, stacks := http.NewServeMux(), "/api/stacks/"+Organization+"/"+project
	own := stacks + "/{stack}"
	nothing := func(*stack, *http.Request, []byte) (any, error) { return object{}, nil }
	for pattern, handle := range map[string]handler{
		"GET /api/capabilities": nothing,
		"GET /api/user": func(*stack, *http.Request, []byte) (any, error) {
			return object{"githubLogin": Organization, "organizations": []any{}}, nil
		},
		"GET /api/user/stacks": s.list,
		"POST " + stacks:       s.initStack,

		"GET " + own:                                func(s *stack, _ *http.Request, _ []byte) (any, error) { return s.summary(), nil },
		"GET " + own + "/export":                    func(s *stack, _ *http.Request, _ []byte) (any, error) { return s.state, nil },
		"GET " + own + "/updates":                   func(s *stack, _ *http.Request, _ []byte) (any, error) { return object{"updates": s.history}, nil },
		"PATCH " + own + "/tags":                    nothing,
		"POST " + own + "/import":                   (*stack).replaceState,
		"POST " + own + "/encrypt":                  echo("plaintext", "ciphertext"),
		"POST " + own + "/decrypt":                  echo("ciphertext", "plaintext"),
		"POST " + own + "/batch-decrypt":            decryptAll,
		"POST " + own + "/{kind}":                   (*stack).create,
		"POST " + own + "/{kind}/{id}":              onUpdate((*stack).begin),
		"GET " + own + "/{kind}/{id}":               func(*stack, *http.Request, []byte) (any, error) { return object{"status": "succeeded"}, nil },
		"PATCH " + own + "/{kind}/{id}/checkpoint":  onUpdate((*stack).save),
		"POST " + own + "/{kind}/{id}/complete":     onUpdate((*stack).end),
		"POST " + own + "/{kind}/{id}/cancel":       onUpdate((*stack).end),
		"POST " + own + "/{kind}/{id}/events/batch": nothing,
	} {
		mux.HandleFunc(pattern, s.serve(handle))
	}
	mux.HandleFunc("/", s.serve(func(*stack, *http.Request, []byte) (any, error) { return nil, errNotFound }))
	s.Server = httptest.NewServer(mux)
	t.Cleanup(s.Close)
	return s
}

func (s *Service) add(name string) {
	s.stacks[name] = &stack{project: s.project, name: name, state: json.RawMessage(`{"version": 3, "deployment": {}}`)}
}

func (s *Service) initStack(_ *stack, _ *http.Request, body []byte) (any, error) {
	var asked apitype.CreateStackRequest
	err := json.Unmarshal(body, &asked)
	s.add(asked.StackName)
	return object{}, err
}

func (s *Service) list(*stack, *http.Request, []byte) (any, error) {
	var all []any
	for _, each := range s.stacks {
		all = append(all, each.summary())
	}
	return object{"stacks": all}, nil
}

// State returns what an export would.
func (s *Service) State(name string) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stacks[name].state
}

var (
	errNotFound = &apitype.ErrorResponse{Code: http.StatusNotFound, Message: "not found"}
	errBusy     = &apitype.ErrorResponse{Code: http.StatusConflict, Message: "Another update is currently in progress."}
)

// A handler gets the stack that the path names, if it names one.
type handler func(s *stack, req *http.Request, body []byte) (answer any, _ error)

func (s *Service) serve(handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, req *http.Request) {
		var answer any
		body, err := read(req)
		s.mu.Lock()
		defer s.mu.Unlock()
		named := s.stacks[req.PathValue("stack")]
		if named == nil && req.PathValue("stack") != "" {
			err = errNotFound
		}
		if err == nil {
			answer, err = handle(named, req, body)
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

func (s *stack) summary() object {
	active := ""
	if s.running != nil {
		active = strconv.Itoa(slices.Index(s.updates, s.running))
	}
	return object{"orgName": Organization, "projectName": s.project, "stackName": s.name, "activeUpdate": active, "version": len(s.history)}
}

func echo(from, to string) handler {
	return func(_ *stack, _ *http.Request, body []byte) (any, error) {
		var fields object
		err := json.Unmarshal(body, &fields)
		return object{to: fields[from]}, err
	}
}

func decryptAll(_ *stack, _ *http.Request, body []byte) (any, error) {
	var asked struct{ Ciphertexts []string }
	err := json.Unmarshal(body, &asked)
	plain := object{}
	for _, text := range asked.Ciphertexts {
		plain[text] = text
	}
	return object{"plaintexts": plain}, err
}

func (s *stack) replaceState(_ *http.Request, body []byte) (any, error) {
	if s.running != nil {
		return nil, errBusy
	}
	s.state = body
	return object{"updateId": "import"}, nil
}

func (s *stack) create(req *http.Request, body []byte) (any, error) {
	u := &update{kind: apitype.UpdateKind(req.PathValue("kind"))}
	if !slices.Contains([]apitype.UpdateKind{apitype.UpdateUpdate, apitype.PreviewUpdate, apitype.RefreshUpdate, apitype.DestroyUpdate}, u.kind) {
		return nil, errNotFound
	}
	s.updates = append(s.updates, u)
	return object{"updateID": strconv.Itoa(len(s.updates) - 1)}, json.Unmarshal(body, &u.UpdateProgramRequest)
}

func onUpdate(handle func(*stack, *update, []byte) (any, error)) handler {
	return func(s *stack, req *http.Request, body []byte) (any, error) {
		if req.PathValue("kind") == "decrypt" {
			return object{}, nil // The CLI logs that it has shown a secret.
		}
		at, err := strconv.Atoi(req.PathValue("id"))
		if err != nil || at >= len(s.updates) {
			return nil, errNotFound
		}
		return handle(s, s.updates[at], body)
	}
}

func (s *stack) begin(u *update, body []byte) (any, error) {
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

func (s *stack) save(u *update, body []byte) (any, error) {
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

func (s *stack) end(u *update, _ []byte) (any, error) {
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
