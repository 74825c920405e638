package remote

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/mod/sumdb/note"
)

// A file on the server is a signed note of three lines: the format, the file's own name, and the content
// in gzip and base64. The name is signed so that one file cannot be passed off as another.
const format = "verify cache 1"

const (
	maxFileSize = 8 << 20
	// MaxContentSize is the most that a document may hold.
	MaxContentSize = 64 << 20
)

var (
	errDamaged  = errors.New("gave an entry that is damaged, or not signed by a trusted key")
	errTooLarge = fmt.Errorf("cannot hold an entry of more than %d MiB", maxFileSize>>20)
)

// fileName returns the name of one signer's copy of a document. Each format has its own names.
func fileName(key note.Verifier, document string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendln(nil, format, key.Name(), key.KeyHash(), document)))
}

func header(file string) string { return format + "\n" + file + "\n" }

func seal(content []byte, file string, key note.Signer) ([]byte, error) {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	if _, err := packer.Write(content); err != nil {
		return nil, err
	}
	if err := packer.Close(); err != nil {
		return nil, err
	}
	text := header(file) + base64.StdEncoding.EncodeToString(packed.Bytes()) + "\n"
	data, err := note.Sign(&note.Note{Text: text}, key)
	if len(data) > maxFileSize || len(content) > MaxContentSize {
		return nil, errTooLarge
	}
	return data, err
}

// checkSignature returns the content of a file, still packed, if the key has signed it under that name.
func checkSignature(data []byte, file string, key note.Verifier) (packed string, err error) {
	signed, err := note.Open(data, note.VerifierList(key))
	if err != nil {
		return "", errDamaged
	}
	packed, ok := strings.CutPrefix(signed.Text, header(file))
	if !ok {
		return "", errDamaged
	}
	return packed, nil
}

// unseal unpacks nothing until it has checked the signature.
func unseal(data []byte, file string, key note.Verifier) ([]byte, error) {
	packed, err := checkSignature(data, file, key)
	if err != nil {
		return nil, err
	}
	unpacker, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(packed)))
	if err != nil {
		return nil, errDamaged
	}
	content, err := io.ReadAll(io.LimitReader(unpacker, MaxContentSize+1))
	if err != nil || len(content) > MaxContentSize {
		return nil, errDamaged
	}
	return content, nil
}
