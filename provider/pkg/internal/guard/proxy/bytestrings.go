package proxy

import (
	"context"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"google.golang.org/grpc"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/structpb"
)

// An engine and a plugin that are newer than the guard's SDK may agree to send a string that is not UTF-8 as an
// object with this signature, which that SDK refuses to decode. So inside the guard it is a text: the signature,
// and then the bytes in base64. Equal bytes stay equal.
const byteStringSig = "803fd3297a5875dc03ca845dda5d2a98"

// A recoding returns what stands for a value on the other side, or nil to leave it.
type recoding func(*structpb.Value) *structpb.Value

func bytesAsText(v *structpb.Value) *structpb.Value {
	fields := v.GetStructValue().GetFields()
	if fields[resource.SigKey].GetStringValue() != byteStringSig {
		return nil
	}
	return structpb.NewStringValue(byteStringSig + fields["value"].GetStringValue())
}

func textAsBytes(v *structpb.Value) *structpb.Value {
	encoded, ok := strings.CutPrefix(v.GetStringValue(), byteStringSig)
	if !ok || encoded == "" {
		return nil
	}
	return structpb.NewStructValue(&structpb.Struct{Fields: map[string]*structpb.Value{
		resource.SigKey: structpb.NewStringValue(byteStringSig), "value": structpb.NewStringValue(encoded),
	}})
}

func bytesFromEngine(ctx context.Context, request any, _ *grpc.UnaryServerInfo, guard grpc.UnaryHandler) (any, error) {
	recoding(bytesAsText).inPlace(request.(proto.Message))
	response, err := guard(ctx, request)
	if err != nil {
		return nil, recoding(textAsBytes).failure(err)
	}
	return recoding(textAsBytes).onCopyIfNeeded(response.(proto.Message)), nil
}

func bytesToPlugin(
	ctx context.Context, method string, request, response any, conn *grpc.ClientConn, call grpc.UnaryInvoker, opts ...grpc.CallOption,
) error {
	if err := call(ctx, method, recoding(textAsBytes).onCopyIfNeeded(request.(proto.Message)), response, conn, opts...); err != nil {
		return recoding(bytesAsText).failure(err)
	}
	recoding(bytesAsText).inPlace(response.(proto.Message))
	return nil
}

func (r recoding) inPlace(m proto.Message) {
	eachValue(m, func(v *structpb.Value) {
		if other := r(v); other != nil {
			v.Kind = other.Kind
		}
	})
}

func (r recoding) onCopyIfNeeded(m proto.Message) proto.Message {
	needed := false
	eachValue(m, func(v *structpb.Value) { needed = needed || r(v) != nil })
	if needed {
		m = proto.Clone(m)
		r.inPlace(m)
	}
	return m
}

func (r recoding) failure(err error) error {
	s := status.Convert(err).Proto()
	for _, detail := range s.GetDetails() {
		if m, unknown := detail.UnmarshalNew(); unknown == nil {
			if other := r.onCopyIfNeeded(m); other != m && detail.MarshalFrom(other) == nil {
				err = status.ErrorProto(s)
			}
		}
	}
	return err
}

func eachValue(m proto.Message, visit func(*structpb.Value)) {
	var descend func(*structpb.Value)
	descend = func(v *structpb.Value) {
		visit(v)
		for _, field := range v.GetStructValue().GetFields() {
			descend(field)
		}
		for _, item := range v.GetListValue().GetValues() {
			descend(item)
		}
	}
	m.ProtoReflect().Range(func(_ protoreflect.FieldDescriptor, field protoreflect.Value) bool {
		if inner, ok := field.Interface().(protoreflect.Message); ok {
			properties, _ := inner.Interface().(*structpb.Struct)
			for _, v := range properties.GetFields() {
				descend(v)
			}
		}
		return true
	})
}
