package policy

type condition struct{}
