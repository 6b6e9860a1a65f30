// Package digest names content by a short hash, so that two runs can tell
// whether they had the same input.
package digest

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"os"
)

const size = 12 // A digest keeps this many bytes of the hash.

// Of returns the digest of a value's JSON encoding. The value must be of a type that JSON can encode.
func Of[T any](value T) string {
	hash := sha256.New()
	if err := json.NewEncoder(hash).Encode(value); err != nil {
		panic(fmt.Sprintf("digest of a %T: %v", value, err))
	}
	return hex.EncodeToString(hash.Sum(nil)[:size])
}

// OfFiles returns the digest of the contents of the files. Their names do not count.
func OfFiles(paths ...string) (string, error) {
	hash := sha256.New()
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return "", err
		}
		_, err = io.Copy(hash, file)
		file.Close()
		if err != nil {
			return "", err
		}
	}
	return hex.EncodeToString(hash.Sum(nil)[:size]), nil
}
