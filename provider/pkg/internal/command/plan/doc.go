// Package plan reads the output of `pulumi preview --json`, and says what that run would destroy.
//
// [Read] takes both forms, the single document and the stream of events, and refuses a preview that
// failed or that it cannot fully account for. [Preview.Check] turns one into a report.
package plan
