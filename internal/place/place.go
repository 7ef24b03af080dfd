// Package place turns byte offsets into the line and column that an editor shows.
package place

import (
	"bytes"
	"fmt"
	"unicode/utf8"
)

// BOM is the UTF-8 byte order mark, which takes no column.
const BOM = "\ufeff"

// Error is a fault at one place in a text. It prints as "line:column: message",
// so a caller only adds the file name and a colon.
type Error struct {
	Line, Column int
	Message      string
}

func (e *Error) Error() string {
	return fmt.Sprintf("%d:%d: %s", e.Line, e.Column, e.Message)
}

// Errorf describes a fault at a byte offset of src. Columns count characters.
func Errorf(src []byte, offset int, format string, args ...any) *Error {
	before := bytes.TrimPrefix(src[:min(offset, len(src))], []byte(BOM))
	lineStart := bytes.LastIndexByte(before, '\n') + 1
	return &Error{
		Line:    bytes.Count(before, []byte("\n")) + 1,
		Column:  utf8.RuneCount(before[lineStart:]) + 1,
		Message: fmt.Sprintf(format, args...),
	}
}

// Offset is the byte offset of a line and a byte column, both counted from 1.
func Offset(src []byte, line, column int) int {
	offset := 0
	for ; line > 1; line-- {
		offset += bytes.IndexByte(src[offset:], '\n') + 1
	}
	return offset + column - 1
}

// CheckUTF8 locates the first byte of src that is not UTF-8.
func CheckUTF8(src []byte) error {
	if utf8.Valid(src) {
		return nil
	}
	for offset := 0; ; {
		r, size := utf8.DecodeRune(src[offset:])
		if r == utf8.RuneError && size <= 1 {
			return Errorf(src, offset, "the text is not UTF-8; save it as UTF-8")
		}
		offset += size
	}
}
