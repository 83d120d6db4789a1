package proxy

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/process"
)

const interruptGrace = 5 * time.Second

type Plugin struct {
	// Conn is nil if the process ended, or printed something else, before it named its port.
	Conn *grpc.ClientConn

	supervisor *process.Supervisor
	stdout     io.Reader
	port       string
}

// portLine allows for the progress marks that .NET prints around the port, as the engine does.
var portLine = regexp.MustCompile(`^(?:\s|\x1b]9;4;[03];\x1b\\)*\+?(\d+)(?:\s|\x1b]9;4;[03];\x1b\\)*$`)

func StartPlugin(path string, args []string, opts ...grpc.DialOption) (*Plugin, error) {
	// A call is a chain of hand-overs between goroutines, and with a second processor each wakes a thread. This is
	// no variable, which the plugin would inherit.
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(400) // A shim keeps a few megabytes, and would collect every few resources.
	// StdoutPipe would close the pipe when the plugin ends, and lose its last words.
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(path, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, w, os.Stderr
	stdout := bufio.NewReader(r)
	p := &Plugin{supervisor: process.NewSupervisor(), stdout: stdout}
	if err := errors.Join(p.supervisor.Start(cmd), w.Close()); err != nil {
		p.supervisor.ReleaseSignals()
		return nil, err
	}
	go func() {
		<-EngineGone()
		p.Stop()
	}()

	line, err := stdout.ReadString('\n')
	port := portLine.FindStringSubmatch(line)
	if err != nil || port == nil {
		if line != "" { // An engine that reads ports more freely must not connect to the plugin directly.
			p.stdout = io.MultiReader(strings.NewReader("not a port: "+line), stdout)
		}
		return p, nil
	}
	p.port = port[1]
	if p.Conn, err = Dial("127.0.0.1:"+p.port, opts...); err != nil {
		p.Stop()
		return nil, err
	}
	p.Conn.Connect()
	return p, nil
}

func (p *Plugin) Stop() {
	p.supervisor.InterruptThenKill(interruptGrace)
	p.supervisor.ReleaseSignals()
}

func (p *Plugin) Wait() int {
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		_, _ = io.Copy(os.Stdout, p.stdout) // It fails only when the engine has stopped listening.
	}()
	code := p.supervisor.Wait()
	forAtMostASecond(func() { <-drained }) // A process that the plugin left behind may hold its output open.
	return code
}

// Serve answers the engine with handler until the plugin ends, and returns its exit code. If it named no port, the
// engine gets none either, and knows how to report that.
func (p *Plugin) Serve(handler grpc.StreamHandler) (int, error) {
	defer p.Stop()
	if p.Conn == nil {
		return p.Wait(), nil
	}
	return announcePortAndServe(handler, p.Wait)
}

func (p *Plugin) ServeDirectly() (int, error) {
	defer p.Stop()
	p.stdout = io.MultiReader(strings.NewReader(p.port+"\n"), p.stdout)
	return p.Wait(), nil
}

func announcePortAndServe(handler grpc.StreamHandler, wait func() int) (int, error) {
	server := NewServer(handler)
	address, err := Listen(server)
	if err == nil {
		_, err = fmt.Println(address.Port)
	}
	if err != nil {
		return 1, err
	}
	defer forAtMostASecond(server.GracefulStop) // The last answers are still on their way.
	return wait(), nil
}

func forAtMostASecond(wait func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		wait()
	}()
	select {
	case <-done:
	case <-time.After(time.Second):
	}
}

var parent = os.Getppid()

// EngineGone returns a channel that is closed if the engine dies. It starts each plugin in a process
// group of its own, so nothing else would end ours.
var EngineGone = sync.OnceValue(func() <-chan struct{} {
	gone := make(chan struct{})
	go func() {
		defer close(gone)
		for os.Getppid() == parent {
			time.Sleep(200 * time.Millisecond)
		}
	}()
	return gone
})
