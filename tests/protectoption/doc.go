// Package protectoption tests the program's shim, which turns a protect rule into Pulumi's own option.
package protectoption
