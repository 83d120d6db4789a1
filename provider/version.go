package provider

// Version is shared by the plugin, the SDKs and the holdfast command. The SDKs are committed with
// it, so a plain `go build` must give the same, and a release's tag must match it.
//
// Majors start at 100 because the plugin shares its name with the official one. No official
// release has such a number, and Pulumi runs the highest installed version when a program names
// none. See docs/install.md.
var Version = "100.3.0"
