package textfile

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

func decodeLog(t *testing.T, log string) string {
	t.Helper()
	whole, err := io.ReadAll(transform.NewReader(strings.NewReader(log), NewLogDecoder()))
	if err != nil {
		t.Fatal(err)
	}
	byByte, err := io.ReadAll(transform.NewReader(iotest.OneByteReader(strings.NewReader(log)), NewLogDecoder()))
	if err != nil || string(byByte) != string(whole) {
		t.Fatalf("%q gives %q at once, and %q (%v) byte by byte", log, whole, byByte, err)
	}
	return string(whole)
}

func TestUTF16LinesAreDecodedWhereverTheyStand(t *testing.T) {
	for _, text := range []string{
		"a.ts(3,5): error: café\r\n", "\r\na.c:1: error\r\n错误：找不到文件\r\n✖ 🎉\n\nlast line\n",
		"long " + strings.Repeat("é", 9000) + "\n",
		"rules\n" + strings.Repeat("―", 40) + "\n" + strings.Repeat("═", 40) + "\n",
	} {
		for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
			for _, mark := range []unicode.BOMPolicy{unicode.UseBOM, unicode.IgnoreBOM} {
				wide, _ := unicode.UTF16(order, mark).NewEncoder().String(text)
				for _, around := range []string{"", "plain é\n"} {
					if got, want := decodeLog(t, around+wide+around), around+text+around; got != want {
						t.Errorf("got %.80q, want %.80q", got, want)
					}
				}
			}
		}
	}
}

func TestOtherBytesPassUnchanged(t *testing.T) {
	logs := []string{"", "\n\n", "a\x00b\n", "./a.go\x00./b.go\x00", "caf\xe9 \xff\n", "\x00\x00\x00\x00\n"}
	for _, log := range logs {
		if got := decodeLog(t, log); got != log {
			t.Errorf("%q became %q", log, got)
		}
	}
}

func FuzzLogDecoder(f *testing.F) {
	f.Add("a\nb\x00c\x00d\x00e\x00\n\x00\xff\xfe=\xd8\n\nx")
	f.Fuzz(func(t *testing.T, log string) { decodeLog(t, log) })
}
