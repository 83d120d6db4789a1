// Command relay stands in for a plugin. It runs $RELAY_PLUGIN, and copies the bytes between it and the engine
// without a look at them. That is the least that a proxy can cost.
package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
)

func main() {
	runtime.GOMAXPROCS(1) // as in the proxy
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)

	plugin := exec.Command(os.Getenv("RELAY_PLUGIN"), os.Args[1:]...)
	plugin.Stderr = os.Stderr
	stdout, err := plugin.StdoutPipe()
	if err != nil {
		return err
	}
	if err := plugin.Start(); err != nil {
		return err
	}
	go func() { _ = plugin.Process.Signal(<-interrupts) }()
	var port int
	_, portErr := fmt.Fscanln(stdout, &port)
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err := errors.Join(portErr, err); err != nil {
		return err
	}
	go serve(listener, port)
	_, own, _ := net.SplitHostPort(listener.Addr().String())
	fmt.Println(own)
	_ = plugin.Wait() // It ends by a signal.
	return nil
}

func serve(listener net.Listener, port int) {
	for {
		engine, acceptErr := listener.Accept()
		plugin, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", port))
		if err := errors.Join(acceptErr, err); err != nil {
			log.Fatal(err)
		}
		go pass(engine, plugin)
		go pass(plugin, engine)
	}
}

func pass(to, from net.Conn) {
	_, _ = io.Copy(to, from) // Either end reports its own failure.
	_ = to.Close()
}
