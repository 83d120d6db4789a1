// Package remedies follows each remedy that Holdfast can print, to the letter.
package remedies
