package datum

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/vector"
)

// A pg_lsn is an unsigned number of 64 bits. Its word has the top bit flipped, so that
// words order as positions do.
const lsnBias = math.MinInt64

var lsnCodec = forms(parseLSN, receiveLSN, printLSN, sendLSN)

func parseLSN(_ *Style, text []byte, v *vector.Vector, i int) error {
	const digits = 8
	first, second, _ := strings.Cut(view(text), "/")
	high, highErr := strconv.ParseUint(first, 16, 32)
	low, lowErr := strconv.ParseUint(second, 16, 32)
	if highErr != nil || lowErr != nil || len(first) > digits || len(second) > digits {
		return syntaxError(systype.LSN, text)
	}
	v.Words[i] = int64(high<<32|low) ^ lsnBias
	return nil
}

func receiveLSN(s *Style, b []byte, v *vector.Vector, i int) error {
	err := receiveWord(s, b, v, i)
	v.Words[i] ^= lsnBias
	return err
}

func printLSN(_ *Style, dst []byte, v *vector.Vector, i int) []byte {
	x := uint64(v.Words[i] ^ lsnBias)
	return fmt.Appendf(dst, "%X/%X", x>>32, uint32(x))
}

func sendLSN(s *Style, dst []byte, v *vector.Vector, i int) []byte {
	dst = sendWord(s, dst, v, i)
	dst[len(dst)-8] ^= 0x80
	return dst
}
