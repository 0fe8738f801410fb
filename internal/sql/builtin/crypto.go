package builtin

import (
	"crypto/hmac"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"hash"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// externalRoutineError is the SQLSTATE with which pgcrypto reports most failures.
const externalRoutineError pgerr.Code = "39000"

func addCrypto(t *table) {
	for _, s := range of(tText, tBytea) {
		t.fn("digest", of(s, tText), tBytea, hashes(func(_ *row, newHash func() hash.Hash) hash.Hash { return newHash() }))
		t.fn("hmac", of(s, s, tText), tBytea, hashes(func(r *row, newHash func() hash.Hash) hash.Hash { return hmac.New(newHash, r.bytes(1)) }))
	}
	t.fn("crypt", of(tText, tText), tText, texts(crypt))
	t.optional("gen_salt", 1, of(tText, tInt4), tText, texts(generateSalt), volatile)
	t.fn("gen_random_bytes", of(tInt4), tBytea, texts(func(r *row, dst []byte) ([]byte, error) {
		const most = 1024
		if r.int(0) < 1 || r.int(0) > most {
			return nil, pgerr.New(externalRoutineError, "Length not in range")
		}
		return appendRandom(dst, int(r.int(0))), nil
	}), volatile)
	addCiphers(t)
}

// addCiphers declares what is not built, so that a call is refused by name.
func addCiphers(t *table) {
	refuse := func(name string, least int, args []sqltype.Type, result sqltype.Type) {
		t.optional(name, least, args, result, func(*ir.Context, []*vector.Vector, *vector.Vector) error {
			return pgerr.Unsupported("function %s of pgcrypto", name)
		}, volatile, takesNulls)
	}
	for _, name := range []string{"encrypt", "decrypt"} {
		refuse(name, 3, of(tBytea, tBytea, tText), tBytea)
		refuse(name+"_iv", 4, of(tBytea, tBytea, tBytea, tText), tBytea)
	}
	for suffix, plain := range map[string]sqltype.Type{"": tText, "_bytea": tBytea} {
		refuse("pgp_sym_encrypt"+suffix, 2, of(plain, tText, tText), tBytea)
		refuse("pgp_sym_decrypt"+suffix, 2, of(tBytea, tText, tText), plain)
		refuse("pgp_pub_encrypt"+suffix, 2, of(plain, tBytea, tText), tBytea)
		refuse("pgp_pub_decrypt"+suffix, 2, of(tBytea, tBytea, tText, tText), plain)
	}
	refuse("pgp_key_id", 1, of(tBytea), tText)
	refuse("armor", 1, of(tBytea, systype.TextArray, systype.TextArray), tText)
	refuse("dearmor", 1, of(tText), tBytea)
}

func anyHash[H hash.Hash](f func() H) func() hash.Hash { return func() hash.Hash { return f() } }

var hashesByName = map[string]func() hash.Hash{
	"md5": md5.New, "sha1": sha1.New, "sha-1": sha1.New,
	"sha224": sha256.New224, "sha256": sha256.New, "sha384": sha512.New384, "sha512": sha512.New,
	"sha-224": sha256.New224, "sha-256": sha256.New, "sha-384": sha512.New384, "sha-512": sha512.New,
	"sha512-224": sha512.New512_224, "sha512-256": sha512.New512_256,
	"sha3-224": anyHash(sha3.New224), "sha3-256": anyHash(sha3.New256), "sha3-384": anyHash(sha3.New384), "sha3-512": anyHash(sha3.New512),
}

func findHash(name string) (func() hash.Hash, error) {
	if f := hashesByName[chars.Lower(name)]; f != nil {
		return f, nil
	}
	if chars.HasWord("ripemd160 blake2b512 blake2s256 sm3 shake128 shake256", chars.Lower(name)) {
		return nil, pgerr.Unsupported(`hash algorithm "%s"`, name)
	}
	return nil, invalidParameter(`Cannot use "%s": No such hash algorithm`, chars.Lower(name))
}

// hashes makes a kernel that hashes its first argument by the algorithm that its
// last one names.
func hashes(start func(r *row, newHash func() hash.Hash) hash.Hash) ir.Kernel {
	return func(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
		var algorithm memo[func() hash.Hash]
		return texts(func(r *row, dst []byte) ([]byte, error) {
			newHash, err := algorithm.get(r.bytes(len(args)-1), findHash)
			if err != nil {
				return nil, err
			}
			h := start(r, newHash)
			h.Write(r.bytes(0))
			return h.Sum(dst), nil
		})(c, args, out)
	}
}
