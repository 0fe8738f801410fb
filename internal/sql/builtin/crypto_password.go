package builtin

import (
	"bytes"
	"context"
	"crypto/md5"
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"

	"golang.org/x/crypto/blowfish" //nolint:staticcheck // bcrypt is defined over it, and package bcrypt takes no given salt

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
)

const (
	md5Prefix   = "$1$"
	md5Rounds   = 1000
	md5SaltSize = 8
	md5Alphabet = "./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

	bcryptSaltSize                       = 16
	leastCost, defaultCost, greatestCost = 4, 6, 31
)

var (
	bcryptEncoding = base64.NewEncoding("./ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789").WithPadding(base64.NoPadding)

	errBadSalt = invalidParameter("invalid salt")
)

func generateSalt(r *row, dst []byte) ([]byte, error) {
	switch kind, rounds := chars.Lower(r.string(0)), r.intOr(1, 0); {
	case kind == "md5":
		dst = append(dst, md5Prefix...)
		for _, b := range appendRandom(nil, md5SaltSize) {
			dst = append(dst, md5Alphabet[b%64])
		}
		return dst, nil
	case kind == "bf":
		if rounds == 0 {
			rounds = defaultCost
		}
		if rounds < leastCost || rounds > greatestCost {
			return nil, invalidParameter("gen_salt: Incorrect number of rounds")
		}
		return bcryptEncoding.AppendEncode(fmt.Appendf(dst, "$2a$%02d$", rounds), appendRandom(nil, bcryptSaltSize)), nil
	case chars.HasWord("des xdes sha256crypt sha512crypt", kind):
		return nil, unsupportedCrypt(`salt algorithm "` + kind + `"`)
	}
	return nil, invalidParameter("gen_salt: Unknown salt algorithm")
}

func unsupportedCrypt(what string) error {
	return pgerr.Unsupported("%s", what).WithHint(`Use a salt from gen_salt('bf') or gen_salt('md5').`)
}

// crypt hashes a password as the salt says, which may be an earlier result.
func crypt(r *row, dst []byte) ([]byte, error) {
	if err := work.Err(r.Ctx); err != nil {
		return nil, err
	}
	switch password, salt := r.bytes(0), r.bytes(1); {
	case bytes.HasPrefix(salt, []byte(md5Prefix)):
		return appendMD5Crypt(r.Ctx, dst, password, salt[len(md5Prefix):])
	case bytes.HasPrefix(salt, []byte("$2a$")):
		return appendBcrypt(r.Ctx, dst, password, salt)
	case len(salt) < 2:
		return nil, errBadSalt
	}
	return nil, unsupportedCrypt("crypt with this kind of salt")
}

// appendBcrypt takes a setting of the form $2a$cost$salt. Package bcrypt is of no
// use, for it always draws a salt of its own.
func appendBcrypt(ctx context.Context, dst, password, setting []byte) ([]byte, error) {
	const header, keySize = len("$2a$06$"), 72
	end := header + bcryptEncoding.EncodedLen(bcryptSaltSize)
	if len(setting) < end || setting[header-1] != '$' {
		return nil, errBadSalt
	}
	cost, _ := strconv.ParseUint(string(setting[header-3:header-1]), 10, 8)
	salt, err := bcryptEncoding.AppendDecode(nil, setting[header:end])
	if err != nil || len(salt) != bcryptSaltSize || cost < leastCost || cost > greatestCost {
		return nil, errBadSalt
	}
	key := append(slices.Clone(password[:min(len(password), keySize)]), 0)
	cipher, err := blowfish.NewSaltedCipher(key, salt)
	if err != nil {
		return nil, err
	}
	for range uint64(1) << cost {
		if err := work.Err(ctx); err != nil {
			return nil, err
		}
		blowfish.ExpandKey(key, cipher)
		blowfish.ExpandKey(salt, cipher)
	}
	text := []byte("OrpheanBeholderScryDoubt")
	for block := range slices.Chunk(text, blowfish.BlockSize) {
		for range 64 {
			cipher.Encrypt(block, block)
		}
	}
	dst = bcryptEncoding.AppendEncode(append(dst, setting[:header]...), salt)
	return bcryptEncoding.AppendEncode(dst, text[:len(text)-1]), nil
}

func appendMD5Crypt(ctx context.Context, dst, password, salt []byte) ([]byte, error) {
	salt, _, _ = bytes.Cut(salt[:min(len(salt), md5SaltSize)], []byte("$"))
	sum := md5.Sum(slices.Concat(password, salt, password))
	input := slices.Concat(password, []byte(md5Prefix), salt)
	for i := range password {
		input = append(input, sum[i%md5.Size])
	}
	for n := len(password); n > 0; n >>= 1 {
		input = append(input, password[0]*byte(^n&1))
	}
	sum = md5.Sum(input)
	for round := range md5Rounds {
		if err := work.Err(ctx); err != nil {
			return nil, err
		}
		ends := [2][]byte{sum[:], password}
		input = append(input[:0], ends[round%2]...)
		if round%3 != 0 {
			input = append(input, salt...)
		}
		if round%7 != 0 {
			input = append(input, password...)
		}
		input = append(input, ends[1-round%2]...)
		sum = md5.Sum(input)
	}
	// The sum is written in a shuffled order, six bits at a time from the lowest.
	dst = append(append(append(dst, md5Prefix...), salt...), '$')
	pending, count := 0, 0
	for _, i := range [...]int{12, 6, 0, 13, 7, 1, 14, 8, 2, 15, 9, 3, 5, 10, 4, 11} {
		for pending, count = pending|int(sum[i])<<count, count+8; count >= 6; count -= 6 {
			dst, pending = append(dst, md5Alphabet[pending%64]), pending>>6
		}
	}
	return append(dst, md5Alphabet[pending]), nil
}
