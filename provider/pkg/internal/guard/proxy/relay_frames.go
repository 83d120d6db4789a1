package proxy

import (
	"context"
	"errors"
	"io"
	"maps"
	"math"
	"net"
	"slices"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/encoding"
	grpcproto "google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"
)

// A Frame is one message, undecoded. It owns its buffers from when it is received until it is sent.
type Frame struct{ Data mem.BufferSlice }

type frameCodec struct{ encoding.CodecV2 }

func Codec() encoding.CodecV2 {
	return frameCodec{encoding.GetCodecV2(grpcproto.Name)}
}

func (c frameCodec) Marshal(v any) (mem.BufferSlice, error) {
	if f, ok := v.(*Frame); ok {
		return f.Data, nil
	}
	return c.CodecV2.Marshal(v)
}

func (c frameCodec) Unmarshal(data mem.BufferSlice, v any) error {
	if f, ok := v.(*Frame); ok {
		data.Ref() // gRPC frees its own reference on return.
		f.Data = data
		return nil
	}
	return c.CodecV2.Unmarshal(data, v)
}

func Forward(conn *grpc.ClientConn, method string, caller grpc.ServerStream) error {
	ctx, cancel := context.WithCancel(WithIncomingMetadata(caller.Context()))
	defer cancel()
	call, err := conn.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true, ClientStreams: true}, method)
	if err != nil {
		return err
	}

	go func() {
		for {
			var f Frame
			if err := caller.RecvMsg(&f); errors.Is(err, io.EOF) {
				_ = call.CloseSend() // It never fails.
				return
			} else if err != nil {
				cancel()
				return
			}
			if call.SendMsg(&f) != nil {
				return // RecvMsg below has the reason.
			}
		}
	}()

	// Without a header the call has ended, and RecvMsg says how.
	if header, _ := call.Header(); header != nil {
		if err := caller.SendHeader(withoutTransportKeys(header)); err != nil {
			return err
		}
	}
	for {
		var f Frame
		if err := call.RecvMsg(&f); err != nil {
			caller.SetTrailer(withoutTransportKeys(call.Trailer()))
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		}
		if err := caller.SendMsg(&f); err != nil {
			return err
		}
	}
}

func WithIncomingMetadata(ctx context.Context) context.Context {
	md, _ := metadata.FromIncomingContext(ctx)
	return metadata.NewOutgoingContext(ctx, withoutTransportKeys(md))
}

// withoutTransportKeys removes what gRPC itself writes on each leg. Error details travel in the status.
func withoutTransportKeys(md metadata.MD) metadata.MD {
	maps.DeleteFunc(md, func(key string, _ []string) bool {
		return strings.HasPrefix(key, ":") || slices.Contains([]string{"content-type", "user-agent", "grpc-accept-encoding", "grpc-status-details-bin"}, key)
	})
	return md
}

// Edit decodes the request of a unary call into m, and returns the call with that request still to be received.
// If change returns true, the request is then what it has left in m. Fields that m does not know are kept.
func Edit(call grpc.ServerStream, m proto.Message, change func() (bool, error)) (grpc.ServerStream, error) {
	var request Frame
	if err := call.RecvMsg(&request); err != nil {
		return nil, err
	}
	data := request.Data.Materialize()
	request.Data.Free()
	if err := proto.Unmarshal(data, m); err != nil {
		return nil, err
	}
	changed, err := change()
	if changed && err == nil {
		data, err = proto.Marshal(m)
	}
	return &rereadableCall{ServerStream: call, request: data}, err
}

func Peek(call grpc.ServerStream, m proto.Message) (grpc.ServerStream, error) {
	return Edit(call, m, func() (bool, error) { return false, nil })
}

type rereadableCall struct {
	grpc.ServerStream
	request  []byte
	received bool
}

func (r *rereadableCall) RecvMsg(m any) error {
	if r.received {
		return io.EOF
	}
	r.received = true
	return Codec().Unmarshal(mem.BufferSlice{mem.SliceBuffer(r.request)}, m)
}

// BeforeAnswer returns the call with a look at its answer, which is decoded into m. An error takes the answer's place.
func BeforeAnswer(call grpc.ServerStream, m proto.Message, look func() error) grpc.ServerStream {
	return callWithWatchedAnswer{call, m, look}
}

type callWithWatchedAnswer struct {
	grpc.ServerStream
	answer proto.Message
	look   func() error
}

func (w callWithWatchedAnswer) SendMsg(m any) error {
	if err := proto.Unmarshal(m.(*Frame).Data.Materialize(), w.answer); err != nil {
		return err
	}
	if err := w.look(); err != nil {
		return err
	}
	return w.ServerStream.SendMsg(m)
}

const (
	// The engine and the plugin have limits of their own, so a relay sets none.
	maxMessage = math.MaxInt32
	// A fixed window spares each call the pings with which gRPC measures a network.
	window = 16 << 20
)

func Dial(address string, opts ...grpc.DialOption) (*grpc.ClientConn, error) {
	return grpc.NewClient("passthrough:///"+address, append(opts,
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithNoProxy(),
		grpc.WithIdleTimeout(0),
		grpc.WithStaticStreamWindowSize(window),
		grpc.WithStaticConnWindowSize(window),
		grpc.WithDefaultCallOptions(grpc.ForceCodecV2(Codec()), grpc.MaxCallRecvMsgSize(maxMessage)),
	)...)
}

func NewServer(handler grpc.StreamHandler) *grpc.Server {
	return grpc.NewServer(
		grpc.UnknownServiceHandler(handler),
		grpc.ForceServerCodecV2(Codec()),
		grpc.MaxRecvMsgSize(maxMessage),
		grpc.StaticStreamWindowSize(window),
		grpc.StaticConnWindowSize(window),
		grpc.NumStreamWorkers(8), // A worker keeps the stack that decoding has grown.
	)
}

func Listen(server *grpc.Server) (*net.TCPAddr, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	go func() { _ = server.Serve(listener) }() // The caller reports a connection that fails.
	return listener.Addr().(*net.TCPAddr), nil
}
