// Command release builds what a release holds, with nothing but Go. Run it from the root of the
// repository.
//
//	release notices           write each program's third-party notices, for GoReleaser
//	release archives VERSION  write this machine's archives and their checksums into dist/
//
// The archives have the same names and files as those of .goreleaser.yml.
package main

import (
	"log"
	"os"
	"path/filepath"
)

// programs are the folders under provider/cmd that ship, each in an archive of its own.
var programs = []string{"pulumi-resource-openstack", "holdfast"}

func packageOf(program string) string { return "./provider/cmd/" + program }

// stageOf is where a program's files wait to be packed.
func stageOf(program string) string { return filepath.Join(".cache", "release", program) }

func main() {
	log.SetFlags(0)
	log.SetPrefix("release: ")

	var err error
	switch args := os.Args[1:]; {
	case len(args) == 1 && args[0] == "notices":
		err = writeNotices()
	case len(args) == 2 && args[0] == "archives":
		if err = writeNotices(); err == nil {
			err = writeArchives(args[1])
		}
	default:
		log.Fatal("usage: release notices, or release archives VERSION")
	}
	if err != nil {
		log.Fatal(err)
	}
}
